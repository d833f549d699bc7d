// Folders that are known by their place, or by what a tool leaves in them.

/** Whether a path is in the folders that belong to dpkg or rpm. */
export const isSystemPath = (path: string) =>
  /^\/(usr\/(?!local\/|src\/)|(lib|lib32|lib64|bin|sbin)\/)/.test(path);

/** The system's settings, and the kernel's own file systems. */
export const isSystemState = (path: string) => /^\/(etc|proc|sys)\//.test(path);

export const isSystemCommand = (path: string) => /^(\/usr)?\/s?bin\//.test(path);

/** Where software is installed by hand, often with a `bin` and nothing else. */
export const isUsualPrefix = (path: string) => /^\/(usr|usr\/local|opt\/[^/]+)$/.test(path);

/** What build systems leave at the top of a build tree. */
export const BUILD_TREE_MARKS = [
  'CMakeCache.txt',
  'CMakeFiles',
  'build.ninja',
  'config.status',
  'meson-private',
];

/** Packages keep files there that are damaged on purpose. */
export const TEST_DATA = /(^|\/)(tests?|test[-_]?data|fixtures)\//;

// The files in which conda and pip write down what they installed.
import * as v from 'valibot';
import { textProbe } from './folders.ts';

/** What Octave, MATLAB and Node call the shared objects that they open. */
export const MODULE_NAME = /[^/]\.(oct|mex|mexa64|node)$/;
export const SHARED_OBJECT_NAME = new RegExp(String.raw`\.so(\.\d[\w.]*)?$|${MODULE_NAME.source}`);
/** A hidden file there is a marker or an installer's own script. */
export const IN_PROGRAM_FOLDER = /(^|\/)(s?bin|libexec)\/[^./][^/]*$/;

/**
 * False for a program and for `libz.so`, the linker's name. Packagers ship symlinks of those kinds
 * whose targets come with another, optional package.
 */
export function isLoadedByName(link: string): boolean {
  return SHARED_OBJECT_NAME.test(link) && !/\/lib[^/]*\.so$/.test(link);
}

export const normalisedName = (name: string) =>
  name.toLowerCase().replace(/(?<=[a-z\d])[-_.]+/g, '-');
const nameIn = (requirement: string) => normalisedName(/^[\w.-]*/.exec(requirement)?.[0] ?? '');

const Names = v.array(v.string());
const LOADED_FILES = { libraries: Names, programs: Names, imports: Names };

const PACKAGE_OR_MODULE = /^(?:.*\/site-packages\/)?(?:([\w/]+)\/__init__|(\w+))\.py$/;

/** The outermost Python packages and modules: `numpy`, or `cuda.bindings` in a namespace. */
function importsAmong(files: string[]): string[] {
  const sources = files.filter((file) => file.endsWith('.py'));
  const paths = sources.flatMap((file) => {
    const [, folder, module] = PACKAGE_OR_MODULE.exec(file) ?? [];
    return folder ?? module ?? [];
  });
  const outermost: string[] = [];
  for (const path of paths.sort()) {
    if (!path.startsWith(`${outermost.at(-1)}/`)) outermost.push(path);
  }
  return outermost.map((path) => path.replaceAll('/', '.'));
}

function loadedFiles(files: string[]) {
  const isLibrary = (file: string) => SHARED_OBJECT_NAME.test(file);
  return {
    libraries: files.filter(isLibrary),
    programs: files.filter((file) => IN_PROGRAM_FOLDER.test(file) && !isLibrary(file)),
    imports: importsAmong(files),
  };
}

const CondaJson = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    name: v.string(),
    version: v.optional(v.string(), ''),
    files: v.optional(Names, []),
    depends: v.optional(Names, []),
  }),
);

export const CONDA_RECORD = textProbe(
  'conda-record',
  v.object({
    name: v.string(),
    version: v.string(),
    ...LOADED_FILES,
    depends: Names,
    /** The METADATA file of the Python package that it holds. */
    metadata: v.nullable(v.string()),
  }),
  (text) => {
    const { success, output } = v.safeParse(CondaJson, text);
    if (!success) return undefined;
    const { name, version, files, depends } = output;
    const isMetadata = (file: string) => /site-packages\/[^/]+\.dist-info\/METADATA$/.test(file);
    return {
      name: normalisedName(name),
      version,
      ...loadedFiles(files),
      // `__glibc` and other virtual packages describe the machine, and are never installed.
      depends: depends.map(nameIn).filter((each) => !each.startsWith('__')),
      metadata: files.find(isMetadata) ?? null,
    };
  },
);

/** Each row is a path, a hash and a size. */
const RECORD_ROW = /^"?(.*?)"?,[^,]*,[^,]*$/;

/** Earlier snapshots store no `pathFiles`. */
const PipFiles = v.object({ ...LOADED_FILES, pathFiles: v.optional(Names) });

export const PIP_RECORD = textProbe('pip-record', PipFiles, (text) => {
  const rows = text.split(/[\r\n]+/).filter(Boolean);
  const files = rows.flatMap((row) => RECORD_ROW.exec(row)?.[1] ?? []);
  if (rows.length === 0 || files.length !== rows.length) return undefined;
  const pathFiles = files.filter(
    (file, at) => file.endsWith('.pth') && !file.includes('/') && !rows[at]?.endsWith(',0'),
  );
  return { ...loadedFiles(files), pathFiles };
});

export const PIP_INSTALLER = textProbe(
  'pip-installer',
  v.string(),
  (text) => /\w+/.exec(text)?.[0] ?? '',
);

const CONDITIONAL =
  /extra *==|python_(full_)?version|platform_machine|== *['"](win32|windows|darwin)/i;

/** The requirements in METADATA that hold on every Linux, without any extra. */
export const PIP_DEPENDS = textProbe('pip-depends', Names, (text) =>
  [...text.matchAll(/^Requires-Dist: *(.*)/gm)].flatMap(([, requirement = '']) =>
    CONDITIONAL.test(requirement) ? [] : nameIn(requirement),
  ),
);

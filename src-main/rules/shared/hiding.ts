import type { Advice } from '../../model/fix.ts';

/** The link flag, with the file that it needs, that keeps these names inside a library. */
export function hidingCommands(globs: string[]): Advice['commands'] {
  if (globs.length === 0) return ['-Wl,--exclude-libs,ALL'];
  const script = `{ local: ${globs.join('; ')}; };`;
  return [`echo '${script}' > hide.map`, '-Wl,--version-script=hide.map'];
}

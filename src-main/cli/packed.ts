// An image or a package may be named wherever a folder may.
import { homedir } from 'node:os';
import { InputError } from '../base/errors.ts';
import { liveMachine } from '../machine/machine.ts';
import { packedAmong } from '../machine/packed/recognise.ts';
import type { Packed } from '../model/shipped.ts';
import type { ProcessOptions } from './options.ts';

/** A program of the host's may run in a container, since Apptainer binds these folders unasked. */
function hostFoldersFor(typed: string[]): string[] {
  const host = liveMachine();
  const folders = [homedir(), '/tmp', '/var/tmp', host.cwd];
  const isHosts = (path: string) => {
    const found = host.locate(path);
    const isInBound =
      path.includes('/') &&
      folders.some((folder) => folder !== '/' && `${found.path}/`.startsWith(`${folder}/`));
    return isInBound && ['file', 'directory'].includes(found.kind);
  };
  return typed.some(isHosts) ? folders : [];
}

/** What the options and the typed paths ask to open, and the paths to ask about in it. */
export function packedOf(
  options: ProcessOptions,
  typed: string[],
): { packed?: Packed; paths: string[] } {
  const { image, bind: binds = [], nv = false } = options;
  if (image !== undefined)
    return { packed: { image, binds, nv, hostFolders: hostFoldersFor(typed) }, paths: typed };
  const named = packedAmong(liveMachine(), typed);
  if (named && 'image' in named)
    return { packed: { ...named, binds, nv, hostFolders: [] }, paths: ['/'] };
  if (binds.length > 0 || nv)
    throw new InputError(nv ? '--nv' : '--bind', 'needs an image; name one with --image');
  // Around a package there are none of the folders and symlinks that a typed path goes through.
  return named ? { packed: named, paths: named.packages } : { paths: typed };
}

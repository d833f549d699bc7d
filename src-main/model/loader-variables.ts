import { InputError } from '../base/errors.ts';
import type { Dlopen, Environment } from './environment.ts';

export const LOADER_VARIABLES = ['LD_LIBRARY_PATH', 'LD_PRELOAD'] as const;
export type LoaderVariables = Partial<Record<(typeof LOADER_VARIABLES)[number], string>>;

/** An empty entry is the current folder, but an empty variable is no path at all. */
export function splitLibraryPath(value: string): string[] {
  return value === '' ? [] : value.split(/[:;]/).map((entry) => entry || '.');
}

export function splitPreload(value: string): string[] {
  return value.split(/[: ]/).filter(Boolean);
}

export function environmentFromVariables(
  variables: Record<string, string | undefined>,
): Pick<Environment, 'libraryPath' | 'preload'> {
  return {
    libraryPath: splitLibraryPath(variables.LD_LIBRARY_PATH ?? ''),
    preload: splitPreload(variables.LD_PRELOAD ?? ''),
  };
}

/** `LIB[,global][,deepbind]` */
export function parseDlopen(text: string): Dlopen {
  const [name, ...flags] = text.split(',');
  if (!name || flags.some((flag) => !['global', 'local', 'deepbind'].includes(flag))) {
    throw new InputError(`--dlopen ${text}`, 'expected LIB[,global][,deepbind]');
  }
  return { name, global: flags.includes('global'), deepbind: flags.includes('deepbind') };
}

export function formatDlopen({ name, global, deepbind }: Dlopen): string {
  return `${name}${global ? ',global' : ''}${deepbind ? ',deepbind' : ''}`;
}

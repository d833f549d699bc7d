import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { InputError } from './errors.ts';

/** The XDG rules say to ignore a relative path. */
function ownFolder(variable: string, inHome: string): string {
  const base = process.env[variable];
  if (base && isAbsolute(base)) return join(base, 'linkscope');
  try {
    return join(homedir(), inHome, 'linkscope');
  } catch {
    throw new InputError(
      'HOME',
      `not set, and this user has no passwd entry; set it or ${variable}`,
    );
  }
}

/** Where linkscope keeps what it can make again. */
export const cacheFolder = () => ownFolder('XDG_CACHE_HOME', '.cache');

export const configFolder = () => ownFolder('XDG_CONFIG_HOME', '.config');

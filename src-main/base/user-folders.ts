import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The XDG rules say to ignore a relative path. */
function ownFolder(base: string | undefined, fallback: string): string {
  return join(base && isAbsolute(base) ? base : join(homedir(), fallback), 'linkscope');
}

/** Where linkscope keeps what it can make again. */
export const cacheFolder = () => ownFolder(process.env.XDG_CACHE_HOME, '.cache');

export const configFolder = () => ownFolder(process.env.XDG_CONFIG_HOME, '.config');

import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Where linkscope keeps what it can make again. The XDG rules say to ignore a relative path. */
export function cacheFolder(): string {
  const base = process.env.XDG_CACHE_HOME ?? '';
  return join(isAbsolute(base) ? base : join(homedir(), '.cache'), 'linkscope');
}

import { join, resolve } from 'node:path';
import { attempt } from '../../base/errors.ts';
import { cacheFolder } from '../../base/user-folders.ts';

export const defaultIndexPath = () => join(cacheFolder(), 'index.sqlite');

/** Null for a user with no home folder, who can still do all that needs no index. */
export function defaultIndexIfAny(): string | null {
  const path = attempt(defaultIndexPath);
  return typeof path === 'string' ? path : null;
}

export const isDefaultIndex = (path: string) => resolve(path) === defaultIndexIfAny();

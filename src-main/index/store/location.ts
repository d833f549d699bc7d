import { join } from 'node:path';
import { cacheFolder } from '../../base/user-folders.ts';

export const defaultIndexPath = () => join(cacheFolder(), 'index.sqlite');

import { join } from 'node:path';
import { cacheFolder } from '../base/cache-folder.ts';

export const defaultIndexPath = () => join(cacheFolder(), 'index.sqlite');

import fs from 'node:fs';
import { join } from 'node:path';
import Sqlite, { type Database, type Options } from 'better-sqlite3';
import { InputError, errorCode, reasonOf } from '../../base/errors.ts';

/** Made by the build, for a glibc before 2.34: see resources/setup/old-glibc.ts. */
const OLD_GLIBC_BINDING = join(import.meta.dirname, `sqlite-${process.arch}/adapter.node`);

const REMEDY = 'see "Older systems and other processors" in docs/install.md';

let nativeBinding: string | undefined;

/** Opens a file, or its bytes, through whichever of better-sqlite3's binaries loads here. */
export function openSqlite(source: string | Buffer, options: Options = {}): Database {
  try {
    return new Sqlite(source, { ...options, nativeBinding });
  } catch (error) {
    if (!['ERR_DLOPEN_FAILED', 'MODULE_NOT_FOUND'].includes(errorCode(error) ?? '')) throw error;
    if (nativeBinding || !fs.existsSync(OLD_GLIBC_BINDING)) {
      const [cause] = reasonOf(error).split('\n');
      throw new InputError('better-sqlite3', `does not load on this machine (${cause}); ${REMEDY}`);
    }
    nativeBinding = OLD_GLIBC_BINDING;
    return openSqlite(source, options);
  }
}

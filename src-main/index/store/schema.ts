// docs/index-schema.md describes the tables and views. The views are public; the tables are not.
import type { Database } from 'better-sqlite3';

/** "LSix" */
export const INDEX_APPLICATION_ID = 0x4c536978;

// Released indexes hold these texts as markers, so they must not be reworded.

/** The reason under which a root stands in `unreached` while its scan runs, or after it was stopped. */
export const UNFINISHED = 'its scan has not finished';
/** The reasons for a symlink that is part of an install, and whose files the index lacks. */
export const LOST_PART = 'a symlink to a folder that is gone or not mounted';
export const NOT_SERVED = 'a symlink that leads outside the folders being served';
/** The `problem` of a file such as libc.so, which has no symbols to index. */
export const LINKER_SCRIPT = 'a linker script, not an ELF file';
/** The `problem` of a file that is only named like a binary. The second ends that of an archive's member too. */
export const EMPTY_FILE = 'empty file';
export const NOT_ELF = 'not an ELF file';
/** The `problem` of a library for macOS, Windows or WebAssembly. */
export const OTHER_SYSTEM = "another system's binary, not an ELF file";

/** The `stamp` of a file that was read from an image or a package. No walk gives it, so each scan reads the file again. */
export const READ_FROM_PACKED = 'read from packed';

/** These decode the attribute codes of chunk.ts. */
export const BINDING_NAME = `CASE attributes & 3
    WHEN 0 THEN 'local' WHEN 1 THEN 'global' WHEN 2 THEN 'weak' ELSE 'unique' END`;
export const TYPE_NAME = `CASE attributes >> 3
    WHEN 1 THEN 'object' WHEN 2 THEN 'function' WHEN 3 THEN 'common' WHEN 4 THEN 'tls'
    WHEN 5 THEN 'ifunc' ELSE 'none' END`;

const VERSION_1 = `
CREATE TABLE roots (path TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE contents (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  stamp TEXT NOT NULL,
  kind TEXT,
  machine TEXT NOT NULL,
  soname TEXT,
  size INTEGER NOT NULL,
  symbols INTEGER NOT NULL,
  chips TEXT NOT NULL,
  kernels_pending INTEGER NOT NULL,
  problem TEXT
);
CREATE INDEX contents_with_unread_kernels ON contents (id) WHERE kernels_pending;
CREATE INDEX contents_with_problem ON contents (id) WHERE problem NOT NULL;

CREATE TABLE paths (
  path TEXT PRIMARY KEY,
  real_path TEXT NOT NULL,
  content INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX paths_by_content ON paths (content, real_path);
CREATE INDEX links_by_target ON paths (real_path) WHERE path != real_path;

CREATE TABLE unreached (path TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE chunks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  content INTEGER NOT NULL,
  slot INTEGER NOT NULL,
  source TEXT NOT NULL,
  defined INTEGER NOT NULL,
  origins TEXT NOT NULL,
  origin_codes TEXT NOT NULL,
  attribute_codes TEXT NOT NULL,
  names TEXT NOT NULL
);
CREATE INDEX chunks_by_content ON chunks (content);
CREATE INDEX chunks_by_slot ON chunks (slot, defined, source, content);

CREATE TABLE sieve (page INTEGER PRIMARY KEY, bits BLOB NOT NULL);

CREATE VIEW files AS
SELECT (SELECT min(real_path) FROM paths WHERE content = contents.id) AS path,
  kind, machine, soname, size, symbols
FROM contents WHERE kind IS NOT NULL;

CREATE VIEW aliases AS
SELECT * FROM (
  SELECT path AS alias, (SELECT min(real_path) FROM paths WHERE content = contents.id) AS path
  FROM paths JOIN contents ON contents.id = content WHERE kind IS NOT NULL
) WHERE alias != path;

CREATE VIEW symbols AS
SELECT name, path, defined, source AS symbol_table,
  json_extract(origins, origin || '.version') AS version,
  json_extract(origins, origin || '.isDefault') AS is_default_version,
  json_extract(origins, origin || '.member') AS member,
  ${BINDING_NAME} AS binding,
  ${TYPE_NAME} AS type,
  attributes >> 2 & 1 AS hidden
FROM (
  SELECT value AS name, place AS path, defined, source, origins,
    '$[' || (unicode(substr(origin_codes, key + 1, 1)) - 48) || ']' AS origin,
    unicode(substr(attribute_codes, key + 1, 1)) - 48 AS attributes
  FROM (SELECT content, min(real_path) AS place FROM paths GROUP BY content)
    CROSS JOIN chunks USING (content) CROSS JOIN json_each(names)
  WHERE source != 'kernel'
);

CREATE VIEW device_code AS
SELECT (SELECT min(real_path) FROM paths WHERE content = contents.id) AS path,
  json_extract(value, '$.kind') AS kind, json_extract(value, '$.arch') AS arch,
  json_extract(value, '$.images') AS images, json_extract(value, '$.bytes') AS bytes
FROM contents, json_each(chips);

CREATE VIEW kernels AS
SELECT value AS name, (SELECT min(real_path) FROM paths WHERE content = chunks.content) AS path
FROM chunks, json_each(names) WHERE source = 'kernel';

CREATE VIEW skipped AS
SELECT path, reason FROM unreached
UNION ALL
SELECT (SELECT min(real_path) FROM paths WHERE content = contents.id), problem
FROM contents WHERE problem IS NOT NULL;
`;

/** Step n takes an index from version n to n + 1. A released step is never edited: add one. */
const MIGRATIONS = [VERSION_1];

export const SCHEMA_VERSION = MIGRATIONS.length;

/** Brings a new or older index up to date, in one transaction. */
export function migrate(db: Database): void {
  const version = () => Number(db.pragma('user_version', { simple: true }));
  if (version() >= SCHEMA_VERSION) return;
  db.pragma('page_size = 8192');
  db.transaction(() => {
    // Asked again under the lock: another process may have been first.
    for (const step of MIGRATIONS.slice(version())) db.exec(step);
    db.pragma(`application_id = ${INDEX_APPLICATION_ID}`);
    db.pragma(`user_version = ${SCHEMA_VERSION}`);
  }).immediate();
}

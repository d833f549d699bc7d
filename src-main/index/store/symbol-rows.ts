// `scan --sql-index`: a row for each symbol, indexed by name, behind the `symbols` view. It is no part
// of the versioned format. Triggers keep it true, so a later scan updates it without being asked,
// even one by a linkscope that does not know the table.
import type { Database } from 'better-sqlite3';
import { BINDING_NAME, TYPE_NAME } from './schema.ts';

/** `chunk` names a row of `chunks`, and `from` is where that comes from. */
const insertRows = (chunk: string, from: string) => `
INSERT INTO symbol_rows
SELECT name, content, defined, source = 'dynsym', json_extract(origins, origin || '.version'),
  json_extract(origins, origin || '.isDefault'), json_extract(origins, origin || '.member'), attributes
FROM (
  SELECT value AS name, ${chunk}.content AS content, ${chunk}.defined AS defined,
    ${chunk}.source AS source, ${chunk}.origins AS origins,
    '$[' || (unicode(substr(${chunk}.origin_codes, key + 1, 1)) - 48) || ']' AS origin,
    unicode(substr(${chunk}.attribute_codes, key + 1, 1)) - 48 AS attributes
  FROM ${from} json_each(${chunk}.names) WHERE ${chunk}.source != 'kernel'
)`;

const SYMBOL_ROWS = `
CREATE TABLE symbol_rows (
  name TEXT NOT NULL,
  content INTEGER NOT NULL,
  defined INTEGER NOT NULL,
  is_dynamic INTEGER NOT NULL,
  version TEXT,
  is_default_version INTEGER,
  member TEXT,
  attributes INTEGER NOT NULL
);
${insertRows('chunks', 'chunks CROSS JOIN')};
CREATE INDEX symbol_rows_by_name ON symbol_rows (name);
CREATE INDEX symbol_rows_by_content ON symbol_rows (content, defined);
ANALYZE symbol_rows;

CREATE TRIGGER add_symbol_rows AFTER INSERT ON chunks BEGIN ${insertRows('new', '')}; END;
CREATE TRIGGER drop_symbol_rows AFTER DELETE ON contents BEGIN
  DELETE FROM symbol_rows WHERE content = old.id;
END;

DROP VIEW symbols;
CREATE VIEW symbols AS
SELECT name, place AS path, defined,
  CASE WHEN is_dynamic THEN 'dynsym' ELSE 'symtab' END AS symbol_table,
  version, is_default_version, member,
  ${BINDING_NAME} AS binding,
  ${TYPE_NAME} AS type,
  attributes >> 2 & 1 AS hidden
FROM symbol_rows
  JOIN (SELECT content, min(real_path) AS place FROM paths GROUP BY content) USING (content);
`;

export function addSymbolRows(db: Database): void {
  const exists = db.prepare(`SELECT 1 FROM sqlite_schema WHERE name = 'symbol_rows'`);
  db.transaction(() => exists.get() ?? db.exec(SYMBOL_ROWS)).immediate();
}

/** Real paths of the folders and files that a query is limited to; null for the whole index. */
export type Roots = readonly string[] | null;

/** An SQL condition on the table that has `path` in `column`. It needs `scopeOf` as parameters. */
export const inScope = (column: string) => `EXISTS (
  SELECT 1 FROM json_each(:roots) AS root WHERE ${column} = root.value
    OR (${column} > root.value || '/' AND ${column} < root.value || '0'))`;

export const scopeOf = (roots: Roots) => ({
  roots: JSON.stringify((roots ?? ['/']).map((root) => (root === '/' ? '' : root))),
});

/** The contents in scope, each under one real path: the first, if it has hard links. */
export const PLACED_CONTENTS = `(
  SELECT content, min(real_path) AS place FROM paths WHERE ${inScope('paths.path')} GROUP BY content
) JOIN contents ON id = content`;

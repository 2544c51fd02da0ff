// Format 1 had no claims. Each of its versions becomes also a claim of the source `default`.
import fs from 'node:fs/promises';
import { type Connection, sqlText, withDatabase } from '../../engine/index.js';
import { DEFAULT_SOURCE } from '../ontology/sources.js';
import { createDatabase, fromColumn, VERSION_COLUMNS } from '../store/format.js';

const MEMORY_BYTES = 416 * 1024 * 1024;

const attach = (file: string, name: string, access = 'READ_WRITE'): string =>
  `ATTACH ${sqlText(file)} AS ${name} (TYPE duckdb, ${access})`;

async function copyVersions(database: Connection, table: string): Promise<void> {
  const columns = (await database.rows(`
    SELECT column_name, data_type FROM duckdb_columns()
    WHERE database_name = 'store' AND table_name = '${table}' AND regexp_full_match(column_name, 'c\\d+')
    ORDER BY column_index`)) as [string, string][];
  const declared = columns.map(([column, type]) => `${column} ${type}, ${fromColumn(column)} INTEGER`);
  await database.run(`
    CREATE TABLE next.${table} (${VERSION_COLUMNS}, ${declared.join(', ')});
    INSERT INTO next.${table} BY NAME
    SELECT since, until, removed, marking, file, line, ${columns.map(([column]) => column).join(', ')},
      CASE WHEN NOT removed THEN '${DEFAULT_SOURCE}' END AS source,
      CASE WHEN NOT removed THEN until END AS withdrawn,
      CASE WHEN NOT removed THEN since END AS written
    FROM store.${table}`);
}

/**
 * Makes a store of today's format at `draft`, and leaves `file` as it is. False if that has been upgraded meanwhile.
 *
 * `pending` are the statements of a commit that format 1 left in a journal, and are run on a copy first. A reader may have
 * upgraded the store before that, but nothing has written to it since, so its old columns are still all there is to it.
 */
export async function upgradeFormat1(file: string, draft: string, pending: readonly string[] = []): Promise<boolean> {
  const [copy, spillFolder] = [`${draft}.old`, `${draft}.spill`];
  const clear = async (): Promise<void> => {
    for (const left of [copy, `${copy}.wal`, spillFolder]) await fs.rm(left, { force: true, recursive: true });
  };
  await clear();
  return withDatabase(':memory:', { memoryLimit: MEMORY_BYTES, spillFolder }, async (database) => {
    if (pending.length > 0) {
      await fs.copyFile(file, copy);
      await database.run(attach(copy, 'store'));
      for (const statement of pending) await database.run(statement);
    } else {
      await database.run(attach(file, 'store', 'READ_ONLY'));
      if ((await database.rows('FROM store.format WHERE version = 1')).length === 0) return false;
    }
    await createDatabase(draft);
    await database.run(attach(draft, 'next'));
    for (const table of ['runs', 'definitions', 'counts', 'files']) {
      await database.run(`INSERT INTO next.${table} FROM store.${table}`);
    }
    const tables = await database.rows(
      "SELECT table_name FROM duckdb_tables() WHERE database_name = 'store' AND starts_with(table_name, 'versions_')",
    );
    for (const [table] of tables as [string][]) await copyVersions(database, table);
    await database.run('CHECKPOINT next');
    return true;
  }).finally(clear);
}

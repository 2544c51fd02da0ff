// DELETE would leave the values in free pages, in the log and in the statistics of a column. So what stays is copied
// into a new file, which then takes the place of the old one.
import { sqlText } from '../../engine/index.js';
import { createDatabase } from '../store/format.js';
import { replacingStore, type Session } from '../store/session.js';
import type { Workspace } from '../store/workspace.js';

/** By table, the query that gives its new rows. A table without one is copied whole. */
export type Rewrite = ReadonlyMap<string, string>;

export interface ErasureRecord {
  readonly id: string;
  readonly ontology?: string;
  /** The number of a run. */
  readonly before?: number;
  readonly versions: number;
}

/** Some columns get new values, and the rest keep theirs. */
export const replacingSql = (values: ReadonlyMap<string, string>): string =>
  values.size === 0 ? '*' : `* REPLACE (${[...values].map(([column, sql]) => `${sql} AS ${column}`).join(', ')})`;

async function copyTables({ database }: Session, rewrite: Rewrite, record: ErasureRecord): Promise<void> {
  const tables = await database.rows(`SELECT table_name FROM duckdb_tables() WHERE database_name = 'store' ORDER BY 1`);
  for (const [table] of tables as [string][]) {
    await database.run(`CREATE OR REPLACE TABLE next.${table} AS FROM store.${table} LIMIT 0`);
    await database.run(`INSERT INTO next.${table} BY NAME ${rewrite.get(table) ?? `FROM store.${table}`}`);
  }
  const { id, ontology, before = 'NULL', versions } = record;
  const values = [
    sqlText(id),
    `make_timestamp(${Date.now() * 1000})`,
    ontology ? sqlText(ontology) : 'NULL',
    before,
    versions,
  ];
  await database.run(`INSERT INTO next.erasures VALUES (${values.join(', ')})`);
  await database.run('CHECKPOINT next');
}

/** The queries may read the workspace's temporary tables. The caller holds the store's lock. */
export async function rewriteStore(
  home: string,
  workspace: Workspace,
  rewrite: Rewrite,
  record: ErasureRecord,
): Promise<void> {
  await replacingStore(home, async (draft) => {
    await createDatabase(draft);
    await workspace.withStore(async (session) => {
      await session.database.run(`ATTACH ${sqlText(draft)} AS next (TYPE duckdb)`);
      await copyTables(session, rewrite, record).finally(() => session.database.native.run('DETACH next'));
    });
    return true;
  });
}

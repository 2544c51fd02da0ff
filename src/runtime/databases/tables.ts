// What must be true of the tables before a run's rows go in.
import { Failure } from '../../data/problems.js';
import { formatType, structOf } from '../../data/types.js';
import { sqlName, sqlText } from '../../formats/duckdb/sql.js';
import { type Load, tableLabel } from './load.js';
import type { Driver, Session, Table } from './session.js';
import { createTableSql, qualified } from './statements.js';

const RUNS_TABLE = '_finishline_runs';

export interface Target {
  readonly load: Load;
  readonly table: Table;
  /** The temporary table that holds the load's rows. */
  readonly staged: string;
}

export async function ensureSchema(session: Session, schema: string | undefined): Promise<void> {
  if (schema === undefined) return;
  // IF NOT EXISTS would ask for the right to create schemas even where there is nothing to do.
  const found = await session.rows(`SELECT 1 FROM pg_namespace WHERE nspname = ${sqlText(schema)}`);
  if (found.length === 0) await session.run(`CREATE SCHEMA IF NOT EXISTS ${sqlName(schema)}`);
}

/** Records the run beside its rows, in their transaction. False if it is there already, and so are they. */
export async function recordRun(session: Session, run: string, schema: string | undefined): Promise<boolean> {
  const name = { schema, name: RUNS_TABLE };
  const table = (await session.table(name))?.sqlName;
  const definition = `${qualified(name)} (run TEXT PRIMARY KEY)`;
  try {
    if (!table) await ensureSchema(session, schema).then(() => session.run(`CREATE TABLE ${definition}`));
    return (
      (await session.run(`INSERT INTO ${table ?? qualified(name)} VALUES (${sqlText(run)}) ON CONFLICT DO NOTHING`)) > 0
    );
  } catch (error) {
    if (!(error instanceof Failure && /permission denied/.test(error.message))) throw error;
    throw new Failure(error.code, error.message, {
      hint: `each run is recorded so that its rows go in only once: create the table ${definition}, and grant INSERT on it`,
    });
  }
}

/** Creates the tables that are missing. */
export async function tablesOf(session: Session, driver: Driver, loads: readonly Load[]): Promise<Table[]> {
  const creators = new Map<string, Load>();
  const tables: Table[] = [];
  for (const load of loads) {
    let table = await session.table(load.table);
    if (!table) {
      await ensureSchema(session, load.table.schema);
      await session.run(createTableSql(load, driver));
      table = (await session.table(load.table)) as Table;
      creators.set(table.sqlName, load);
    }
    const creator = creators.get(table.sqlName) ?? load;
    const typeOf = (field: Load['schema'][number]): string => formatType(structOf([field]));
    const odd = load.schema.find((field) => !creator.schema.map(typeOf).includes(typeOf(field)));
    if (odd) {
      const nodes = `nodes "${creator.node}" and "${load.node}"`;
      throw new Failure('database', `${nodes} would create ${tableLabel(load)}, and differ in column "${odd.name}"`, {
        hint: 'give them the same columns, or create the table first',
      });
    }
    tables.push(table);
  }
  return tables;
}

/** A table comes before those that refer to it. Otherwise the order is kept. */
export function parentsFirst(targets: readonly Target[]): Target[] {
  const ordered: Target[] = [];
  const seen = new Set<Target>();
  function visit(target: Target): void {
    if (seen.has(target)) return;
    seen.add(target);
    const name = target.table.sqlName;
    for (const other of targets) {
      if (other.table.sqlName !== name && other.table.referrers.some(({ sqlName }) => sqlName === name)) visit(other);
    }
    ordered.push(target);
  }
  targets.forEach(visit);
  return ordered;
}

/** Emptying a table must not, through ON DELETE, take rows from one that the run does not refill. */
export async function guardReferrers(
  session: Session,
  { load, table }: Target,
  replaced: readonly Target[],
): Promise<void> {
  for (const { sqlName, follows } of table.referrers) {
    if (load.force || !follows || replaced.some((other) => other.table.sqlName === sqlName)) continue;
    if ((await session.rows(`SELECT 1 FROM ${sqlName} LIMIT 1`)).length === 0) continue;
    throw new Failure(
      'unsafe-replace',
      `node "${load.node}": replacing ${tableLabel(load)} would also delete or change rows of ${sqlName}, which refers to it`,
      { hint: 'use the mode "upsert", or set "force" to true if that is meant' },
    );
  }
}

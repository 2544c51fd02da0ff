// What must be true of the tables before a run's rows go in.
import { Failure } from '../../core/diagnostics/problems.js';
import { formatType, structOf } from '../../core/values/types.js';
import {
  type Load,
  type Session,
  type Table,
  tableLabel,
  type TableName,
  type StagedLoad,
} from '../../sdk/databases.js';
import { withNewColumns } from './new-columns.js';

const RUNS_TABLE = '_finishline_runs';

const ensureSchema = async (session: Session, { schema, name }: TableName): Promise<TableName> => ({
  schema: schema === undefined ? undefined : await session.ensureSchema?.(schema),
  name,
});

async function createTable(session: Session, name: TableName, columns: string): Promise<Table> {
  await (session.createTable?.(name, columns) ??
    session.run(`CREATE TABLE ${session.dialect.tableName(name)} (${columns})`));
  return (await session.table(name)) as Table;
}

/** Records the run beside its rows, in their transaction. False if it is there already, and so are they. */
export async function recordRun(session: Session, run: string, schema: string | undefined): Promise<boolean> {
  const { dialect } = session;
  const name = await ensureSchema(session, { schema, name: RUNS_TABLE });
  const existing = await session.table(name);
  try {
    const table = existing ?? (await createTable(session, name, dialect.runColumns));
    return (await session.run(dialect.insertRun(table.sqlName, run))) > 0;
  } catch (error) {
    if (!(error instanceof Failure && session.isDenied?.(error))) throw error;
    const definition = `${dialect.tableName(name)} (${dialect.runColumns})`;
    throw new Failure(error.code, error.message, {
      hint: `each run is recorded so that its rows go in only once: create the table ${definition}, and grant INSERT on it`,
    });
  }
}

/** Creates the tables and adds the columns that are missing. */
export async function tablesOf(session: Session, loads: readonly Load[]): Promise<Table[]> {
  const creators = new Map<string, Load>();
  const tables = new Map<Load, Table>();
  const isRemoval = ({ mode }: Load): boolean => mode === 'remove';
  for (const load of [...loads.filter((one) => !isRemoval(one)), ...loads.filter(isRemoval)]) {
    let table = await session.table(load.table);
    if (!table && isRemoval(load)) {
      throw new Failure('missing-table', `node "${load.node}": there is no ${tableLabel(load)} to remove rows from`, {
        hint: 'see that "table" is spelt as the database has it',
      });
    }
    if (!table) {
      table = await createTable(session, await ensureSchema(session, load.table), session.dialect.tableColumns(load));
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
    tables.set(load, await withNewColumns(session, load, table));
  }
  return loads.map((load) => tables.get(load) as Table);
}

const refersTo = (child: Table | undefined, parent: Table | undefined): boolean =>
  child !== undefined &&
  child.sqlName !== parent?.sqlName &&
  Boolean(parent?.referrers.some(({ sqlName }) => child.parts.includes(sqlName)));

interface TableChange {
  readonly table?: Table;
  readonly mode: Load['mode'];
}

/** A row must be there before another refers to it, and can go only once no other does. */
export const mustFollow = (change: TableChange, other: TableChange): boolean =>
  change.mode === 'remove'
    ? refersTo(other.table, change.table)
    : other.mode !== 'remove' && refersTo(change.table, other.table);

/** A table is filled before those that refer to it, and loses rows after them. Otherwise the order is kept. */
export function parentsFirst<Item extends TableChange>(items: readonly Item[]): Item[] {
  const ordered: Item[] = [];
  const seen = new Set<Item>();
  function visit(item: Item): void {
    if (seen.has(item)) return;
    seen.add(item);
    const isRival = ({ table, mode }: Item): boolean =>
      table?.sqlName === item.table?.sqlName && (mode === 'remove') !== (item.mode === 'remove');
    // Whether a key is removed before it is written, or after, is for the graph to say.
    items.slice(0, items.indexOf(item)).filter(isRival).forEach(visit);
    for (const other of items) if (mustFollow(item, other)) visit(other);
    ordered.push(item);
  }
  items.forEach(visit);
  return ordered;
}

/** Empties a table, which must not take rows from one that the run does not refill. Gives how many it had. */
export async function emptyWithoutCascade(
  session: Session,
  { load, table }: StagedLoad,
  replaced: readonly StagedLoad[],
): Promise<number> {
  const isRefilled = (name: string): boolean => replaced.some((other) => other.table.parts.includes(name));
  const unsafe = (effect: string): Failure =>
    new Failure('unsafe-replace', `node "${load.node}": replacing ${tableLabel(load)} would also ${effect}`, {
      hint: 'use the mode "upsert", or set "force" to true if that is meant',
    });
  for (const { sqlName, follows } of table.referrers) {
    if (!follows || isRefilled(sqlName)) continue;
    if ((await session.rows(session.dialect.firstRow(`SELECT 1 FROM ${sqlName}`))).length === 0) continue;
    throw unsafe(`delete or change rows of ${sqlName}, which refers to it`);
  }
  const before = await session.rowTally?.(table);
  const removed = await empty(session, table);
  for (const [name, tally] of (await session.rowTally?.(table)) ?? []) {
    if (tally < (before?.get(name) ?? 0) && !isRefilled(name)) throw unsafe(`delete rows of ${name}`);
  }
  return removed;
}

export const empty = (session: Session, table: Table): Promise<number> => session.run(`DELETE FROM ${table.sqlName}`);

// A query cannot see rows that wait for the finish line, so it must come before the nodes that write its tables.
import { Mistake } from '../../core/diagnostics/problems.js';
import {
  type Database,
  newColumnsOf,
  type OpenOptions,
  plainQuery,
  type Query,
  type Session,
  type Table,
  tableLabel,
} from '../../sdk/databases.js';
import type { PlannedWrite } from '../../sdk/services/databases.js';
import { realPathOf } from '../files/paths.js';
import type { NodeView } from '../services/service.js';
import { withSession } from './drivers.js';

interface TableUse {
  readonly node: NodeView;
  readonly database: Database;
  /** As `Session.sourcesOf` names them. Asked only where a graph both reads and writes. */
  tables(): Promise<readonly string[]>;
}

export interface TableWriting extends TableUse {
  readonly mode: PlannedWrite['mode'];
  readonly altersTable: boolean;
  readonly label: string;
  readonly table: Table;
}

function once<Result>(learn: () => Promise<Result>): () => Promise<Result> {
  let result: Promise<Result> | undefined;
  return () => (result ??= learn());
}

/** Where a driver cannot tell, the whole database counts as one table. */
export const sourcesOf = async (session: Session, database: Database, query: Query): Promise<string[]> =>
  session.sourcesOf?.(query) ?? [database.engine.isFile ? await realPathOf(database.location) : database.label];

export const destinationsOf = (session: Session, database: Database, table: Table): Promise<string[]> =>
  session.destinationsOf?.(table) ?? sourcesOf(session, database, plainQuery(`SELECT * FROM ${table.sqlName}`));

async function shareTable(read: TableUse, write: TableUse): Promise<boolean> {
  if (read.database.engine !== write.database.engine) return false;
  const written = await write.tables();
  return (await read.tables()).some((table) => written.includes(table));
}

async function refuseIfStale(read: TableUse, write: TableWriting, param: string): Promise<void> {
  const [reader, writer] = [read.node.id, write.node.id];
  const comesFirst = reader === writer || write.node.upstream.has(reader) || write.node.waitsFor.has(reader);
  if (comesFirst || !(await shareTable(read, write))) return;
  const message = `node "${reader}" would read ${write.label} without the rows of "${writer}", which wait for the finish line`;
  throw new Mistake('stale-read', message, {
    param: [param],
    hint: `for the new rows, put the query in a graph that runs afterwards; for the old ones, give "${writer}" "after": ["${reader}"]`,
  });
}

/** The queries and writes of a graph. Whichever of a stale pair is added second is refused. */
export class TableUses {
  private readonly reads: TableUse[] = [];
  private readonly writes = new Map<string, TableWriting>();

  constructor(private readonly options: OpenOptions) {}

  /** Gives the writers of the query's tables, all of which come after it. */
  async addRead(node: NodeView, database: Database, query: Query): Promise<TableWriting[]> {
    const tables = once(() => withSession(database, this.options, (session) => sourcesOf(session, database, query)));
    return this.add({ node, database, tables });
  }

  /** For tables that showed only while the query ran. */
  addTablesRead(node: NodeView, database: Database, tables: readonly string[]): Promise<unknown> {
    return this.add({ node, database, tables: () => Promise.resolve(tables) });
  }

  async addWrite(node: NodeView, planned: PlannedWrite, table: Table | undefined): Promise<void> {
    const { database, mode } = planned;
    const key = JSON.stringify([node.id, database.location, table?.sqlName]);
    if (!table || this.writes.has(key)) return;
    const tables = once(() =>
      withSession(database, this.options, (session) => destinationsOf(session, database, table)),
    );
    const altersTable = newColumnsOf({ load: planned, table }).length > 0;
    const write = { node, database, mode, altersTable, table, tables, label: tableLabel(planned) };
    this.writes.set(key, write);
    for (const read of this.reads) await refuseIfStale(read, write, 'table');
  }

  private async add(read: TableUse): Promise<TableWriting[]> {
    this.reads.push(read);
    const writers: TableWriting[] = [];
    for (const write of this.writes.values()) {
      await refuseIfStale(read, write, 'query');
      if (await shareTable(read, write)) writers.push(write);
    }
    return writers;
  }
}

import { hash } from 'node:crypto';
import {
  busyFailure,
  type Cells,
  type CursorColumn,
  type Database,
  type Driver,
  type OpenOptions,
  type OpenTransaction,
  type Query,
  type Rehearsal,
  type ResultColumn,
  RowRefusal,
  type Session,
  type Table,
  type TableColumn,
  type TableName,
} from '../../../sdk/databases.js';
import type { Batch, DataType, Schema } from '../../../sdk/index.js';
import { type ServerTable, tableOf } from './catalog.js';
import type { Column } from './columns.js';
import { Connection, isDenied } from './connection.js';
import { MysqlCursors, openTransactions } from './cursors.js';
import { MysqlDialect } from './dialect.js';
import { NewColumns } from './new-columns.js';
import { NewTables } from './new-tables.js';
import { describeQuery, measureQuery, readQuery } from './query.js';
import { destinationsOf, namesOf, rowTally, sourcesOf } from './sources.js';
import { type Server, stage } from './staging.js';
import { guard, qualified } from './types.js';

class MysqlSession implements Session {
  readonly dialect: MysqlDialect;
  readonly newTables: NewTables;
  readonly isDenied = isDenied;
  private readonly newColumns: NewColumns;

  constructor(
    private readonly connection: Connection,
    private readonly server: Server,
  ) {
    this.dialect = new MysqlDialect(server.isMariaDB ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin');
    this.newTables = new NewTables(connection);
    this.newColumns = new NewColumns(connection, (column) => this.dialect.newColumn(column));
  }

  describe(query: Query): Promise<ResultColumn[]> {
    return describeQuery(this.connection, query);
  }

  read(query: Query, columns: readonly ResultColumn[]): AsyncIterable<Cells> {
    return readQuery(this.connection, query, columns);
  }

  measure(query: Query, indexes: readonly number[]): Promise<DataType[]> {
    return measureQuery(this.connection, query, indexes);
  }

  async sourcesOf(query: Query): Promise<string[]> {
    return namesOf(this.connection, await sourcesOf(this.connection, query));
  }

  async destinationsOf({ place }: ServerTable): Promise<string[]> {
    return place ? namesOf(this.connection, await destinationsOf(this.connection, place)) : [];
  }

  openTransactions(query: Query, column: CursorColumn): Promise<OpenTransaction[]> {
    return openTransactions(this.connection, query, column);
  }

  async table(name: TableName): Promise<Table | undefined> {
    const table = this.newTables.find(name) ?? (await tableOf(this.connection, name));
    return table && this.newColumns.withPending(table);
  }

  run(sql: string): Promise<number> {
    return this.connection.run(sql);
  }

  rows(sql: string): Promise<unknown[][]> {
    return this.connection.rows(sql);
  }

  async objectionTo(columns: Schema, table: ServerTable | undefined): Promise<string | undefined> {
    if (!table?.place) return undefined;
    const generated = table.columns.find((one) => one.isGenerated && columns.some(({ name }) => name === one.name));
    if (generated) return `it generates the column "${generated.name}" itself`;
    const changed = await destinationsOf(this.connection, table.place);
    const lasting = changed.find(({ engine, hasTransactions }) => engine && !hasTransactions);
    return lasting && `a trigger changes ${qualified(lasting.schema, lasting.name)}, which has no transactions`;
  }

  /** `table` has refused a database that is missing. */
  ensureSchema(name: string): Promise<string> {
    return Promise.resolve(name);
  }

  createTable(name: TableName, columns: string): Promise<void> {
    return this.newTables.add(name, columns);
  }

  addColumnsAhead(table: ServerTable, columns: Schema, isFinal: boolean): Promise<void> {
    return isFinal ? this.newColumns.add(table, columns) : this.newColumns.pretend(table, columns);
  }

  load(
    name: string,
    schema: Schema,
    batches: AsyncIterable<Batch>,
    columns: readonly (TableColumn | undefined)[],
  ): Promise<void> {
    return stage(this.connection, this.server, name, schema, batches, columns as (Column | undefined)[]);
  }

  async begin(): Promise<void> {
    await this.run('START TRANSACTION');
  }

  /** The lock lasts until the session is closed. */
  async reserve({ sqlName, place }: ServerTable): Promise<void> {
    if (!place) return;
    const { database, options } = this.connection;
    const lock = `finishline ${hash('sha1', sqlName)}`;
    const [[isHeld]] = await this.rows(`SELECT GET_LOCK('${lock}', ${Math.ceil(options.patience / 1000)})`);
    if (!isHeld) throw busyFailure(database, options, new Error(`another run is writing ${sqlName}`));
  }

  async rowTally({ place }: ServerTable): Promise<Map<string, number>> {
    return place ? rowTally(this.connection, place) : new Map();
  }

  async commit(): Promise<void> {
    await this.newTables.create();
    await this.run('COMMIT AND NO CHAIN NO RELEASE');
  }

  async rollBack(): Promise<void> {
    await this.run('ROLLBACK AND NO CHAIN NO RELEASE');
    this.newTables.forgetAfter(0);
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}

async function open(database: Database, options: OpenOptions): Promise<MysqlSession> {
  const connection = await Connection.open(database, options);
  try {
    const [[version, packetBytes]] = await connection.rows('SELECT @@version, @@max_allowed_packet');
    return new MysqlSession(connection, { isMariaDB: /mariadb/i.test(version), packetBytes: Number(packetBytes) });
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** One transaction, which is never committed, with a savepoint that each attempt moves on. */
async function rehearse(database: Database, options: OpenOptions): Promise<Rehearsal> {
  const session = await open(database, options);
  let begun: Promise<void> | undefined;
  return {
    session,
    async attempt(work) {
      await (begun ??= session.begin());
      const { count } = session.newTables;
      await session.run('SAVEPOINT attempt');
      try {
        await work();
      } catch (error) {
        // Any other error ends the rehearsal, and a deadlock has taken the savepoint with it.
        if (error instanceof RowRefusal) await session.run('ROLLBACK TO attempt');
        session.newTables.forgetAfter(count);
        throw error;
      }
    },
  };
}

export const driver: Driver = { open, rehearse, readsBesideWriter: true, cursors: new MysqlCursors(), guard };

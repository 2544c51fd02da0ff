import pg from 'pg';
import {
  busyFailure,
  type Cells,
  type CursorColumn,
  CursorSql,
  type Database,
  Dialect,
  type Driver,
  type Load,
  type OpenOptions,
  type OpenTransaction,
  type Query,
  quoteIdentifier,
  type ResultColumn,
  RowRefusal,
  type Session,
  type Table,
  type TableColumn,
  type TableName,
} from '../../../sdk/databases.js';
import { type Batch, type DataType, Failure, type Schema } from '../../../sdk/index.js';
import { messageOf, Problem } from '../../../sdk/values.js';
import { findSchema, rowTally, tableOf } from './catalog.js';
import type { Ask } from './column-type.js';
import { connect, type Connection } from './connect.js';
import { copyIn } from './copy.js';
import { joinRows } from './copy-text.js';
import { copyTargetOf } from './direct-load.js';
import { openTransactions } from './open-transactions.js';
import { describeQuery, measureQuery, readQuery } from './query.js';
import { rehearsalIn, spareSequences } from './rehearsal.js';
import { destinationsOf, digestSql, sourcesOf, sourcesSoFar } from './sources.js';
import { cast, columnType, guard, objectionToSize, stagedTypeOf } from './types.js';

const LOCK_TIMEOUT = '55P03';
/** A generated column, a view that cannot be updated, and a relation that is neither table nor view. */
const NOT_WRITABLE = ['428C9', '55000', '0A000', '42809'];
/** The first half of the advisory locks of runs. The second is the table's. */
const LOCK_SPACE = 0x66696e69;

class PostgresDialect extends Dialect {
  columnType = columnType;
  override unsizedDecimal = (): string => 'numeric';
  override digest = digestSql;
  override cast = cast;
}

class PostgresSession implements Session {
  readonly dialect = new PostgresDialect();
  private readonly ask: Ask = async (sql, values) => (await this.query(sql, values)).rows;

  constructor(
    private readonly connection: Connection,
    private readonly database: Database,
    private readonly options: OpenOptions,
  ) {}

  describe(query: Query): Promise<ResultColumn[]> {
    return this.attempt((client) => describeQuery(client, query));
  }

  async *read(query: Query, columns: readonly ResultColumn[]): AsyncGenerator<Cells> {
    try {
      yield* readQuery(this.connection.client, query, columns);
    } catch (error) {
      this.fail(error);
    }
  }

  measure(query: Query, indexes: readonly number[]): Promise<DataType[]> {
    return this.attempt((client) => measureQuery(client, query, indexes));
  }

  sourcesOf(query: Query): Promise<string[]> {
    return this.attempt((client) => sourcesOf(client, query));
  }

  sourcesSoFar(): Promise<string[]> {
    return this.attempt(sourcesSoFar);
  }

  destinationsOf(table: Table): Promise<string[]> {
    return this.attempt((client) => destinationsOf(client, table));
  }

  openTransactions(query: Query, column: CursorColumn): Promise<OpenTransaction[]> {
    return this.attempt((client) => openTransactions(client, query, column));
  }

  table(name: TableName): Promise<Table | undefined> {
    return tableOf(this.ask, name);
  }

  async run(sql: string): Promise<number> {
    return (await this.query(sql)).rowCount ?? 0;
  }

  rows(sql: string): Promise<unknown[][]> {
    return this.ask(sql, []);
  }

  async objectionTo(columns: Schema, table: Table | undefined): Promise<string | undefined> {
    const objection = objectionToSize(columns, !table);
    if (objection || !table) return objection;
    try {
      await this.connection.client.query(`EXPLAIN ${this.dialect.emptyInsert(table, columns)}`);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError)) this.fail(error);
      // A missing right is left to the run, whose user may be another.
      if (NOT_WRITABLE.includes(error.code ?? '')) return [error.message, error.detail].filter(Boolean).join(': ');
    }
    return undefined;
  }

  async ensureSchema(name: string): Promise<string> {
    // IF NOT EXISTS would ask for the right to create schemas even where there is nothing to do.
    const found = await findSchema(this.ask, name);
    if (found === undefined) await this.run(`CREATE SCHEMA IF NOT EXISTS ${quoteIdentifier(name)}`);
    return found ?? name;
  }

  isDenied({ message }: Failure): boolean {
    return /permission denied/.test(message);
  }

  async load(
    name: string,
    schema: Schema,
    batches: AsyncIterable<Batch>,
    targets: readonly (TableColumn | undefined)[],
  ): Promise<void> {
    const held = schema.map(({ type }, index) => stagedTypeOf(type, targets[index]?.sqlType));
    await this.run(
      `CREATE TEMP TABLE ${name} (${schema.map((field, index) => `${field.name} ${held[index]}`).join()})`,
    );
    await this.copy(name, batches);
    await this.run(`ANALYZE ${name}`);
  }

  async directLoader(
    load: Load,
    table: Table,
  ): Promise<((batches: AsyncIterable<Batch>) => Promise<number>) | undefined> {
    const target = await copyTargetOf(this.ask, load, table);
    return target === undefined ? undefined : (batches) => this.copy(target, batches);
  }

  async begin(): Promise<void> {
    await this.run('BEGIN ISOLATION LEVEL READ COMMITTED');
  }

  /** Without it, two runs that replace a table at once would each miss the other's rows, and both would stay. */
  async reserve({ sqlName }: Table): Promise<void> {
    await this.ask(`SELECT pg_advisory_xact_lock(${LOCK_SPACE}, $1::regclass::oid::int)`, [sqlName]);
  }

  spareSequences(table: Table): Promise<void> {
    return spareSequences(this, this.ask, table);
  }

  rowTally(): Promise<Map<string, number>> {
    return rowTally(this.ask);
  }

  async checkDeferred(): Promise<void> {
    await this.run('SET CONSTRAINTS ALL IMMEDIATE');
  }

  async commit(): Promise<void> {
    await this.run('COMMIT');
  }

  async rollBack(): Promise<void> {
    await this.run('ROLLBACK');
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private copy(target: string, batches: AsyncIterable<Batch>): Promise<number> {
    return this.attempt((client) => copyIn(client, target, joinRows(batches)));
  }

  private query(text: string, values?: unknown[]): Promise<pg.QueryArrayResult> {
    return this.attempt((client) => client.query({ text, values, rowMode: 'array' }));
  }

  private attempt<Result>(act: (client: pg.Client) => Promise<Result>): Promise<Result> {
    return act(this.connection.client).catch((error: unknown) => this.fail(error));
  }

  private fail(error: unknown): never {
    this.options.signal?.throwIfAborted();
    if (error instanceof Problem) throw error;
    const { code = '', detail, routine } = error instanceof pg.DatabaseError ? error : {};
    if (code === LOCK_TIMEOUT) throw busyFailure(this.database, this.options, error);
    const message = messageOf(error) + (detail ? `: ${detail}` : '');
    // The classes for wrong data, broken constraints, a view's check, a value too large, and a trigger's refusal.
    if (/^(?:22|23|44|54000|P0)/.test(code) || (routine === 'exec_stmt_raise' && !/^(?:40|5)/.test(code)))
      throw new RowRefusal(message);
    throw new Failure('database', `${this.database.label}: ${message}`);
  }
}

const open = async (database: Database, options: OpenOptions): Promise<Session> =>
  new PostgresSession(await connect(database, options), database, options);

export const driver: Driver = {
  open,
  rehearse: async (database, options) => rehearsalIn(await open(database, options)),
  readsBesideWriter: true,
  cursors: new CursorSql(),
  guard,
};

import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import Libsql from 'libsql';
import {
  type Cells,
  type Database,
  Dialect,
  type Driver,
  IN_MEMORY,
  type OpenOptions,
  type Query,
  quoteLiteral,
  type Rehearsal,
  rehearsalOnCopy,
  type ResultColumn,
  RowRefusal,
  type Session,
  type Table,
  type TableName,
  type StagedLoad,
  transposed,
  whenFree,
} from '../../../sdk/databases.js';
import { type Batch, type DataType, Failure, type Schema } from '../../../sdk/index.js';
import { errorCode, messageOf, Problem } from '../../../sdk/values.js';
import { guardOf } from './affinity.js';
import { rowTally, tableOf } from './catalog.js';
import { SqliteCursors } from './cursors.js';
import { adoptKeySpellings } from './key-spelling.js';
import { openedBy, READING } from './program.js';
import { describe, fetchingSql, groupsOf, measure, statementFor } from './query.js';
import { destinationsOf, sourcesOf } from './sources.js';
import { columnType, decoderOf, encoderOf, UNSIZED_DECIMAL } from './types.js';

const VALUES_PER_INSERT = 2000;
/** The temporary table has one more. */
const MOST_COLUMNS = 1999;

const isBusy = (error: unknown): boolean => /database is locked/.test(messageOf(error));

class SqliteDialect extends Dialect {
  columnType = columnType;
  override unsizedDecimal = (): string => UNSIZED_DECIMAL;
}

class SqliteSession implements Session {
  readonly dialect = new SqliteDialect();
  private brokenLinks: number | undefined;

  constructor(
    private readonly connection: Libsql.Database,
    private readonly database: Database,
    private readonly options: OpenOptions,
  ) {}

  describe(query: Query): Promise<ResultColumn[]> {
    return this.attempt(() => describe(this.connection, query));
  }

  async *read(query: Query, columns: readonly ResultColumn[]): AsyncGenerator<Cells> {
    const [[encoding]] = await this.rows('PRAGMA encoding');
    const decoders = columns.map(({ type }) => decoderOf(type, encoding as string));
    const values = query.values.map(({ type, value }) => (value === null ? null : encoderOf(type)(value)));
    const groups = await this.attempt(() => {
      const rows = this.connection.prepare(fetchingSql(query, columns.length)).raw().safeIntegers().iterate(values);
      return groupsOf(this.connection, rows, rows.next());
    });
    try {
      for await (const group of groups) {
        yield { length: group.length, columns: transposed(group, columns.length), decoders };
      }
    } catch (error) {
      throw this.explain(error);
    }
  }

  async measure(query: Query, indexes: readonly number[]): Promise<(DataType | undefined)[]> {
    const columns = await this.describe(query);
    return measure(this.read(query, columns), indexes, columns);
  }

  sourcesOf(query: Query): Promise<string[]> {
    return this.attempt(() => sourcesOf(this.connection, this.database, statementFor(query).sql));
  }

  destinationsOf(table: Table): Promise<string[]> {
    return this.attempt(() => destinationsOf(this.connection, this.database, table));
  }

  table({ name }: TableName): Promise<Table | undefined> {
    return tableOf(this, name);
  }

  async objectionTo(columns: Schema, table: Table | undefined): Promise<string | undefined> {
    if (columns.length > MOST_COLUMNS) return `SQLite takes at most ${MOST_COLUMNS} columns from a run`;
    try {
      if (table) await this.attempt(() => this.connection.prepare(this.dialect.emptyInsert(table, columns)));
      return undefined;
    } catch (error) {
      const objection = /cannot (?:INSERT into generated column|modify) .*/.exec(messageOf(error));
      if (!objection) throw error;
      return objection[0];
    }
  }

  pagesRead(sql: string): Promise<number[]> {
    return this.attempt(() => openedBy(this.connection, sql, READING).filter((page) => typeof page === 'number'));
  }

  rowTally(table: Table): Promise<Map<string, number>> {
    return rowTally(this, table);
  }

  alignKeys(target: StagedLoad): Promise<void> {
    return adoptKeySpellings(this, target);
  }

  async run(sql: string): Promise<number> {
    await this.attempt(() => this.connection.exec(sql));
    return (await this.rows('SELECT changes()'))[0][0] as number;
  }

  rows(sql: string): Promise<unknown[][]> {
    return this.attempt(() => this.connection.prepare(sql).raw().all() as unknown[][]);
  }

  async load(name: string, schema: Schema, batches: AsyncIterable<Batch>): Promise<void> {
    await this.run(`BEGIN; CREATE TEMP TABLE ${name} (${schema.map((field) => field.name).join()})`);
    const encoders = schema.map(({ type }) => encoderOf(type));
    const insertOf = (rows: number): Libsql.Statement =>
      this.connection.prepare(
        `INSERT INTO ${name} VALUES ${Array(rows)
          .fill(`(${encoders.map(() => '?')})`)
          .join()}`,
      );
    const step = Math.ceil(VALUES_PER_INSERT / schema.length);
    const insertStep = insertOf(step);
    const values: unknown[] = [];
    for await (const { columns, length } of batches) {
      await this.attempt(() => {
        for (let row = 0; row < length; row++) {
          encoders.forEach((encode, at) => values.push(columns[at][row] === null ? null : encode(columns[at][row])));
          if (values.length === step * schema.length) insertStep.run(values.splice(0));
        }
      });
    }
    if (values.length > 0) await this.attempt(() => insertOf(values.length / schema.length).run(values));
    await this.run('COMMIT');
  }

  async begin(): Promise<void> {
    // Exclusive, so that no reader can stand in the way of the commit.
    await this.run('BEGIN EXCLUSIVE');
    const defers = await this.rows("SELECT 1 FROM sqlite_schema WHERE sql LIKE '%DEFERRED%'");
    this.brokenLinks = defers.length > 0 ? (await this.linksToNothing()).length : undefined;
  }

  async checkDeferred(): Promise<void> {
    if (this.brokenLinks === undefined) return;
    const links = await this.linksToNothing();
    if (links.length <= this.brokenLinks) return;
    const [table, parent] = links[links.length - 1];
    throw new RowRefusal(`FOREIGN KEY constraint failed: a row of "${table}" refers to nothing in "${parent}"`);
  }

  async commit(): Promise<void> {
    await this.run('COMMIT');
  }

  async rollBack(): Promise<void> {
    if (this.connection.inTransaction) this.connection.exec('ROLLBACK');
  }

  async close(): Promise<void> {
    // The binding closes the file only when its statements are collected, and would hold the lock until then.
    await this.rollBack();
    this.connection.close();
  }

  private linksToNothing(): Promise<unknown[][]> {
    return this.rows('SELECT "table", parent FROM pragma_foreign_key_check');
  }

  private async attempt<Result>(act: () => Result): Promise<Result> {
    // The binding blocks, so this is where a signal gets its turn.
    await setImmediate();
    return whenFree(this.database, this.options, isBusy, act).catch((error: unknown) => {
      throw this.explain(error);
    });
  }

  private explain(error: unknown): unknown {
    if (error instanceof Problem || this.options.signal?.aborted) return error;
    if (/^SQLITE_(?:CONSTRAINT|MISMATCH|TOOBIG)/.test(errorCode(error) ?? '')) return new RowRefusal(messageOf(error));
    return new Failure('database', `${this.database.label}: ${messageOf(error)}`);
  }
}

async function open(database: Database, options: OpenOptions): Promise<Session> {
  const reads = options.access === 'read';
  // A read-only file handle could not undo what a killed writer has left, so reading is enforced by a pragma.
  const url = `${pathToFileURL(database.location).href}?mode=${reads ? 'rw' : 'rwc'}`;
  let connection: Libsql.Database;
  try {
    connection = new Libsql(database.location === IN_MEMORY ? IN_MEMORY : url);
  } catch {
    throw new Failure('database', `${database.label} cannot be opened`, { hint: 'check its permissions' });
  }
  const session = new SqliteSession(connection, database, options);
  try {
    await session.run(`PRAGMA ${reads ? 'query_only' : 'foreign_keys'} = ON; PRAGMA temp_store = FILE`);
    await session.rows('SELECT 1 FROM sqlite_schema LIMIT 1');
    return session;
  } catch (error) {
    await session.close();
    throw error;
  }
}

/** On a copy, so that no reader is locked out, and a trigger's `RAISE(ROLLBACK)` undoes only one attempt. */
async function rehearse(database: Database, options: OpenOptions, folder: string): Promise<Rehearsal> {
  const location = path.join(folder, 'copy.db');
  const original = await open(database, options);
  await original.run(`VACUUM INTO ${quoteLiteral(location)}`).finally(() => original.close());
  const copy = await open({ ...database, location }, options);
  await copy.run('PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE');
  return rehearsalOnCopy(copy);
}

export const driver: Driver = {
  open,
  rehearse,
  cursors: new SqliteCursors(),
  guard: (type) => guardOf(type, columnType(type), false),
};

import pg from 'pg';
import Cursor from 'pg-cursor';
import { type Batch, BATCH_ROWS } from '../../../data/batch.js';
import { errorCode, Failure, messageOf, Mistake, Problem } from '../../../data/problems.js';
import { JSON_TYPE, type Schema } from '../../../data/types.js';
import { type Statement, statementOf } from '../../../formats/sql/statement.js';
import type { Database, Query, ResultColumn, TableName } from '../../../plugin/databases.js';
import { busyFailure, FETCH_BYTES, RowRefusal, sizeOf, transposed } from '../session.js';
import type { Cells, Driver, OpenOptions, Session, Table } from '../session.js';
import { type Ask, tableOf, typesOf } from './catalog.js';
import { columnType, dataTypeOf, encoderOf, fetchingOf, guard } from './types.js';

const AS_TEXT = { getTypeParser: () => String } as unknown as pg.CustomTypesConfig;
const LOCK_TIMEOUT = '55P03';
const UNKNOWN_PARAMETER_TYPE = '42P18';
const BEFORE_QUERY = 'SELECT * FROM (';

// What text means must not depend on how the server is set up.
const SETTINGS = `SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET bytea_output = 'hex'; SET extra_float_digits = 3;
  SET standard_conforming_strings = on; SET client_encoding = 'UTF8'`;

/** Text is left without a type, as a literal is, so that it can stand beside a date or a number. */
const statementFor = (query: Query): Statement =>
  statementOf(query, (index) => {
    const { type } = query.values[index];
    return type.kind === 'STRING' ? `$${index + 1}` : `($${index + 1}::${columnType(type)})`;
  });

const valuesOf = ({ values }: Query): (string | null)[] =>
  values.map(({ type, value }) => (value === null ? null : encoderOf(type)(value)));

function mistakeOf(error: pg.DatabaseError, { sql, offsetOf }: Statement): Mistake {
  const characters = Math.max(0, Number(error.position ?? 0) - 1 - BEFORE_QUERY.length);
  const offset = offsetOf([...sql].slice(0, characters).join('').length);
  const isAtEnd = characters >= [...sql].length;
  const hint = error.code === UNKNOWN_PARAMETER_TYPE ? 'give the variable a type, as in $name::text' : error.hint;
  return new Mistake('invalid-query', isAtEnd ? 'the query is incomplete' : error.message, { offset, hint });
}

class PostgresSession implements Session {
  private readonly abort = (): void => void this.close();
  private closing: Promise<void> | undefined;
  private readonly ask: Ask = async (sql, values) => (await this.query(sql, values)).rows;

  constructor(
    private readonly client: pg.Client,
    private readonly database: Database,
    private readonly options: OpenOptions,
  ) {
    options.signal?.addEventListener('abort', this.abort);
  }

  async describe(query: Query): Promise<ResultColumn[]> {
    const fields = await this.fieldsOf(query);
    return (await typesOf(this.ask, fields)).map((type, at) => ({ name: fields[at].name, type: dataTypeOf(type) }));
  }

  async *read(query: Query, columns: readonly ResultColumn[]): AsyncGenerator<Cells> {
    const types = await typesOf(this.ask, await this.fieldsOf(query));
    const fetchings = types.map((type, index) => fetchingOf(`c${index}`, type, columns[index].type ?? JSON_TYPE));
    const decoders = fetchings.map(({ decoder }) => decoder);
    const sql = `SELECT ${fetchings.map((fetching) => fetching.sql).join()}
      FROM (${statementFor(query).sql}\n) result(${types.map((_, index) => `c${index}`).join()})`;
    const cursor = this.client.query(new Cursor<string[]>(sql, valuesOf(query), { rowMode: 'array', types: AS_TEXT }));
    for (let count = 16; ;) {
      const rows = await cursor.read(count).catch((error: unknown) => this.fail(error));
      if (rows.length === 0) return;
      yield { length: rows.length, columns: transposed(rows, columns.length), decoders };
      const size = rows.reduce((sum, row) => sum + sizeOf(row), 1);
      count = Math.min(BATCH_ROWS, Math.ceil((FETCH_BYTES * rows.length) / size));
    }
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

  /** Past the row number, the columns are text: a value that the server refuses is then found with its row. */
  async load(name: string, schema: Schema, batches: AsyncIterable<Batch>): Promise<void> {
    const held = schema.map((_, index) => (index === 0 ? 'bigint' : 'text'));
    await this.run(
      `CREATE TEMP TABLE ${name} (${schema.map((field, index) => `${field.name} ${held[index]}`).join()})`,
    );
    const insert = `INSERT INTO ${name} SELECT * FROM unnest(${held.map((type, at) => `$${at + 1}::${type}[]`).join()})`;
    const encoders = schema.map(({ type }) => encoderOf(type));
    for await (const { columns } of batches) {
      await this.query(
        insert,
        encoders.map((encode, index) => columns[index].map((value) => (value === null ? null : encode(value)))),
      );
    }
    await this.run(`ANALYZE ${name}`);
  }

  async begin(): Promise<void> {
    await this.run('BEGIN ISOLATION LEVEL READ COMMITTED');
  }

  async settle(): Promise<void> {
    await this.run('SET CONSTRAINTS ALL IMMEDIATE');
  }

  async rollBack(): Promise<void> {
    await this.run('ROLLBACK');
  }

  close(): Promise<void> {
    this.options.signal?.removeEventListener('abort', this.abort);
    return (this.closing ??= this.client.end());
  }

  async connect(): Promise<void> {
    await this.client.connect().catch((error: unknown) => {
      const reason = /client password must be/.test(messageOf(error)) ? 'it asks for a password' : messageOf(error);
      this.fail(new Failure('database', `cannot connect to ${this.database.label}: ${reason || errorCode(error)}`));
    });
    await this.run(`${SETTINGS}; SET lock_timeout = ${Math.ceil(this.options.patience)}`);
    // Ends the query of a run that has gone, on the servers that know this setting.
    await this.client.query('SET client_connection_check_interval = 1000').catch(() => undefined);
    if (this.options.access === 'read') await this.run('BEGIN READ ONLY');
  }

  private async fieldsOf(query: Query): Promise<pg.FieldDef[]> {
    const statement = statementFor(query);
    const sql = `${BEFORE_QUERY}${statement.sql}\n) result LIMIT 0`;
    const result = await this.client.query(sql, valuesOf(query)).catch((error: unknown) => {
      const isInQuery = error instanceof pg.DatabaseError && /^(?:42(?!501)|22|0A|3F)/.test(error.code ?? '');
      return this.fail(isInQuery ? mistakeOf(error, statement) : error);
    });
    return result.fields;
  }

  private query(text: string, values?: unknown[]): Promise<pg.QueryArrayResult> {
    return this.client.query({ text, values, rowMode: 'array' }).catch((error: unknown) => this.fail(error));
  }

  private fail(error: unknown): never {
    this.options.signal?.throwIfAborted();
    if (error instanceof Problem) throw error;
    const { code = '', detail } = error instanceof pg.DatabaseError ? error : {};
    if (code === LOCK_TIMEOUT) throw busyFailure(this.database, this.options, error);
    const message = messageOf(error) + (detail ? `: ${detail}` : '');
    // The classes for wrong data, broken constraints and errors that a trigger raises.
    if (/^(?:22|23|P0)/.test(code)) throw new RowRefusal(message);
    throw new Failure('database', `${this.database.label}: ${message}`);
  }
}

async function open(database: Database, options: OpenOptions): Promise<Session> {
  const client = new pg.Client({
    connectionString: database.location,
    connectionTimeoutMillis: options.patience,
    fallback_application_name: 'finishline',
    keepAlive: true,
    types: AS_TEXT,
  });
  // A lost connection also fails the next query, which is where it is reported.
  client.on('error', () => {});
  const session = new PostgresSession(client, database, options);
  try {
    await session.connect();
    return session;
  } catch (error) {
    await session.close();
    throw error;
  }
}

export const driver: Driver = { open, columnType, guard, cast: (sql, column) => `CAST(${sql} AS ${column.sqlType})` };

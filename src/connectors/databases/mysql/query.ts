import mysql, { type ExecuteValues, type FieldPacket, type TypeCast } from 'mysql2';
import {
  type Cells,
  FETCH_BYTES,
  type Query,
  type ResultColumn,
  sizeOf,
  type Statement,
  statementOf,
  transposed,
  measuredDecimal,
} from '../../../sdk/databases.js';
import { BATCH_ROWS, type DataType, JSON_TYPE, Mistake, STRING, type Value } from '../../../sdk/index.js';
import { bufferOf, MAX_PRECISION } from '../../../sdk/values.js';
import { type Connection, isDenied, ServerFailure } from './connection.js';
import { dataTypeOf, decoderOf, needsBytes } from './decoding.js';
import { columnType, serverTextOf } from './types.js';

/** Text, a name in backticks, or a word. */
export const TOKEN = /'(?:[^'\\]|\\.)*'|`(?:[^`]|``)*`|[\p{L}\p{N}_$]+/gsu;

export const unquoted = (token: string): string =>
  token.startsWith('`') ? token.slice(1, -1).replaceAll('``', '`') : token;

/** An integer is bound as one, since LIMIT takes no CAST. */
export const statementFor = (query: Query): Statement =>
  statementOf(query, (index) => {
    const { type } = query.values[index];
    return ['DATE', 'TIMESTAMP', 'DECIMAL', 'DOUBLE'].includes(type.kind) ? `CAST(? AS ${columnType(type)})` : '?';
  });

function boundOf({ type, value }: Query['values'][number]): ExecuteValues {
  if (value === null) return null;
  if (type.kind === 'INT') return mysql.TypedParameter.BIGINT(value as number | bigint);
  if (type.kind === 'BINARY') return bufferOf(value as Uint8Array);
  return type.kind === 'BOOLEAN' ? (value as boolean) : serverTextOf(type)(value);
}

const valuesOf = ({ slots, values }: Query): ExecuteValues[] => slots.map(({ index }) => boundOf(values[index]));

export const rowsOf = (connection: Connection, query: Query): Promise<string[][]> =>
  connection.rows(statementFor(query).sql, valuesOf(query));

/** The server gives no position, but quotes the text at fault. */
function positionOf(message: string, sql: string): number {
  const [, rest] = /near '(.*?)(?:\.\.\.)?' at line/s.exec(message) ?? [];
  if (rest !== undefined) return rest === '' ? sql.length : Math.max(0, sql.lastIndexOf(rest));
  const name = /'([^']*)'/.exec(message)?.[1].split('.').at(-1);
  return [...sql.matchAll(TOKEN)].find(([token]) => unquoted(token) === name)?.index ?? 0;
}

async function fieldsOf(connection: Connection, query: Query): Promise<FieldPacket[]> {
  const statement = statementFor(query);
  const { sql } = statement;
  const fields = await connection.prepare(sql).catch((error: unknown) => {
    if (!(error instanceof ServerFailure) || isDenied(error) || /^(?:08|70)/.test(error.answer.sqlState)) throw error;
    const { message } = error.answer;
    throw new Mistake('invalid-query', message, { offset: statement.offsetOf(positionOf(message, sql)) });
  });
  // These have their columns only once they run.
  if (/^\s*(?:show|describe)\b/i.test(sql)) return connection.fieldsOf(sql, valuesOf(query));
  // SELECT … INTO OUTFILE is let through by a read-only transaction.
  if (fields.length === 0)
    throw new Mistake('invalid-query', 'a query must give rows, and can only read', { offset: 0 });
  if (query.slots.length === 0) return fields;
  // A type may depend on those of the values, and a value that is not known yet is NULL.
  const names = fields.map((_, at) => `c${at}`).join();
  const empty = `WITH finishline_result (${names}) AS (${sql}\n) SELECT * FROM finishline_result LIMIT 0`;
  const values = query.values.map((one) => (one.type.kind === 'INT' ? { ...one, value: one.value ?? 0 } : one));
  const typed = await connection.fieldsOf(empty, valuesOf({ ...query, values }));
  return fields.map(({ name, orgTable }, at) => {
    const { columnType, columnLength, decimals, flags, characterSet, extendedFormat } = typed[at];
    return { ...fields[at], name, orgTable, columnType, columnLength, decimals, flags, characterSet, extendedFormat };
  });
}

export async function describeQuery(connection: Connection, query: Query): Promise<ResultColumn[]> {
  return (await fieldsOf(connection, query)).map((field) => {
    const type = dataTypeOf(field);
    return { name: field.name, type, needsMeasuring: !type };
  });
}

const asBytes: TypeCast = (field, next) => (['GEOMETRY', 'VECTOR'].includes(field.type) ? field.buffer() : next());

export async function* readQuery(
  connection: Connection,
  query: Query,
  columns: readonly ResultColumn[],
): AsyncGenerator<Cells> {
  const { sql } = statementFor(query);
  const hasBytes = (await fieldsOf(connection, query)).some(needsBytes);
  let size = 0;
  function isFull(row: unknown[], count: number): boolean {
    size = (count === 1 ? 0 : size) + sizeOf(row as Value[]);
    return count >= BATCH_ROWS || size >= FETCH_BYTES;
  }
  const groups = connection.stream(hasBytes ? { sql, typeCast: asBytes } : { sql }, valuesOf(query), isFull);
  for await (const { fields, rows } of groups) {
    const decoders = columns.map(({ type = JSON_TYPE }, at) => decoderOf(fields[at], type));
    yield { length: rows.length, columns: transposed(rows as Value[][], columns.length), decoders };
  }
}

/** The DECIMAL that holds all the values of each of these columns. */
export async function measureQuery(
  connection: Connection,
  query: Query,
  indexes: readonly number[],
): Promise<DataType[]> {
  const texts = (await fieldsOf(connection, query)).map(({ name }) => ({ name, type: STRING }));
  const sizes = indexes.map(() => ({ whole: 1, scale: 0 }));
  for await (const { columns } of readQuery(connection, query, texts)) {
    for (const [at, size] of sizes.entries()) {
      for (const cell of columns[indexes[at]] as (string | null)[]) {
        const [, whole = '', fraction = ''] = /^-?0*(\d*)\.?(\d*?)0*$/.exec(cell ?? '') ?? [];
        size.whole = Math.max(size.whole, whole.length);
        size.scale = Math.max(size.scale, fraction.length);
      }
    }
  }
  return sizes.map(({ whole, scale }, at) => {
    if (whole + scale <= MAX_PRECISION) return measuredDecimal(whole, scale);
    const message = `column "${texts[indexes[at]].name}" has numbers of more than ${MAX_PRECISION} digits`;
    throw new Mistake('invalid-query', message, { hint: 'declare it in "columns", as STRING or DOUBLE', offset: 0 });
  });
}

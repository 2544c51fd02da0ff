import { setImmediate } from 'node:timers/promises';
import type Libsql from 'libsql';
import {
  type Cells,
  FETCH_BYTES,
  measuredDecimal,
  type Query,
  ROOMY_SCALE,
  type ResultColumn,
  sizeOf,
  type Statement,
  statementOf,
} from '../../../sdk/databases.js';
import { BATCH_ROWS, type DataType, DOUBLE, INT, Mistake, type Value, valuesOf } from '../../../sdk/index.js';
import { MAX_PRECISION, messageOf } from '../../../sdk/values.js';
import { fetched, typeOfDeclared, UNSIZED_DECIMAL } from './types.js';

export const statementFor = (query: Query): Statement => statementOf(query, (index) => `?${index + 1}`);

function errorOf(connection: Libsql.Database, sql: string): string | undefined {
  try {
    return void connection.prepare(sql);
  } catch (error) {
    return messageOf(error);
  }
}

/** The binding does not say where a mistake is, so each place with the word that the message names is tried. */
function positionOf(connection: Libsql.Database, sql: string, message: string): number {
  if (message === 'incomplete input') return sql.trimEnd().length;
  const token = /^(?:near|unrecognized token:) "(.*)"/s.exec(message)?.[1];
  const name = /(?:: |function )"?([^"(]+)/.exec(message)?.[1].split('.').at(-1);
  const word = (token ?? name ?? '').toLowerCase();
  const folded = sql.toLowerCase();
  for (let at = folded.indexOf(word); word !== '' && at >= 0; at = folded.indexOf(word, at + 1)) {
    const [before, after] = [sql.slice(0, at + word.length), sql.slice(at + word.length)];
    if (/^\w\w$/.test(sql[at - 1] + word[0]) || /^\w\w$/.test(word.at(-1) + after[0])) continue;
    // A syntax error shows without what follows it, and a wrong name shows in the message however it is spelt.
    if (token ? errorOf(connection, before) === message : errorOf(connection, `${before}_${after}`) !== message)
      return at;
  }
  return 0;
}

export function describe(connection: Libsql.Database, query: Query): ResultColumn[] {
  const { sql, offsetOf } = statementFor(query);
  const message = errorOf(connection, sql);
  if (message) throw new Mistake('invalid-query', message, { offset: offsetOf(positionOf(connection, sql, message)) });
  const columns = connection.prepare(sql).columns();
  if (errorOf(connection, `SELECT * FROM (${sql}\n)`)) {
    throw new Mistake('invalid-query', 'the query must only read', { offset: 0 });
  }
  return columns.map(({ name, type: declared }) => {
    if (declared === UNSIZED_DECIMAL) return { name, type: measuredDecimal(0, ROOMY_SCALE), needsMeasuring: true };
    const type = typeOfDeclared(declared ?? '');
    return { name, type, needsMeasuring: !type };
  });
}

/** The OFFSET keeps SQLite from merging the two queries, which would compute each value several times. */
export function fetchingSql(query: Query, width: number): string {
  const names = Array.from({ length: width }, (_, index) => `c${index}`);
  return `WITH finishline_result(${names.join()}) AS (SELECT * FROM (${statementFor(query).sql}\n) LIMIT -1 OFFSET 0)
    SELECT ${names.map(fetched).join()} FROM finishline_result`;
}

/**
 * The type of a column that states none: INT or DOUBLE if that holds all its values, which are then numbers. One that
 * states a DECIMAL without a size gets the one that holds them.
 */
export async function measure(
  cells: AsyncIterable<Cells>,
  indexes: readonly number[],
  stated: readonly ResultColumn[],
): Promise<(DataType | undefined)[]> {
  const found = indexes.map(() => ({ integer: false, long: false, real: false, other: false, whole: 0, scale: -1 }));
  for await (const { columns } of cells) {
    found.forEach((has, at) => {
      for (const cell of valuesOf(columns[indexes[at]])) {
        if (stated[indexes[at]].type) {
          // What is no such number is a bad row when it is read.
          const digits = typeof cell === 'string' ? /^t-?0*(\d*)\.?(\d*)$/.exec(cell) : null;
          has.whole = Math.max(has.whole, digits?.[1].length ?? 0);
          has.scale = Math.max(has.scale, digits?.[2].length ?? -1);
        } else if (typeof cell === 'bigint') {
          has.integer = true;
          has.long ||= !Number.isSafeInteger(Number(cell));
        } else if (cell !== null) has[typeof cell === 'number' ? 'real' : 'other'] = true;
      }
    });
    if (found.every(({ other }) => other)) break;
  }
  return found.map(({ integer, long, real, other, whole, scale }) => {
    if (scale >= 0) return measuredDecimal(whole, Math.max(0, Math.min(scale, MAX_PRECISION - whole)));
    return other || (real && long) ? undefined : real ? DOUBLE : integer ? INT : undefined;
  });
}

/** Groups the rows from `first` on, and lets other work run between groups. */
export async function* groupsOf(
  connection: Libsql.Database,
  rows: Iterator<unknown>,
  first: IteratorResult<unknown>,
): AsyncGenerator<Value[][]> {
  let next = first;
  try {
    while (!next.done) {
      const group: Value[][] = [];
      for (let size = 0; !next.done && group.length < BATCH_ROWS && size < FETCH_BYTES; next = rows.next()) {
        group.push(next.value as Value[]);
        size += sizeOf(next.value as Value[]);
      }
      yield group;
      await setImmediate();
    }
  } finally {
    if (!next.done) abandon(connection, rows);
  }
}

/** The binding cannot reset a statement, and one that is left half read would keep the file locked. */
function abandon(connection: Libsql.Database, rows: Iterator<unknown>): void {
  (connection as Libsql.Database & { interrupt(): void }).interrupt();
  try {
    while (!rows.next().done);
  } catch {
    // The interruption arrives as an error.
  }
}

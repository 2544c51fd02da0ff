import { type Batch, consecutiveOrigins, filterRows } from '../../core/batch/batch.js';
import { asValueColumns, type StoredColumn, valuesOf } from '../../core/batch/column.js';
import { TextColumn } from '../../core/batch/text-column.js';
import { BadValue, quote } from '../../core/diagnostics/problems.js';
import { JSON_TYPE, STRING } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { type BadRows, labelledColumn, type Outcome, rejectedOf } from '../../sdk/action/outcome.js';
import type { Cells, Database, Decoder, OpenOptions, Query, ResultColumn, Session } from '../../sdk/databases.js';
import { asText, type RowSieve } from '../../sdk/services/databases.js';
import { openSession } from './drivers.js';

function decoded(cells: StoredColumn, decoder: Decoder, name: string, bad: BadRows): StoredColumn {
  try {
    if (cells instanceof TextColumn && decoder.column) return decoder.column(cells);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
  }
  const each = valuesOf(cells);
  const decode = (row: number): Value => (each[row] === null ? null : decoder.value(each[row]));
  return labelledColumn(`column ${quote(name)}`, each.length, decode, bad);
}

/** The rows that do not pass. */
function siftedOut({ length, columns, decoders }: Cells, sieve: RowSieve): Set<number> {
  // Mostly the sieve needs only its own columns, and the others stay bytes.
  const cells: (readonly Value[] | undefined)[] = [];
  const left = new Set<number>();
  for (let row = 0; row < length; row++) {
    const textOf = (at: number): string | null => {
      const cell = (cells[at] ??= valuesOf(columns[at]))[row];
      return cell === null ? null : decoders[at].text(cell);
    };
    if (!sieve.passes(textOf)) left.add(row);
  }
  return left;
}

function outcomeOf(
  cells: Cells,
  columns: readonly ResultColumn[],
  origins: Batch['origins'],
  left?: Set<number>,
): Outcome {
  const { length, decoders } = cells;
  const bad = new Map(cells.bad);
  const shown = cells.columns.slice(0, columns.length);
  const values = shown.map((column, index) => decoded(column, decoders[index], columns[index].name, bad));
  const schema = columns.map(({ name, type = JSON_TYPE }) => ({ name, type }));
  const out = { schema, length, columns: asValueColumns(values), origins };
  for (const row of left ?? []) bad.delete(row);
  const good = left?.size || bad.size > 0 ? filterRows(out, (row) => !left?.has(row) && !bad.has(row)) : out;
  if (bad.size === 0) return { out: good };
  const texts = shown.map((column, index) =>
    valuesOf(column).map((cell, row) => (cell !== null && bad.has(row) ? decoders[index].text(cell) : null)),
  );
  return { out: good, rejected: rejectedOf({ ...out, schema: asText(columns), columns: texts }, bad) };
}

export interface ReadObserver {
  onCells(cells: Cells): void;
  /** After the last row, where the engine can tell which tables were read. */
  onSources(tables: readonly string[]): Promise<unknown>;
}

/** A row's line is its number in the result. */
export async function* readQuery(
  database: Database,
  query: Query,
  columns: readonly ResultColumn[],
  options: OpenOptions,
  observer: ReadObserver,
  sieve?: RowSieve,
): AsyncGenerator<Outcome> {
  const shown = columns.slice(0, columns.length - (sieve?.ownColumns ?? 0));
  const session = await openSession(database, options);
  try {
    let line = 1;
    for await (const cells of session.read(query, columns)) {
      observer.onCells(cells);
      const origins = consecutiveOrigins(database.label, line, cells.length);
      yield outcomeOf(cells, shown, origins, sieve && siftedOut(cells, sieve));
      line += cells.length;
    }
    if (session.sourcesSoFar) await observer.onSources(await session.sourcesSoFar());
  } finally {
    await session.close();
  }
}

export async function readText(session: Session, query: Query): Promise<string | undefined> {
  let text: string | undefined;
  for await (const { columns, decoders } of session.read(query, [{ name: 'text', type: STRING }])) {
    for (const cell of valuesOf(columns[0])) text = cell === null ? undefined : decoders[0].text(cell);
  }
  return text;
}

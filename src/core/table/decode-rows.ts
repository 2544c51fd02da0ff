import { type Batch, filterRows, takeRows, UNREAD } from '../batch/batch.js';
import { readNumbers } from '../batch/number-text.js';
import { TextColumn } from '../batch/text-column.js';
import { asValueColumns, type StoredColumn } from '../batch/column.js';
import { findField } from '../diagnostics/names.js';
import { BadValue, quote } from '../diagnostics/problems.js';
import { type Schema, STRING } from '../values/types.js';
import type { Value } from '../values/values.js';
import { cellReader, textReader } from './cell-reader.js';
import { type ExtraLines, withoutLines } from './extra-lines.js';
import { type Cell, cellText, extentOf, type Grid, isFilled, textsOf } from './grid.js';
import type { Table, TableOptions } from './survey.js';

export interface DecodedRows {
  readonly out: Batch;
  /** Bad rows with all their cells as text, and for each a message that names the column and the value. */
  readonly rejected?: { readonly rows: Batch; readonly errors: readonly string[] };
  readonly counts: { readonly blankRows: number; readonly extraRows: number };
}

/** What to make of a table's rows. */
export interface Projection {
  readonly schema: Schema;
  /** For each column of `schema`, the table's column that fills it, or -1 for NULL. */
  readonly sources: readonly number[];
  /** Text columns that nobody wants are left unread. Typed ones and a sheet's are always read, so the same rows are bad. */
  readonly wanted?: readonly boolean[];
}

export const wholeTable = ({ schema }: Table): Projection => ({ schema, sources: schema.map((_, index) => index) });

export const asText = (schema: Schema): Schema => schema.map(({ name }) => ({ name, type: STRING }));

export function rowDecoder(
  table: Table,
  projection: Projection,
  options: TableOptions,
): (grid: Grid, extra?: ExtraLines) => DecodedRows {
  const { schema, sources, wanted } = projection;
  const { nulls = [] } = options;
  const isText = schema.map(({ type }, index) => type.kind === 'STRING' || sources[index] < 0);
  const readers = schema.map((field, index) =>
    isText[index]
      ? textReader(options, findField(options.columns ?? [], field.name) >= 0)
      : cellReader(field, table.conventions[sources[index]], table.habits[sources[index]], options),
  );

  const hasNumberAsNull = nulls.some((text) => /\d/.test(text));
  const takesPlainNumbers = schema.map(
    ({ type }) => (type.kind === 'INT' || type.kind === 'DOUBLE') && !hasNumberAsNull,
  );
  const takesFractions = schema.map(
    ({ type }, index) => type.kind === 'DOUBLE' && table.conventions[sources[index]] === '.',
  );

  return (whole, extra) => {
    const grid = withoutLines(whole, extra);
    const rows: number[] = [];
    const bad = new Map<number, string>();
    for (let row = 0; row < grid.length; row++) {
      const width = grid.width(row);
      if (width === 0) continue;
      const fault = width === table.schema.length ? undefined : shapeFault(table, grid, row);
      if (fault !== undefined) bad.set(rows.length, fault);
      rows.push(row);
    }
    const columns = readers.map((read, index) => {
      const isPlain = isText[index] && grid.isAllText;
      if (isPlain && wanted?.[index] === false) return UNREAD;
      const cells = sources[index] < 0 ? rows.map(() => null) : grid.column(sources[index], rows);
      if (isPlain && nulls.length === 0) return cells as StoredColumn;
      const readCell = (cell: Cell, at: number): Value => {
        try {
          return nulls.length > 0 && nulls.includes(cellText(cell).trim()) ? null : read(cell);
        } catch (error) {
          if (!(error instanceof BadValue)) throw error;
          if (!bad.has(at)) bad.set(at, `column "${schema[index].name}": ${withNullsHint(error, cell)}`);
          return null;
        }
      };
      if (cells instanceof TextColumn && takesPlainNumbers[index])
        return readNumbers(cells, takesFractions[index], readCell);
      const values = cells instanceof TextColumn ? (cells.values() as (string | null)[]) : cells;
      return values.map((cell, at) => (cell === null ? null : readCell(cell, at)));
    });
    const lines = rows.length === grid.length ? grid.lines : rows.map((row) => grid.lines[row]);
    const batch = {
      schema,
      length: rows.length,
      columns: asValueColumns(columns),
      origins: { file: table.label, lines },
    };
    const counts = { blankRows: grid.length - rows.length, extraRows: whole.length - grid.length };
    if (bad.size === 0) return { out: batch, counts };

    const faults = [...bad].sort(([left], [right]) => left - right);
    const places = faults.map(([at]) => at);
    const cells = sources.map((source) =>
      places.map((at) => (source >= 0 && cellText(grid.cell(rows[at], source))) || null),
    );
    const rejected = { ...takeRows({ ...batch, columns: [] }, places), schema: asText(schema), columns: cells };
    return {
      out: filterRows(batch, (at) => !bad.has(at)),
      rejected: { rows: rejected, errors: faults.map(([, error]) => error) },
      counts,
    };
  };
}

function withNullsHint({ message }: BadValue, cell: Cell): string {
  const isMarker = !message.includes('"nulls"') && /^\D{1,8}$|^#/.test(cellText(cell).trim());
  return isMarker ? `${message}; if it stands for no value, list it in "nulls"` : message;
}

function shapeFault({ schema, leastCells }: Table, grid: Grid, row: number): string | undefined {
  const width = grid.width(row);
  if (width < leastCells) {
    const start = quote(cellText(grid.cell(row, 0)));
    return `the row that starts with ${start} has ${width} of ${leastCells} cells: it stops before column "${schema[width].name}"`;
  }
  let column = schema.length;
  while (column < width && !isFilled(cellText(grid.cell(row, column)))) column++;
  if (column >= width) return undefined;
  const cells = textsOf(grid, row);
  const extra = cells.slice(schema.length, extentOf(cells));
  const isHeaderLike =
    extra.length >= schema.length && extra.length > 1 && !cells.some((cell) => /^[\d\s.,]+$/.test(cell));
  const advice = isHeaderLike ? `; if it is the header, set "skipLines" to ${grid.lines[row] - 1}` : '';
  return `the row has ${extentOf(cells)} values but the table has room for ${schema.length}; left over: ${extra.slice(0, 20).map(quote).join(', ')}${advice}`;
}

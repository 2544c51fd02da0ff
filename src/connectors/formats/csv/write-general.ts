import { createRequire } from 'node:module';
import type * as CsvStringify from 'csv-stringify/sync';
import { isFilled, guardFormula } from '../../../sdk/formats.js';
import type { CsvWriteOptions } from './options.js';

/** Rows to write, column by column. */
export interface Cells {
  readonly length: number;
  readonly columns: readonly (readonly (string | null)[])[];
  /** For each column, whether formulas are guarded. */
  readonly guarded: readonly boolean[];
}

/** Joins with csv-stringify, which is the authority on how cells are written. */
export function joinAny({ length, columns, guarded }: Cells, options: CsvWriteOptions): string {
  const rows = Array.from({ length }, (_, row) =>
    columns.map((column, index) => (guarded[index] ? guardFormula(column[row] ?? '') : (column[row] ?? ''))),
  );
  // A single column shows no delimiter of its own, so a reader would take another in the text for it.
  return stringifyRows(rows, options, columns.length === 1 ? /[\t;|,]/ : undefined);
}

/** Names are also quoted where a reader could take them for a comment, or find another delimiter in them. */
export const joinHeader = (names: readonly string[], options: CsvWriteOptions): string =>
  stringifyRows([options.guardFormulas === false ? [...names] : names.map(guardFormula)], options, /^#|[\t;|,]/);

function stringifyRows(rows: string[][], options: CsvWriteOptions, quoted?: RegExp): string {
  // Encoding cannot wait for an import.
  const { stringify } = createRequire(import.meta.url)('csv-stringify/sync') as typeof CsvStringify;
  return stringify(rows, {
    delimiter: options.delimiter ?? ',',
    record_delimiter: options.lineEnd ?? '\n',
    quote_record_delimiter: true,
    quoted: options.quoteAll,
    quoted_match: quoted,
    cast: {
      // A reader skips a row of nothing but separators and spaces. Quotes show that this one is meant.
      string: (value, { index, records }) =>
        index === 0 && !rows[records].some(isFilled) ? { value, quoted: true, quoted_empty: true } : value,
    },
  });
}

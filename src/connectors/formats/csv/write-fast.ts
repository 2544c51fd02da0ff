import { isFilled, APOSTROPHE, isFormulaAt, mayStartFormula } from '../../../sdk/formats.js';
import {
  bytesBelow,
  bytesEqual,
  repeated,
  SPARE_BYTES,
  textBuffer,
  type TextColumn,
  viewOf,
} from '../../../sdk/values.js';
import { CR, DELIMITERS, hasVisibleByte, LF, QUOTE } from './dialect.js';
import type { CsvWriteOptions } from './options.js';

/** `guarded` says for each column whether formulas are. Gives undefined for anything but plain RFC 4180. */
export type PlainJoiner = (columns: readonly TextColumn[], guarded: readonly boolean[]) => Uint8Array | undefined;

const MOST_BYTES = 2 ** 30;

export function createPlainJoiner({ delimiter = ',', lineEnd = '\n', quoteAll }: CsvWriteOptions): PlainJoiner {
  if (!DELIMITERS.some((usual) => usual === delimiter) || quoteAll) return () => undefined;
  let out = textBuffer(0);
  return (columns, guarded) => {
    if (columns.length < 2 || hasBlankRow(columns)) return undefined;
    // At worst every byte is a quote, and every cell has an apostrophe, two quotes and a line end.
    const most = columns.reduce((sum, column) => sum + 2 * column.size() + 5 * column.length, 0);
    if (most > MOST_BYTES) return undefined;
    if (out.length < most + SPARE_BYTES) out = textBuffer(Math.ceil(1.5 * most));
    return new Uint8Array(out.subarray(0, join(columns, guarded, delimiter.charCodeAt(0), lineEnd.length > 1, out)));
  };
}

function hasBlankRow(columns: readonly TextColumn[]): boolean {
  const isVisible = ({ bytes, bounds }: TextColumn, row: number): boolean =>
    hasVisibleByte(bytes, bounds[2 * row], bounds[2 * row + 1], 0);
  for (let row = 0; row < columns[0].length; row++) {
    let index = 0;
    while (index < columns.length && !isVisible(columns[index], row)) index++;
    if (index === columns.length && !columns.some((column) => isFilled(column.at(row) ?? ''))) return true;
  }
  return false;
}

/** Copies each cell four bytes at a time, and writes it again in the rare case that it needs more. Gives the size. */
function join(
  columns: readonly TextColumn[],
  guarded: readonly boolean[],
  separator: number,
  isCrlf: boolean,
  out: Buffer,
): number {
  const outView = viewOf(out);
  const separators = repeated(separator);
  const quotes = repeated(QUOTE);
  const pastLineEnds = repeated(CR + 1);
  let size = 0;
  for (let row = 0; row < columns[0].length; row++) {
    for (let index = 0; index < columns.length; index++) {
      const { view, bounds } = columns[index];
      const start = bounds[2 * row];
      const length = bounds[2 * row + 1] - start;
      let flags = 0;
      for (let at = 0; at < length; at += 4) {
        let word = view.getInt32(start + at, true);
        outView.setInt32(size + at, word, true);
        if (length - at < 4) word |= -1 << (8 * (length - at));
        flags |= bytesEqual(word, separators) | bytesEqual(word, quotes) | bytesBelow(word, pastLineEnds);
      }
      const isGuarded =
        length > 0 && mayStartFormula(out[size]) && guarded[index] && isFormulaAt(out, size, size + length);
      size =
        flags === 0 && !isGuarded ? size + length : writeWithCare(columns[index], row, isGuarded, separator, out, size);
      out[size++] = separator;
    }
    if (isCrlf) out[size++ - 1] = CR;
    out[size - 1] = LF;
  }
  return size;
}

function writeWithCare(
  { bytes, bounds }: TextColumn,
  row: number,
  isGuarded: boolean,
  separator: number,
  out: Buffer,
  first: number,
): number {
  const start = bounds[2 * row];
  const end = bounds[2 * row + 1];
  let needsQuotes = false;
  for (let at = start; at < end && !needsQuotes; at++) {
    needsQuotes = bytes[at] === separator || bytes[at] === QUOTE || bytes[at] === LF || bytes[at] === CR;
  }
  let size = first;
  if (needsQuotes) out[size++] = QUOTE;
  if (isGuarded) out[size++] = APOSTROPHE;
  for (let at = start; at < end; at++) {
    if ((out[size++] = bytes[at]) === QUOTE) out[size++] = QUOTE;
  }
  if (needsQuotes) out[size++] = QUOTE;
  return size;
}

import { isFilled } from '../table/grid.js';
import { CR, DELIMITERS, LF, QUOTE, SPACE } from './dialect.js';
import { guardFormula, mayStartFormula } from './formula-guard.js';
import type { Cells } from './join-any.js';
import type { CsvWriteOptions } from './options.js';

/** Gives UTF-8 in a buffer of its own, or undefined for anything but plain RFC 4180. */
export type PlainJoiner = (cells: Cells) => Uint8Array | undefined;

/** Larger batches hold huge cells, and are not worth keeping room for. */
const MOST_CHARACTERS = 8 * 1024 * 1024;

export function createPlainJoiner({ delimiter = ',', lineEnd = '\n', quoteAll }: CsvWriteOptions): PlainJoiner {
  const separator = delimiter.charCodeAt(0);
  if (!DELIMITERS.some((usual) => usual === delimiter) || quoteAll) return () => undefined;
  const isPlain = new Uint8Array(0x80).fill(1);
  for (const code of [separator, QUOTE, CR, LF]) isPlain[code] = 0;
  let units = new Uint16Array(0);
  let out = Buffer.alloc(0);

  return (cells) => {
    if (cells.columns.length < 2) return undefined;
    const texts = inRowOrder(cells);
    // Reading the characters of each string costs several times as much as having V8 copy them all into one array.
    const joined = texts.join('');
    if (joined.length > MOST_CHARACTERS) return undefined;
    if (units.length < joined.length) units = new Uint16Array(2 * joined.length);
    Buffer.from(units.buffer).write(joined, 'utf16le');
    const room = 3 * joined.length + 5 * texts.length;
    if (out.length < room) out = Buffer.allocUnsafeSlow(2 * room);
    const size = copyRows(texts, cells.guarded, { units, out, isPlain, separator, hasReturns: lineEnd !== '\n' });
    return size === undefined ? undefined : new Uint8Array(out.subarray(0, size));
  };
}

function inRowOrder({ length, columns }: Cells): string[] {
  const width = columns.length;
  const texts = new Array<string>(length * width);
  for (let index = 0; index < width; index++) {
    const column = columns[index];
    for (let row = 0; row < length; row++) texts[row * width + index] = column[row] ?? '';
  }
  return texts;
}

interface Copying {
  /** The characters of all the texts. */
  readonly units: Uint16Array;
  readonly out: Buffer;
  readonly isPlain: Uint8Array;
  readonly separator: number;
  readonly hasReturns: boolean;
}

function copyRows(texts: readonly string[], guarded: readonly boolean[], copying: Copying): number | undefined {
  const { units, out, isPlain, separator, hasReturns } = copying;
  const width = guarded.length;
  let from = 0;
  let size = 0;
  for (let first = 0; first < texts.length; first += width) {
    const rowStart = from;
    for (let column = 0; column < width; column++) {
      const text = texts[first + column];
      const end = from + text.length;
      const cellStart = size;
      let isUsual = !(from < end && guarded[column] && mayStartFormula(units[from]) && guardFormula(text) !== text);
      let needsQuotes = false;
      for (; from < end; from++) {
        const code = units[from];
        if (code < 0x80) {
          if (isPlain[code] === 0) needsQuotes = true;
          if (code === QUOTE) out[size++] = QUOTE;
          out[size++] = code;
        } else if (code < 0x800) {
          out[size++] = 0xc0 | (code >> 6);
          out[size++] = 0x80 | (code & 0x3f);
        } else {
          isUsual = false;
        }
      }
      if (!isUsual)
        size = cellStart + out.write((guarded[column] ? guardFormula(text) : text).replaceAll('"', '""'), cellStart);
      if (needsQuotes) {
        for (let at = size; at > cellStart; at--) out[at] = out[at - 1];
        out[cellStart] = out[size + 1] = QUOTE;
        size += 2;
      }
      out[size++] = separator;
    }
    const mayBeBlank = from === rowStart || units[rowStart] <= SPACE || units[rowStart] >= 0xa0;
    if (mayBeBlank && !texts.slice(first, first + width).some(isFilled)) return undefined;
    if (hasReturns) out[size++ - 1] = CR;
    out[size - 1] = LF;
  }
  return size;
}

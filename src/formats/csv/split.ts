import { isAscii, transcode } from 'node:buffer';
import { formatMegabytes, limits } from '../../data/limits.js';
import { Failure } from '../../data/problems.js';
import { bufferOf } from '../../data/scalar-text.js';
import type { Dialect } from './dialect.js';
import type { Records } from './records.js';
import { splitAny } from './split-any.js';
import { createPlainSplitter } from './split-plain.js';

/** Splits whole records of valid UTF-8. They are valid until the next call. */
export type Splitter = (bytes: Uint8Array, dialect: Dialect, firstLine: number, label: string) => Records;

export function createSplitter(): Splitter {
  const splitPlain = createPlainSplitter();
  return (bytes, dialect, firstLine, label) => {
    // By way of UTF-16 is three times as fast as V8's own decoder.
    const text = isAscii(bytes)
      ? bufferOf(bytes).toString('latin1')
      : transcode(bytes, 'utf8', 'utf16le').toString('utf16le');
    const records = splitPlain(text, dialect, firstLine) ?? splitAny(text, dialect, firstLine);
    if (bytes.length > limits.cellBytes) checkCellSizes(records, label);
    return records;
  };
}

function checkCellSizes(records: Records, label: string): void {
  for (let row = 0; row < records.length; row++) {
    for (let column = 0; column < records.width(row); column++) {
      if (Buffer.byteLength(records.cell(row, column)) <= limits.cellBytes) continue;
      const limit = formatMegabytes(limits.cellBytes);
      throw new Failure(
        'cell-too-large',
        `${label}:${records.lines[row]} has a cell larger than the limit of ${limit}`,
      );
    }
  }
}

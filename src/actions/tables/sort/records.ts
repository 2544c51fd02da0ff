import { type Batch, type DataType, type StoredColumn, storedColumns } from '../../../sdk/index.js';
import { bufferOf, SPARE_BYTES, viewOf } from '../../../sdk/values.js';
import type { ByteWriter } from '../packed-rows/byte-writer.js';
import { readCells, writeCells } from '../packed-rows/cells.js';
import { keyWriterOf, type SortKey } from './key-bytes.js';

// A record is one row while it is sorted: its own size, the number of its file and labels, its line, the size of its
// key, the key in whole words of four bytes, and then its cells. A block is some records, and then `SPARE_BYTES`.
const ORIGIN = 4;
const LINE = 8;
const KEY_SIZE = 16;
export const KEY = 20;

export const recordSizeAt = (view: DataView, record: number): number => view.getUint32(record, true);
export const keySizeAt = (view: DataView, record: number): number => view.getUint32(record + KEY_SIZE, true);
export const setOrigin = (view: DataView, record: number, origin: number): void =>
  view.setUint32(record + ORIGIN, origin, true);

/** Negative, zero or positive, as the first record's key sorts before, with or after the other's. */
export function compareRecords(view: DataView, record: number, otherView: DataView, other: number): number {
  for (let at = KEY, end = KEY + keySizeAt(view, record); at < end; at += 4) {
    const order = view.getUint32(record + at) - otherView.getUint32(other + at);
    if (order !== 0) return order;
  }
  return 0;
}

/** Gives the function that adds the record of one row. */
export function recordWriterOf(
  batch: Batch,
  keys: readonly SortKey[],
  cells: readonly StoredColumn[],
): (writer: ByteWriter, row: number) => void {
  const columns = storedColumns(batch);
  const keyWriters = keys.map((key) => keyWriterOf(key, columns[key.index]));
  const { lines } = batch.origins;
  return (writer, row) => {
    const record = writer.size;
    writer.reserve(KEY);
    writer.size += KEY;
    for (const writeKey of keyWriters) writeKey(writer, row);
    while ((writer.size - record) % 4 !== 0) writer.addByte(0);
    writer.view.setUint32(record + KEY_SIZE, writer.size - record - KEY, true);
    writeCells(writer, cells, row);
    writer.view.setUint32(record, writer.size - record, true);
    writer.view.setUint32(record + ORIGIN, 0, true);
    writer.view.setFloat64(record + LINE, lines[row], true);
  };
}

export function unpackRecords(
  block: Uint8Array,
  types: readonly DataType[],
): { columns: StoredColumn[]; originNumbers: number[]; lines: number[] } {
  const view = viewOf(block);
  const [starts, originNumbers, lines]: number[][] = [[], [], []];
  for (let record = 0; record < block.length - SPARE_BYTES; record += recordSizeAt(view, record)) {
    starts.push(record + KEY + keySizeAt(view, record));
    originNumbers.push(view.getUint32(record + ORIGIN, true));
    lines.push(view.getFloat64(record + LINE, true));
  }
  return { columns: readCells(bufferOf(block), new Int32Array(starts), types), originNumbers, lines };
}

import { type Batch, concatOrigins, type Origins, type StoredColumn, storedColumns } from '../../../sdk/index.js';
import { KeyTable, type KeyTableData, type RowKeys, rowKeysOf, TextColumn } from '../../../sdk/values.js';
import { ByteWriter } from '../packed-rows/byte-writer.js';
import { writeCells } from '../packed-rows/cells.js';
import type { KeyPair, Side } from './keys.js';

/** The right rows of a join, found by their keys. Plain data. */
export interface PartnerTable {
  readonly keys: KeyTableData;
  /** The rows of the key `k` are listed in `partners` from `firsts[k]` up to `firsts[k + 1]`. A key with NULL has none. */
  readonly firsts: Int32Array;
  /** Ends with the row of NULLs. */
  readonly partners: Int32Array;
  /** Packed rows, and where each starts. After the last comes one of NULLs. */
  readonly cells: Uint8Array;
  readonly starts: Int32Array;
  /** Of the rows, if they have labels or trails. */
  readonly origins?: Origins;
}

export const keyColumnsOf = (pairs: readonly KeyPair[], side: Side, batch: Batch): StoredColumn[] =>
  pairs.map((pair) => pair[side].key.of(batch));

export const joinKeysOf = (pairs: readonly KeyPair[], columns: readonly StoredColumn[]): RowKeys =>
  rowKeysOf(
    columns,
    pairs.map(({ left }) => left.key.type),
    columns[0].length,
  );

/** Lists the rows by the numbers of their keys, but for those whose number is -1. */
function listByKey(numbers: Int32Array, keyCount: number): Pick<PartnerTable, 'firsts' | 'partners'> {
  const firsts = new Int32Array(keyCount + 1);
  for (const key of numbers) if (key >= 0) firsts[key + 1]++;
  for (let key = 0; key < keyCount; key++) firsts[key + 1] += firsts[key];
  const [partners, places] = [new Int32Array(firsts[keyCount] + 1).fill(numbers.length), firsts.slice()];
  for (let row = 0; row < numbers.length; row++) if (numbers[row] >= 0) partners[places[numbers[row]]++] = row;
  return { firsts, partners };
}

/** `carried` are the columns that become its cells. */
export function partnerTableOf(
  batches: readonly Batch[],
  pairs: readonly KeyPair[],
  carried: readonly number[],
): PartnerTable {
  const length = batches.reduce((sum, batch) => sum + batch.length, 0);
  const [keys, writer] = [new KeyTable(), new ByteWriter()];
  const [numbers, starts] = [new Int32Array(length), new Int32Array(length + 1)];
  let first = 0;
  for (const batch of batches) {
    const keyColumns = keyColumnsOf(pairs, 'right', batch);
    const cells = carried.map((index) => storedColumns(batch)[index]);
    numbers.set(keys.add(joinKeysOf(pairs, keyColumns)), first);
    for (const column of keyColumns) {
      for (let row = 0; row < batch.length; row++) if (isNullAt(column, row)) numbers[first + row] = -1;
    }
    for (let row = 0; row < batch.length; row++) {
      writeCells(writer, cells, row);
      starts[first + row + 1] = writer.size;
    }
    first += batch.length;
  }
  writeCells(
    writer,
    carried.map(() => [null]),
    0,
  );
  const all = batches.map((batch) => batch.origins);
  const origins = all.some(({ labels, trails }) => labels || trails !== undefined) ? concatOrigins(all) : undefined;
  return { keys: keys.data(), ...listByKey(numbers, keys.size), cells: writer.take(), starts, origins };
}

const isNullAt = (column: StoredColumn, row: number): boolean =>
  column instanceof TextColumn ? column.isNull(row) : column.at(row) === null;

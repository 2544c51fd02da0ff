import type { Batch } from '../core/batch/batch.js';
import { trailAt } from '../core/batch/trails.js';
import { type StoredColumn, storedColumns, valueAt } from '../core/batch/column.js';
import { TextColumn } from '../core/batch/text-column.js';
import type { Value } from '../core/values/values.js';

const SAMPLED_ROWS = 16;

function bytesOf(value: Value | undefined): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return 16 + Buffer.byteLength(value);
  if (!(Array.isArray(value) || value instanceof Map)) return 8;
  let bytes = 16;
  for (const member of value) bytes += bytesOf(member as Value);
  return bytes;
}

function bytesAt(column: StoredColumn, row: number): number {
  if (!(column instanceof TextColumn) || column.isNull(row)) return bytesOf(valueAt(column, row));
  return 16 + column.bounds[2 * row + 1] - column.bounds[2 * row];
}

/** About what the rows take in DuckDB. It follows from their values, however the columns hold them. */
export function estimatedBytes(batch: Batch): number {
  const step = Math.ceil(batch.length / SAMPLED_ROWS);
  let bytes = 0;
  for (let row = 0; row < batch.length; row += step)
    bytes += bytesOfRow(batch, row) + trailAt(batch.origins, row).length;
  return bytes * step;
}

/** About what one row takes in DuckDB. */
export const bytesOfRow = (batch: Batch, row: number): number =>
  storedColumns(batch).reduce((bytes, column) => bytes + bytesAt(column, row), 0);

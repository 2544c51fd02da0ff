import {
  asValueColumns,
  type Column,
  type StoredColumn,
  storedColumns,
  takeValues,
  UNREAD,
  valueAt,
} from './column.js';
import { concatColumns } from './concat-columns.js';
import type { Labels } from './labels.js';
import type { Schema } from '../values/types.js';
import type { Value } from '../values/values.js';

export { type Column, UNREAD };

/** Where each row came from: one file for all rows or one for each, and a line (or row number) for each. */
export interface Origins {
  readonly file: string | readonly string[];
  readonly lines: readonly number[];
  /** Those of the marked rows that it was made from, for all rows or for each. Absent where nothing is marked. */
  readonly labels?: Labels | readonly Labels[];
  /** For `store why`, for all rows or for each; see `trails.ts`. Absent where the rows cannot become objects. */
  readonly trails?: string | readonly string[];
}

/** Immutable, so a rename or a new column shares every other column with its input. */
export interface Batch {
  readonly schema: Schema;
  readonly length: number;
  /** Reading a column here makes its values. To hand it on without that, take it from `storedColumns`. */
  readonly columns: readonly Column[];
  readonly origins: Origins;
}

/** The number of rows that a source should aim at in one batch. */
export const BATCH_ROWS = 2048;

export const fileOf = ({ origins: { file } }: Batch, row: number): string =>
  typeof file === 'string' ? file : file[row];

export const labelsAt = ({ labels = '' }: Pick<Origins, 'labels'>, row: number): Labels =>
  typeof labels === 'string' ? labels : labels[row];

/** `file:line` */
export const originOf = (batch: Batch, row: number): string => `${fileOf(batch, row)}:${batch.origins.lines[row]}`;

export function batchOfRows(schema: Schema, rows: readonly (readonly Value[])[], origins: Origins): Batch {
  return { schema, length: rows.length, columns: schema.map((_, index) => rows.map((row) => row[index])), origins };
}

/** The origins of rows that follow each other in one file. */
export function consecutiveOrigins(file: string, firstLine: number, count: number): Origins {
  const lines = new Array<number>(count);
  for (let row = 0; row < count; row++) lines[row] = firstLine + row;
  return { file, lines };
}

export const rowOf = (batch: Batch, row: number): Value[] => storedColumns(batch).map((column) => valueAt(column, row));

/** The same rows with other columns. */
export const withColumns = (batch: Batch, schema: Schema, columns: readonly StoredColumn[]): Batch => ({
  schema,
  length: batch.length,
  columns: asValueColumns(columns),
  origins: batch.origins,
});

/** Those of the rows at these indexes. */
export function takeOrigins({ file, lines, labels, trails }: Origins, rows: ArrayLike<number>): Origins {
  function pick<T>(values: readonly T[]): T[] {
    const taken = new Array<T>(rows.length);
    for (let index = 0; index < rows.length; index++) taken[index] = values[rows[index]];
    return taken;
  }
  const pickTexts = (texts: string | readonly string[]): string | string[] =>
    typeof texts === 'string' ? texts : pick(texts);
  let origins: Origins = { file: pickTexts(file), lines: pick(lines) };
  if (labels) origins = { ...origins, labels: pickTexts(labels) };
  return trails === undefined ? origins : { ...origins, trails: pickTexts(trails) };
}

/** The rows at these indexes, which may repeat. */
export function takeRows(batch: Batch, rows: ArrayLike<number>): Batch {
  const columns = storedColumns(batch).map((column) => (column.length === 0 ? UNREAD : takeValues(column, rows)));
  return {
    schema: batch.schema,
    length: rows.length,
    columns: asValueColumns(columns),
    origins: takeOrigins(batch.origins, rows),
  };
}

export function sliceRows(batch: Batch, start: number, end: number): Batch {
  const length = Math.max(0, Math.min(end, batch.length) - start);
  if (length === batch.length) return batch;
  return takeRows(
    batch,
    new Int32Array(length).map((_, row) => start + row),
  );
}

/** Those of the rows of several batches, in order. */
export function concatOrigins(all: readonly Origins[]): Origins {
  function joined(parts: readonly (string | readonly string[])[]): string | string[] {
    if (parts.every((part) => typeof part === 'string' && part === parts[0])) return (parts[0] ?? '') as string;
    return parts.flatMap((part, at) => (typeof part === 'string' ? all[at].lines.map(() => part) : part));
  }
  const lines = ([] as number[]).concat(...all.map((origins) => origins.lines));
  let origins: Origins = { file: joined(all.map(({ file }) => file)), lines };
  const labels = joined(all.map((origins) => origins.labels ?? ''));
  if (labels) origins = { ...origins, labels };
  const trails = all.map((origins) => origins.trails);
  return trails.every((part) => part !== undefined) ? { ...origins, trails: joined(trails) } : origins;
}

/** The rows of one or more batches that have the same columns, in order. */
export function concatRows(batches: readonly Batch[]): Batch {
  const origins = concatOrigins(batches.map((batch) => batch.origins));
  const stored = batches.map(storedColumns);
  return {
    schema: batches[0].schema,
    length: origins.lines.length,
    columns: asValueColumns(stored[0].map((_, index) => concatColumns(stored.map((columns) => columns[index])))),
    origins,
  };
}

export function filterRows(batch: Batch, keep: (row: number) => boolean): Batch {
  const rows: number[] = [];
  for (let row = 0; row < batch.length; row++) if (keep(row)) rows.push(row);
  return rows.length === batch.length ? batch : takeRows(batch, rows);
}

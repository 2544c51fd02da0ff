import type { Batch } from '../../../core/batch/batch.js';
import { type Connection, sqlText } from '../../../engine/index.js';

/** Valid rows that wait for the finish line, in Parquet files. */
export interface Staged {
  /** A relation of `p0`, `p1`… for the properties, and `marking`, `file`, `line`, `trail` and `ordinal`, from 0. */
  readonly sql: string;
  readonly rows: number;
  /** The SQL of a row's trail, if any has one. */
  readonly trail?: string;
  /** A table of `ordinal` and `labels`, for the rows that may have more labels than their `marking`, if any do. */
  readonly labels?: string;
}

/** Gives the rows of a file their trails, where its own lines are not all there is to tell. */
export type WithTrails = (rows: Batch) => Batch;

/** DuckDB's readers take a path for a glob. */
export const pathSql = (file: string): string => sqlText(file.replace(/[*?[]/g, '[$&]'));

export const parquetSql = (file: string): string => `read_parquet(${pathSql(file)}, hive_partitioning = false)`;

/** Gives the number of rows. The file lives for seconds, so it is not worth compressing. */
export function copyToParquet(database: Connection, query: string, file: string, ...more: string[]): Promise<number> {
  const options = ['FORMAT parquet', 'COMPRESSION uncompressed', ...more];
  return database.run(`COPY (${query}) TO ${sqlText(file)} (${options.join(', ')})`);
}

import { type Batch, fileOf } from '../../data/batch.js';
import { INT, type Schema, STRING } from '../../data/types.js';
import { type Connection, sqlColumns, sqlText } from '../../formats/duckdb/index.js';
import type { Ontology } from '../../ontology/ontology.js';

/** Valid rows that wait for the finish line, in a Parquet file. */
export interface Staged {
  /** A relation of `p0`, `p1`… for the properties, and `marking`, `file`, `line` and `ordinal`, which counts from 0. */
  readonly sql: string;
  readonly rows: number;
}

/** DuckDB's readers take a path for a glob. */
export const pathSql = (file: string): string => sqlText(file.replace(/[*?[]/g, '[$&]'));

export const parquetSql = (file: string): string => `read_parquet(${pathSql(file)}, hive_partitioning = false)`;

/** Gives the number of rows. The file lives for seconds, so it is not worth compressing. */
export const copyToParquet = (database: Connection, query: string, file: string): Promise<number> =>
  database.run(`COPY (${query}) TO ${sqlText(file)} (FORMAT parquet, COMPRESSION uncompressed)`);

/** `batches` have the ontology's `objectSchema`. `table` names a scratch table. */
export async function stageBatches(
  database: Connection,
  ontology: Ontology,
  batches: AsyncIterable<Batch>,
  { table, file }: { readonly table: string; readonly file: string },
): Promise<Staged> {
  const schema: Schema = [
    ...ontology.properties.map(({ type }, index) => ({ name: `p${index}`, type })),
    { name: 'marking', type: STRING },
    { name: 'file', type: STRING },
    { name: 'line', type: INT },
  ];
  await database.run(`CREATE TABLE ${table} (${sqlColumns(schema)})`);
  const appender = await database.appender(table, schema);
  try {
    for await (const batch of batches) {
      const files = Array.from({ length: batch.length }, (_, row) => fileOf(batch, row));
      appender.append({ ...batch, schema, columns: [...batch.columns, files, batch.origins.lines] });
    }
  } finally {
    appender.close();
  }
  const rows = await copyToParquet(database, `FROM ${table}`, file);
  await database.run(`DROP TABLE ${table}`);
  return { rows, sql: `(SELECT *, file_row_number AS ordinal FROM ${parquetSql(file)})` };
}

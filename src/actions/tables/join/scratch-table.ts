import { type Database, sqlColumns } from '../../../sdk/engine.js';
import {
  type Batch,
  type DataType,
  INT,
  type Origins,
  type Schema,
  type StoredColumn,
  storedColumns,
  STRING,
  valuesOf,
  withColumns,
} from '../../../sdk/index.js';
import { OriginNumbers, trailColumnOf } from '../../../sdk/values.js';

/**
 * Rows in a scratch database, under names of its own, so that users' names never reach SQL: `c0`, `c1`…, then `place`,
 * which numbers the rows from 0, and the origin as `file`, a number among `origins`, `line` and perhaps `trail`.
 */
export interface ScratchTable {
  readonly origins: OriginNumbers;
  readonly originColumns: Schema;
  /** Stores `columns`, which have one value for each of `rows`. */
  add(rows: Batch, columns: readonly StoredColumn[]): void;
  /** Before the first query. */
  finish(): Promise<void>;
  /** Streams a query that gives columns of these types and then `originColumns`, which become the origins. */
  read(sql: string, types: readonly DataType[]): AsyncGenerator<Batch>;
}

export const columnNames = (count: number, first = 0): string[] =>
  Array.from({ length: count }, (_, index) => `c${first + index}`);

export const positionalSchema = (types: readonly DataType[]): Schema =>
  types.map((type, index) => ({ name: `c${index}`, type }));

/** `columns` are a table's `originColumns`, as a query gave them. */
export const originsIn = (numbers: OriginNumbers, [files, lines, trails]: readonly StoredColumn[]): Origins =>
  numbers.originsOf(valuesOf(files) as number[], valuesOf(lines) as number[], trails);

export async function createScratchTable(
  database: Database,
  name: string,
  types: readonly DataType[],
  keepsTrails = false,
): Promise<ScratchTable> {
  const originColumns = [
    { name: 'file', type: INT },
    { name: 'line', type: INT },
    ...(keepsTrails ? [{ name: 'trail', type: STRING }] : []),
  ];
  const schema = [...positionalSchema(types), { name: 'place', type: INT }, ...originColumns];
  await database.run(`CREATE TABLE ${name} (${sqlColumns(schema, 'BLOB')})`);
  const appender = await database.appender(name, schema, { text: 'BLOB' });
  const origins = new OriginNumbers();
  let size = 0;

  return {
    origins,
    originColumns,
    add(rows, columns) {
      const { lines } = rows.origins;
      const places = lines.map((_, row) => size + row);
      const trails = keepsTrails ? [trailColumnOf(rows.origins)] : [];
      appender.append(withColumns(rows, schema, [...columns, places, origins.numbersOf(rows), lines, ...trails]));
      size += rows.length;
    },
    finish() {
      appender.close();
      return database.makeRoomToSort(appender.rowBytes());
    },
    async *read(sql, selected) {
      const wanted = positionalSchema(selected);
      for await (const batch of database.batches(sql, { schema: [...wanted, ...originColumns] })) {
        const rows = { ...batch, origins: originsIn(origins, storedColumns(batch).slice(wanted.length)) };
        yield withColumns(rows, wanted, storedColumns(batch).slice(0, wanted.length));
      }
    },
  };
}

import { type Batch, sliceRows } from '../../../core/batch/batch.js';
import { type StoredColumn, storedColumns, valuesOf } from '../../../core/batch/column.js';
import { TextColumn } from '../../../core/batch/text-column.js';
import { textColumnOf } from '../../../core/batch/text-column-builder.js';
import type { DataType, Schema } from '../../../core/values/types.js';
import type { GeoPoint } from '../../../core/values/values.js';
import { sqlType } from '../../../engine/index.js';
import { type Cells, ParquetFile, type ParquetType } from './parquet-file.js';
import { parquetSql } from './staged.js';

/** How a type lies in the file's columns, and the SQL that makes it of them again. */
interface Storage {
  readonly types: readonly ParquetType[];
  /** Undefined stands for text that is unfit for bytes. */
  readonly cells: (column: StoredColumn) => (Cells | undefined)[];
  readonly sql: (...columns: string[]) => string;
}

const asBytes = (column: StoredColumn): TextColumn | undefined =>
  column instanceof TextColumn ? column : textColumnOf(valuesOf(column));

export const textCells = (texts: string | readonly string[]): Cells | undefined =>
  typeof texts === 'string' ? texts : asBytes(texts);

const coordinatesOf = (column: StoredColumn): Cells[] =>
  (['lat', 'lon'] as const).map((name) => valuesOf(column).map((point) => (point as GeoPoint | null)?.[name] ?? null));

function storageOf(type: DataType): Storage | undefined {
  const cast = (column: string): string => `${column}::${sqlType(type)}`;
  switch (type.kind) {
    case 'STRING':
    case 'DATE':
    case 'DECIMAL':
      return { types: ['TEXT'], cells: (column) => [asBytes(column)], sql: cast };
    case 'INT':
    case 'BOOLEAN':
      return { types: ['INT64'], cells: (column) => [column], sql: cast };
    case 'TIMESTAMP':
      return { types: ['INT64'], cells: (column) => [column], sql: (micros) => `make_timestamp(${micros})` };
    case 'DOUBLE':
      return { types: ['DOUBLE'], cells: (column) => [column], sql: cast };
    case 'GEOPOINT':
      return {
        types: ['DOUBLE', 'DOUBLE'],
        cells: coordinatesOf,
        sql: (lat, lon) => `CASE WHEN ${lat} IS NOT NULL THEN {'lat': ${lat}, 'lon': ${lon}} END`,
      };
    default:
      return undefined;
  }
}

/** Staged rows of flat types, written straight to a file. */
export class FlatPart {
  private readonly file: ParquetFile;
  private rows = 0;

  private constructor(
    private readonly storages: readonly Storage[],
    path: string,
  ) {
    this.file = new ParquetFile(path, [...storages.flatMap(({ types }) => types), 'TEXT', 'INT64', 'TEXT']);
  }

  /** Undefined unless every type of the `objectSchema` is flat. */
  static for(schema: Schema, path: string): FlatPart | undefined {
    const storages = schema.flatMap(({ type }) => storageOf(type) ?? []);
    return storages.length === schema.length ? new FlatPart(storages, path) : undefined;
  }

  /** Tells whether it could take the batch. */
  async append(batch: Batch): Promise<boolean> {
    const { room } = this.file;
    const parts = batch.length > room ? [sliceRows(batch, 0, room), sliceRows(batch, room, batch.length)] : [batch];
    const cells = parts.map((part) => this.cellsOf(part));
    if (!cells.every((columns) => columns !== undefined)) return false;
    for (const [index, columns] of cells.entries()) await this.file.append(columns, parts[index].length);
    this.rows += batch.length;
    return true;
  }

  /** A SELECT of the columns of `Staged`, unless it took no rows. `first` is the ordinal of its first row. */
  async finish(first: number): Promise<string | undefined> {
    if (this.rows === 0) return undefined;
    await this.file.close();
    let count = 0;
    const next = (): string => `c${count++}`;
    const values = this.storages.map(
      ({ types, sql }, index, { length }) =>
        `${sql(...types.map(next))} AS ${index < length - 1 ? `p${index}` : 'marking'}`,
    );
    return `SELECT ${values.join(', ')}, ${next()} AS file, ${next()} AS line, ${next()} AS trail,
      file_row_number + ${first} AS ordinal FROM ${parquetSql(this.file.path)}`;
  }

  private cellsOf(batch: Batch): Cells[] | undefined {
    const { file, lines, trails = '' } = batch.origins;
    const values = storedColumns(batch).flatMap((column, index) => this.storages[index].cells(column));
    const columns = [...values, textCells(file), lines, textCells(trails)];
    return columns.every((cells) => cells !== undefined) ? columns : undefined;
  }
}

import fs from 'node:fs/promises';
import type { StoredColumn } from '../../../core/batch/column.js';
import type { TextColumn } from '../../../core/batch/text-column.js';
import { onDisk } from '../../../core/disk/operations.js';
import { dictionaryPage, ENCODINGS, numberPage, type Page, repeatPage, textPage } from './parquet-pages.js';
import { type Struct, thriftOf } from './thrift.js';

const TYPES = { INT64: 2, DOUBLE: 5, TEXT: 6 };
const OPTIONAL = 1;
const UTF8 = 0;
const UNCOMPRESSED = 0;
const MAGIC = Buffer.from('PAR1');

/**
 * Exactly as in DuckDB's own row groups. With a few rows more, each thread of an insert leaves a small group among the full
 * ones, and the checkpoint writes those again to merge them, which costs time and leaves their old blocks free in the file.
 */
export const GROUP_ROWS = 122_880;
const GROUP_BYTES = 32 * 1024 * 1024;
/** Small pages take far more memory than their bytes. */
const GROUP_PAGES = 512;

export type ParquetType = keyof typeof TYPES;

/** A TEXT column takes a TextColumn, or one text for all rows. */
export type Cells = StoredColumn | string;

/** One column's part of a row group. */
interface Chunk {
  readonly pages: Page[];
  readonly dictionary: string[];
}

const sizeOf = (pieces: readonly Uint8Array[]): number => pieces.reduce((sum, { length }) => sum + length, 0);

/**
 * Writes a plain Parquet file with the columns `c0`, `c1`… Cells go from a batch's bytes to the file in one copy, which
 * is several times as quick as by way of a DuckDB table.
 */
export class ParquetFile {
  private readonly groups: Struct[] = [];
  private chunks: Chunk[];
  private open = { rows: 0, bytes: 0 };
  private rows = 0;
  private size = 0;

  constructor(
    readonly path: string,
    private readonly types: readonly ParquetType[],
  ) {
    this.chunks = this.emptyChunks();
  }

  /** How many rows the open group still takes. */
  get room(): number {
    return GROUP_ROWS - this.open.rows;
  }

  /** Calls must not overlap. */
  async append(columns: readonly Cells[], rows: number): Promise<void> {
    if (rows === 0) return;
    for (const [index, cells] of columns.entries()) {
      const [type, { pages, dictionary }] = [this.types[index], this.chunks[index]];
      let page: Page;
      if (typeof cells === 'string') {
        if (dictionary.at(-1) !== cells) dictionary.push(cells);
        page = repeatPage(rows, dictionary.length - 1);
      } else page = type === 'TEXT' ? textPage(cells as TextColumn) : numberPage(cells, type);
      pages.push(page);
      this.open.bytes += sizeOf(page);
    }
    this.open.rows += rows;
    const isFull =
      this.open.rows >= GROUP_ROWS || this.open.bytes >= GROUP_BYTES || this.chunks[0].pages.length >= GROUP_PAGES;
    if (isFull) await this.endGroup();
  }

  /** After at least one row. */
  async close(): Promise<void> {
    if (this.open.rows > 0) await this.endGroup();
    const columns = this.types.map((type, index) => ({
      1: TYPES[type],
      3: OPTIONAL,
      4: `c${index}`,
      6: type === 'TEXT' ? UTF8 : undefined,
    }));
    const schema = [{ 4: 'rows', 5: columns.length }, ...columns];
    const footer = thriftOf({ 1: 1, 2: schema, 3: BigInt(this.rows), 4: this.groups });
    const footerSize = Buffer.alloc(4);
    footerSize.writeInt32LE(footer.length);
    await this.write([footer, footerSize, MAGIC]);
  }

  private async endGroup(): Promise<void> {
    const { chunks, open } = this;
    [this.chunks, this.open] = [this.emptyChunks(), { rows: 0, bytes: 0 }];
    if (this.size === 0) await this.write([MAGIC]);
    const pieces: Uint8Array[][] = [];
    let end = this.size;
    const columns = chunks.map(({ pages, dictionary }, index): Struct => {
      const head = dictionary.length > 0 ? dictionaryPage(dictionary) : [];
      const own = [...head, ...pages.flat()];
      const [start, size] = [end, sizeOf(own)];
      pieces.push(own);
      end += size;
      const details = {
        1: TYPES[this.types[index]],
        2: Object.values(ENCODINGS),
        3: [`c${index}`],
        4: UNCOMPRESSED,
        5: BigInt(open.rows),
        6: BigInt(size),
        7: BigInt(size),
        9: BigInt(start + sizeOf(head)),
        11: head.length > 0 ? BigInt(start) : undefined,
      };
      return { 2: BigInt(start), 3: details };
    });
    this.groups.push({ 1: columns, 2: BigInt(end - this.size), 3: BigInt(open.rows) });
    this.rows += open.rows;
    await this.write(pieces.flat());
  }

  private async write(pieces: readonly Uint8Array[]): Promise<void> {
    const bytes = Buffer.concat(pieces);
    this.size += bytes.length;
    await onDisk('write', this.path, () => fs.appendFile(this.path, bytes));
  }

  private emptyChunks(): Chunk[] {
    return this.types.map(() => ({ pages: [], dictionary: [] }));
  }
}

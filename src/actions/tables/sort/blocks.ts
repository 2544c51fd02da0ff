import {
  arrayOf,
  type BadRows,
  type Batch,
  batchOfRows,
  BINARY,
  computeExpression,
  type DataType,
  type Demand,
  type Expression,
  type Feed,
  fileOf,
  labelsAt,
  type RunContext,
  type Schema,
  sift,
  type StoredColumn,
  storedColumns,
  STRING,
  takeRows,
  UNREAD,
  withColumns,
} from '../../../sdk/index.js';
import { isPlainWord, Numerals, orderWatcher, OriginNumbers, TextColumn, trailColumnOf } from '../../../sdk/values.js';
import { ByteWriter } from '../packed-rows/byte-writer.js';
import type { SortKeys } from './keys.js';
import { recordWriterOf, unpackRecords } from './records.js';
import { Sorter } from './sorter.js';

/** A block holds rows that have one file and the same labels. The numerals are each key's, for `orderWatcher`. */
const BLOCKS: Schema = [
  { name: 'block', type: BINARY },
  { name: 'numerals', type: arrayOf(arrayOf(STRING)) },
];
const LARGEST_BLOCK = 4 * 1024 * 1024;

const carriedOf = ({ columns }: Demand): number[] => [...columns.keys()].filter((index) => columns[index]);

function columnOf(key: Expression, batch: Batch, bad: BadRows): StoredColumn {
  const own: BadRows = new Map();
  const column = computeExpression(key, batch, own);
  for (const [row, error] of own) if (!bad.has(row)) bad.set(row, `${key.text}: ${error}`);
  return column;
}

function numeralsOf(type: DataType, column: StoredColumn): string[] {
  if (type.kind !== 'STRING' || !type.undeclared) return [];
  const numerals = new Numerals();
  // Most words need not become a string.
  function isWord(row: number): boolean {
    if (!(column instanceof TextColumn)) return false;
    const { bytes, bounds } = column;
    return (
      column.isNull(row) ||
      isPlainWord(bytes[bounds[2 * row]], bytes[bounds[2 * row] + 3], bytes[bounds[2 * row + 1] - 6])
    );
  }
  for (let row = 0; row < column.length; row++) {
    const text = isWord(row) ? null : (column as TextColumn | readonly string[]).at(row);
    if (typeof text === 'string') numerals.add(text);
  }
  return numerals.kept();
}

/** Packs rows into blocks of records, on the thread that has them. */
export function blockFeed({ keys, expressions }: SortKeys): Feed {
  const computed = expressions.map(({ text, type }) => ({ name: text, type }));

  function blocksOf(rows: Batch, demand: Demand, writer: ByteWriter): Batch {
    const cells = carriedOf(demand).map((index) => storedColumns(rows)[index]);
    const writeRecord = recordWriterOf(rows, keys, demand.trails ? [...cells, trailColumnOf(rows.origins)] : cells);
    const hasOriginOf = (row: number, other: number): boolean =>
      fileOf(rows, row) === fileOf(rows, other) && labelsAt(rows.origins, row) === labelsAt(rows.origins, other);
    const [firsts, blocks]: [number[], Uint8Array[]] = [[], []];
    for (let row = 0; row < rows.length;) {
      const first = row;
      do writeRecord(writer, row++);
      while (row < rows.length && writer.size < LARGEST_BLOCK && hasOriginOf(row, first));
      firsts.push(first);
      blocks.push(writer.take());
    }
    const numerals = keys.map(({ type, index }) => numeralsOf(type, storedColumns(rows)[index]));
    const values = blocks.map((block, index) => [block, index === 0 ? numerals : null]);
    return batchOfRows(BLOCKS, values, takeRows(withColumns(rows, [], []), firsts).origins);
  }

  return {
    schema: BLOCKS,
    start(demand) {
      const writer = new ByteWriter();
      return (batch) => {
        const bad: BadRows = new Map();
        const columns = [...storedColumns(batch), ...expressions.map((key) => columnOf(key, batch, bad))];
        const { out, rejected } = sift(batch, withColumns(batch, [...batch.schema, ...computed], columns), bad);
        return { out: out && blocksOf(out, demand, writer), rejected };
      };
    },
  };
}

/** Sorts what `blockFeed` gives, and emits it as rows of `schema`. `memory` is in megabytes. */
export async function sortBlocks(
  context: RunContext,
  schema: Schema,
  { keys }: SortKeys,
  memory: number,
): Promise<void> {
  const watchers = keys.map(({ type }) => orderWatcher(type));
  const origins = new OriginNumbers();
  const carried = carriedOf(context.demand);
  const { trails } = context.demand;
  const types = [...carried.map((index) => schema[index].type), ...(trails ? [STRING] : [])];
  const places = schema.map((_, index) => carried.indexOf(index));
  const sorter = new Sorter(context, memory * 1024 * 1024);
  try {
    for await (const batch of context.input()) {
      const [blocks, numerals] = batch.columns as [Uint8Array[], string[][][]];
      watchers.forEach((watch, key) => watch(numerals[0][key]));
      for (const [row, origin] of origins.numbersOf(batch).entries()) await sorter.add(blocks[row], origin);
    }
    for await (const block of sorter.sorted()) {
      const { columns, originNumbers, lines } = unpackRecords(block, types);
      const own = origins.originsOf(originNumbers, lines, columns[carried.length]);
      const rows = { schema, length: lines.length, columns: [], origins: own };
      const all = places.map((place) => columns[place] ?? UNREAD);
      await context.emit({ out: withColumns(rows, schema, all) });
    }
  } finally {
    await sorter.close();
  }
}

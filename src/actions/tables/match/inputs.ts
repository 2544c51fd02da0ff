import {
  type Batch,
  batchOfRows,
  concatRows,
  type DataType,
  Failure,
  type GeoPoint,
  originOf,
  type RunContext,
  type Schema,
  type StoredColumn,
  storedColumns,
  textOf,
  type Value,
  valueAt,
  valuesOf,
} from '../../../sdk/index.js';
import { dateOfTimestamp, formatCount, quote } from '../../../sdk/values.js';
import type { ComparedColumn } from './compared-columns.js';
import { ColumnValues, type Comparison } from './model/column-values.js';
import type { Pace } from './model/pace.js';

// They are all held in memory.
const MOST_ROWS = 10_000_000;

export interface Input {
  /** Absent where the node has only one. */
  readonly name?: string;
  readonly schema: Schema;
  /** The index of the column that identifies a row. */
  readonly key?: number;
  /** The values that two rows must have in common. */
  equal(batch: Batch): readonly StoredColumn[];
}

function adderOf(values: ColumnValues, comparison: Comparison, type: DataType): (value: Value) => void {
  const toText = textOf(type);
  switch (comparison) {
    case 'text':
      return (value) => values.addText(toText(value));
    case 'exact':
      return (value) => values.addExact(toText(value));
    case 'point':
      return (value) => values.addPoint(value as GeoPoint);
    case 'integer':
      return (value) => values.addExact(toText(value), Number(value));
    case 'number':
      return (value) =>
        Number.isFinite(Number(value)) ? values.addExact(String(Number(value)), Number(value)) : values.addMissing();
    case 'date':
      return (value) => {
        const date = typeof value === 'bigint' ? dateOfTimestamp(value) : (value as string);
        values.addExact(date.replaceAll('-', ''), Date.parse(date));
      };
  }
}

/** The rows of all inputs, numbered through them in order. */
export class HeldRows {
  /** Each input as one batch. */
  readonly batches: Batch[] = [];
  readonly values: readonly ColumnValues[];
  readonly group = new ColumnValues('exact');

  constructor(
    readonly inputs: readonly Input[],
    readonly columns: readonly ComparedColumn[],
  ) {
    this.values = columns.map(({ comparison }) => new ColumnValues(comparison));
  }

  get size(): number {
    return this.values[0].rows;
  }

  /** The number of the input's first row. */
  startOf(input: number): number {
    return input === 0 ? 0 : this.batches[0].length;
  }

  async read(context: RunContext, pace: Pace): Promise<void> {
    for (const [at, { name, schema }] of this.inputs.entries()) {
      const batches: Batch[] = [];
      for await (const batch of context.input(name)) {
        if (this.size + batch.length > MOST_ROWS) {
          throw new Failure('limit', `the node can compare at most ${formatCount(MOST_ROWS)} rows`, {
            hint: 'split the rows by a column such as the country, and match each part',
          });
        }
        // A copy keeps neither a chunk of the file nor the values that are made of it below.
        batches.push(concatRows([batch]));
        this.#add(at, batch);
        await pace.rest();
      }
      this.batches.push(batches.length > 0 ? concatRows(batches) : batchOfRows(schema, [], { file: '', lines: [] }));
    }
  }

  #add(input: number, batch: Batch): void {
    this.columns.forEach(({ comparison, indexes }, at) => {
      const add = adderOf(this.values[at], comparison, batch.schema[indexes[input]].type);
      for (const value of batch.columns[indexes[input]]) {
        if (value === null) this.values[at].addMissing();
        else add(value);
      }
    });
    const equal = this.inputs[input].equal(batch).map(valuesOf);
    for (let row = 0; equal.length > 0 && row < batch.length; row++) {
      const parts = equal.map((column) => column[row] as string | number | bigint | boolean | null);
      if (parts.includes(null)) this.group.addMissing();
      else this.group.addExact(JSON.stringify(parts.map(String)));
    }
  }

  /** A row's value of the column at `index` of its input, as text. */
  textAt(input: number, row: number, index: number): string | null {
    const batch = this.batches[input];
    const value = valueAt(storedColumns(batch)[index], row - this.startOf(input));
    return value === null ? null : textOf(batch.schema[index].type)(value);
  }

  /** For each input, the row of each key, in the order of the rows. Nothing if the node has no `key`. */
  async rowsByKey(pace: Pace): Promise<Map<string, number>[] | undefined> {
    const all: Map<string, number>[] = [];
    for (const [input, { key, schema }] of this.inputs.entries()) {
      if (key === undefined) return undefined;
      const [batch, start, rows] = [this.batches[input], this.startOf(input), new Map<string, number>()];
      const hint = '"key" must name a column that has a value of its own in every row';
      await pace.each(batch.length, 0, (row) => {
        const text = this.textAt(input, start + row, key);
        if (text === null) {
          throw new Failure('missing-key', `the key ${schema[key].name} is NULL at ${originOf(batch, row)}`, { hint });
        }
        const earlier = rows.get(text);
        if (earlier !== undefined) {
          const origins = `${originOf(batch, earlier - start)} and ${originOf(batch, row)}`;
          throw new Failure('repeated-key', `the key ${schema[key].name} is ${quote(text)} at ${origins}`, { hint });
        }
        rows.set(text, start + row);
      });
      all.push(rows);
    }
    return all;
  }
}

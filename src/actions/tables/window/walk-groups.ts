import {
  BadValue,
  type Batch,
  BATCH_ROWS,
  type Column,
  type Field,
  Failure,
  fileOf,
  keyOf,
  labelsAt,
  originOf,
  type Schema,
  storedColumns,
  STRING,
  type Value,
  valuesOf,
} from '../../../sdk/index.js';
import { type Labels, unionOfLabels } from '../../../sdk/values.js';
import { PLACE } from '../aggregate/grouping.js';
import { type Room, RowQueue, shareOf } from '../grouping/row-queue.js';
import type { Walk } from './columns.js';
import type { Give, Walker } from './walkers.js';

/** The values of one column, which are written first and then read in the same order. A repeated one is kept once. */
class Results {
  private readonly queue: RowQueue;
  private values: Value[] = [];
  private counts: number[] = [];

  constructor(
    private readonly field: Field,
    room: Room,
  ) {
    this.queue = new RowQueue(room);
  }

  readonly give: Give = (value, rows) => {
    this.values.push(value);
    this.counts.push(rows);
  };

  async save(): Promise<void> {
    const { values, counts } = this;
    [this.values, this.counts] = [[], []];
    const origins = { file: '', lines: counts };
    await this.queue.add({ schema: [this.field], length: counts.length, columns: [values], origins });
  }

  /** Gives the function that takes out the next values. */
  reader(): (length: number) => Promise<Value[]> {
    const batches = this.queue.read();
    let [values, counts]: [Column, readonly number[]] = [[], []];
    let [at, taken] = [0, 0];
    return async (length) => {
      const column = new Array<Value>(length);
      for (let row = 0; row < length; row++) {
        if (at === counts.length) {
          const batch = (await batches.next()).value as Batch;
          [values, counts, at] = [batch.columns[0], batch.origins.lines, 0];
        }
        column[row] = values[at];
        if (++taken === counts[at]) [at, taken] = [at + 1, 0];
      }
      return column;
    };
  }
}

/** Marks each row that differs from the one before it, in any batch, in one of the columns. */
function changesIn(fields: Schema): (columns: readonly Column[], length: number) => Uint8Array {
  const keys = fields.map(({ type }) => keyOf(type));
  const lasts: unknown[] = [];
  return (columns, length) => {
    const changes = new Uint8Array(length);
    keys.forEach((toKey, at) => {
      let last = lasts[at];
      for (let row = 0; row < length; row++) {
        const key = toKey(columns[at][row]);
        if (key !== last && !Object.is(key, last)) changes[row] = 1;
        last = key;
      }
      lasts[at] = last;
    });
    return changes;
  };
}

/**
 * Takes rows that are sorted by group and order. Each has its place in the input, the columns of `by` and of `order`,
 * and then the arguments of all the walks.
 */
export class GroupWalk {
  /** That of `results`: the place, the labels of the row's whole group, and the walks. */
  readonly schema: Schema;
  private readonly columns: readonly Results[];
  private readonly walkers: readonly Walker[];
  private readonly newGroups: ReturnType<typeof changesIn>;
  private readonly newTies: ReturnType<typeof changesIn>;
  private length = 0;
  private group = { rows: 0, labels: '' as Labels, file: '', line: 0 };

  constructor(
    private readonly node: string,
    private readonly keys: { readonly by: Schema; readonly order: Schema },
    private readonly walks: readonly Walk[],
    room: Room,
  ) {
    this.schema = [PLACE, { name: 'labels', type: STRING }, ...walks.map(({ text, type }) => ({ name: text, type }))];
    this.columns = this.schema.map((field) => new Results(field, shareOf(room, 1 / this.schema.length)));
    this.walkers = walks.map(({ start }, at) => start(this.columns[2 + at].give));
    [this.newGroups, this.newTies] = [changesIn(keys.by), changesIn(keys.order)];
  }

  async add(batch: Batch): Promise<void> {
    const [places, ...columns] = storedColumns(batch).map(valuesOf);
    const newGroups = this.newGroups(columns.splice(0, this.keys.by.length), batch.length);
    const newTies = this.newTies(columns.splice(0, this.keys.order.length), batch.length);
    if (this.length === 0) [newGroups[0], newTies[0]] = [0, 0];
    this.walkers.forEach((walker, at) => {
      const [values, seconds]: (Column | undefined)[] = columns.splice(0, this.walks[at].args.length);
      let row = 0;
      let first = -1;
      try {
        for (; row < batch.length; row++) {
          if (newGroups[row] | newTies[row]) walker.endTies?.();
          if (newGroups[row]) walker.endGroup();
          if (newGroups[row] || this.length + row === 0) first = row;
          walker.step(values ? values[row] : true, seconds ? seconds[row] : null);
        }
      } catch (error) {
        throw this.failure(error, at, first < 0 ? undefined : originOf(batch, first));
      }
    });
    for (let row = 0; row < batch.length; row++) {
      if (newGroups[row]) this.endLabels();
      if (this.group.rows++ === 0) [this.group.file, this.group.line] = [fileOf(batch, row), batch.origins.lines[row]];
      this.group.labels = unionOfLabels(this.group.labels, labelsAt(batch.origins, row));
      this.columns[0].give(places[row], 1);
    }
    this.length += batch.length;
    for (const column of this.columns) await column.save();
  }

  /** Ends the walk. */
  async *results(): AsyncGenerator<Batch> {
    if (this.length === 0) return;
    this.walkers.forEach((walker, at) => {
      try {
        walker.endTies?.();
        walker.endGroup();
      } catch (error) {
        throw this.failure(error, at);
      }
    });
    this.endLabels();
    for (const column of this.columns) await column.save();
    const readers = this.columns.map((column) => column.reader());
    for (let left = this.length; left > 0; left -= BATCH_ROWS) {
      const length = Math.min(left, BATCH_ROWS);
      const columns = await Promise.all(readers.map((read) => read(length)));
      yield { schema: this.schema, length, columns, origins: { file: '', lines: columns[0] as number[] } };
    }
  }

  private endLabels(): void {
    this.columns[1].give(this.group.labels || null, this.group.rows);
    [this.group.rows, this.group.labels] = [0, ''];
  }

  private failure(error: unknown, walk: number, origin = `${this.group.file}:${this.group.line}`): unknown {
    if (!(error instanceof BadValue)) return error;
    const message = `node "${this.node}" fails on the group of the row at ${origin}`;
    return new Failure('bad-group', `${message}: ${this.walks[walk].text}: ${error.message}`);
  }
}

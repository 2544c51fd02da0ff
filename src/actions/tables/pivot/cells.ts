import {
  type Batch,
  JSON_TYPE,
  labelsAt,
  type Schema,
  storedColumns,
  sliceRows,
  UNREAD,
  type Value,
  valuesOf,
  withColumns,
} from '../../../sdk/index.js';
import type { AggregateFunction, Fold } from '../../../sdk/language.js';
import { type Labels, openMark, trailAt, withMarks } from '../../../sdk/values.js';
import { foldGroups } from '../aggregate/fold-groups.js';
import { groupingOf } from '../aggregate/grouping.js';
import type { Room } from '../grouping/row-queue.js';

/** A wide batch has fewer rows. */
const MOST_CELLS_IN_A_BATCH = 256 * 1024;

/** The names of the new columns, numbered in order of first appearance. */
export class ColumnNames {
  private readonly numbers = new Map<string, number>();
  /** For each name, the labels of a cell that has it: none, if any such cell has none. */
  readonly labels: Labels[] = [];

  constructor(listed: readonly string[]) {
    for (const name of listed) this.numberOf(name, '');
  }

  get all(): string[] {
    return [...this.numbers.keys()];
  }

  numberOf(name: string, labels: Labels): number {
    let number = this.numbers.get(name);
    if (number === undefined) this.numbers.set(name, (number = this.labels.push(labels) - 1));
    else if (labels === '') this.labels[number] = '';
    return number;
  }
}

/** The number of a cell's column and, where rows have trails, that of the cell. */
type Place = number | [column: number, trail: string];

/** Lists the place of each cell, and then its value. */
const listing: Fold<Value[]> = {
  type: JSON_TYPE,
  start: () => [],
  add: (cells, column, value) => (cells.push(column, value), cells),
  finish: (cells) => cells,
};

const gathering: AggregateFunction = {
  signature: 'cells(column, value)',
  summary: 'The cells of one row.',
  examples: [],
  parameters: ['any', 'any'],
  holdsValues: true,
  fold: () => listing,
};

/**
 * Takes cells, which have the key, a name and a value, and gives one row for each key, with a list of its cells.
 * The first comes only when all names are known.
 */
export function gatherCells(
  node: string,
  by: Schema,
  cells: AsyncIterable<Batch>,
  names: ColumnNames,
  room: Room,
): AsyncGenerator<Batch> {
  const args = ['column', 'value'].map((name) => ({ name, type: JSON_TYPE }));
  const call = {
    text: 'cells',
    definition: gathering,
    fold: listing,
    isDistinct: false,
    args: [by.length, by.length + 1],
  };
  const grouping = groupingOf(node, by, args, [call]);
  async function* numbered(): AsyncGenerator<Batch> {
    for await (const batch of cells) {
      const stored = storedColumns(batch);
      const { origins } = batch;
      const places = valuesOf(stored[by.length]).map((name, row): Place => {
        const number = names.numberOf(name as string, labelsAt(origins, row));
        return origins.trails === undefined ? number : [number, trailAt(origins, row)];
      });
      yield withColumns(batch, grouping.schema, [...stored.with(by.length, places), UNREAD, UNREAD]);
    }
  }
  return foldGroups(grouping, numbered(), room, ({ batch }) => batch);
}

/** Puts the cells that `gatherCells` listed into their columns, which are the last of `schema`. */
export function* spreadCells(node: string, gathered: Batch, schema: Schema, empty: Value): Generator<Batch> {
  const keys = gathered.schema.length - 1;
  const step = Math.ceil(MOST_CELLS_IN_A_BATCH / schema.length);
  for (let start = 0; start < gathered.length; start += step) {
    const rows = sliceRows(gathered, start, start + step);
    const stored = storedColumns(rows);
    const columns = schema.slice(keys).map(() => new Array<Value>(rows.length).fill(empty));
    const marks = (valuesOf(stored[keys]) as Value[][]).map((cells, row) => {
      let ofCells = '';
      for (let at = 0; at < cells.length; at += 2) {
        const place = cells[at] as Place;
        columns[typeof place === 'number' ? place : place[0]][row] = cells[at + 1];
        if (typeof place !== 'number') ofCells += `${openMark(node, 'cell', schema[keys + place[0]].name)}${place[1]}]`;
      }
      return ofCells;
    });
    const origins = withMarks(rows.origins, (row) => marks[row]);
    yield withColumns({ ...rows, origins }, schema, [...stored.slice(0, keys), ...columns]);
  }
}

import { mix } from './arrays.js';
import type { ColumnValues } from './column-values.js';
import type { Pace } from './pace.js';

/** A row's number and a hash share the 53 bits of a double, which sorts far more quickly than with a comparator. */
const ROW_RANGE = 2 ** 24;

export interface Lists {
  readonly columns: readonly ColumnValues[];
  /** Rows are only paired where they have the same value here. */
  readonly group?: ColumnValues;
  /** The number of left rows. Absent where there is one list, whose rows are paired with each other. */
  readonly leftRows?: number;
  /** Rows that must stay records of their own, since a decision is about them. */
  readonly apart?: ReadonlySet<number>;
}

/**
 * A record stands for all rows of one list that are the same in every compared column. Records are numbered by their
 * content, left ones first, so nothing that is learnt from them depends on the order of the rows.
 */
export interface Records {
  readonly size: number;
  readonly isOneList: boolean;
  /** The left records are those below `leftEnd`, and the right ones start at `rightStart`. One list is both. */
  readonly leftEnd: number;
  readonly rightStart: number;
  /** Record `n` has the rows from `rows[firsts[n]]` up to `rows[firsts[n + 1]]`, in their order. */
  readonly firsts: Int32Array;
  readonly rows: Int32Array;
  readonly ofRow: Int32Array;
  /** For each column, each record's value, or -1. */
  readonly values: readonly Int32Array[];
  /** Each record's value of `group`, or -1; 0 for all where there is none. */
  readonly groups: Int32Array;
}

/** Pairs of records. In one list, `lefts` and `rights` are both of that list, and no pair comes twice. */
export interface Pairs {
  readonly size: number;
  readonly lefts: Int32Array;
  readonly rights: Int32Array;
}

const hashAt = ({ ofRow, dictionary }: ColumnValues, row: number): number =>
  ofRow[row] < 0 ? 0 : dictionary.hashes[ofRow[row]];

/** Orders values by their content, of which `hashes` leaves out where words start. */
function compareAt({ ofRow, dictionary }: ColumnValues, firstRow: number, secondRow: number): number {
  const [first, second] = [ofRow[firstRow], ofRow[secondRow]];
  if (first === second || first < 0 || second < 0) return first - second;
  const { bounds, characters, startsWord } = dictionary;
  let order = bounds[first + 1] - bounds[first] - (bounds[second + 1] - bounds[second]);
  for (let at = bounds[first], other = bounds[second]; order === 0; at++, other++) {
    order = characters[at] - characters[other] || startsWord[at] - startsWord[other];
  }
  return order;
}

export async function recordsOf({ columns, group, leftRows, apart }: Lists, pace: Pace): Promise<Records> {
  const all = group ? [...columns, group] : columns;
  const count = columns[0].rows;
  const sorted = new Float64Array(count);
  await pace.each(count, 0.01, (row) => {
    let hash = 0;
    for (const column of all) hash = mix(hash, hashAt(column, row));
    sorted[row] = (hash >>> 3) * ROW_RANGE + row;
  });
  sorted.subarray(0, leftRows).sort();
  sorted.subarray(leftRows ?? count).sort();

  function compare(first: number, second: number): number {
    let order = 0;
    for (let at = 0; order === 0 && at < all.length; at++) order = compareAt(all[at], first, second);
    return order;
  }
  const isApart = (row: number): number => Number(apart?.has(row) ?? false);
  const [rows, ofRow, starts] = [new Int32Array(count), new Int32Array(count), new Int32Array(count + 1)];
  let [size, runStart] = [0, 0];
  await pace.each(count, 0.01, (at) => {
    rows[at] = sorted[at] % ROW_RANGE;
    if (at + 1 !== leftRows && Math.floor(sorted[at] / ROW_RANGE) === Math.floor(sorted[at + 1] / ROW_RANGE)) return;
    if (at > runStart) {
      rows
        .subarray(runStart, at + 1)
        .sort((first, second) => compare(first, second) || isApart(first) - isApart(second) || first - second);
    }
    for (let place = runStart; place <= at; place++) {
      const row = rows[place];
      if (place === runStart || isApart(row) || compare(rows[place - 1], row) !== 0) starts[size++] = place;
      ofRow[row] = size - 1;
    }
    runStart = at + 1;
  });
  starts[size] = count;
  const firsts = starts.subarray(0, size + 1);
  const valuesIn = (column: ColumnValues): Int32Array =>
    firsts.subarray(0, size).map((place) => column.ofRow[rows[place]]);
  const leftEnd = leftRows === undefined ? size : firsts.indexOf(leftRows);
  return {
    size,
    isOneList: leftRows === undefined,
    leftEnd,
    rightStart: leftRows === undefined ? 0 : leftEnd,
    firsts,
    rows,
    ofRow,
    values: columns.map(valuesIn),
    groups: group ? valuesIn(group) : new Int32Array(size),
  };
}

export const rowsOf = ({ rows, firsts }: Records, record: number): Int32Array =>
  rows.subarray(firsts[record], firsts[record + 1]);

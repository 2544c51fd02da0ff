import { estimatedBytes } from '../../../sdk/engine.js';
import {
  type BadRows,
  type Batch,
  concatRows,
  fileOf,
  GroupOrigins,
  labelledColumn,
  type Schema,
  type StoredColumn,
  storedColumns,
  takeRows,
  takeValues,
  UNREAD,
  type Value,
  withColumns,
} from '../../../sdk/index.js';
import { type GroupStates, groupStatesOf } from '../../../sdk/language.js';
import { KeyTable, markText } from '../../../sdk/values.js';
import { BatchJoiner } from '../grouping/batch-joiner.js';
import { keysOf, rowsOfNewKeys } from '../grouping/batch-keys.js';
import { type Grouping, PLACE } from './grouping.js';

export interface FinishedGroups {
  /** The key, then the result of each call. */
  readonly batch: Batch;
  /** That of each group's first row, if the rows had any. */
  readonly places: StoredColumn;
  readonly bad: BadRows;
}

const resultFields = (calls: Grouping['calls']): Schema =>
  calls.map(({ text, fold }) => ({ name: text, type: fold.type }));

/** The one group of all rows, where there are none. */
export function groupOfNoRows({ calls, node }: Grouping): FinishedGroups {
  const bad: BadRows = new Map();
  const columns = calls.map(({ text, fold }) => labelledColumn(text, 1, () => fold.finish(fold.start()), bad));
  const origins = { file: node, lines: [1], trails: markText([node, 'group', 0]) };
  const batch = { schema: resultFields(calls), length: 1, columns, origins };
  return { batch, places: UNREAD, bad };
}

/** For its origins. */
const BYTES_PER_GROUP = 40;

/** Groups that are being folded in memory, numbered from 0 in the order in which they first appear. */
export class OpenGroups {
  private readonly table = new KeyTable();
  /** The key and the place of each group's first row. */
  private readonly heads = new BatchJoiner();
  private readonly origins: GroupOrigins;
  private readonly states: readonly GroupStates[];
  /** The indexes of the columns whose values a state may keep. */
  private readonly keptColumns: readonly number[];
  private keptBytes = 0;
  /** About what one group takes, beside its values. */
  readonly bytesPerGroup: number;

  constructor(private readonly grouping: Grouping) {
    const { node, calls, firstState } = grouping;
    this.origins = new GroupOrigins(node);
    this.states = calls.map(({ definition, fold }) => groupStatesOf(definition, fold));
    this.keptColumns = calls.flatMap(({ fold, args }, at) => (fold.compactStates ? [] : [...args, firstState + at]));
    this.bytesPerGroup = this.states.reduce((sum, states) => sum + states.bytesPerGroup, BYTES_PER_GROUP);
  }

  get size(): number {
    return this.table.size;
  }

  get bytes(): number {
    return (
      this.table.bytes + this.heads.bytes + this.keptBytes + this.origins.trailBytes + this.size * this.bytesPerGroup
    );
  }

  /** Folds each row into its group, which it opens if need be. */
  add(batch: Batch): void {
    const known = this.size;
    const groups = this.table.add(keysOf(batch, this.grouping.keyIndexes));
    if (this.size > known) this.open(batch, rowsOfNewKeys(groups, known));
    this.fold(batch, groups);
  }

  /** Folds the rows of the groups that are open, and gives the others. */
  addKnown(batch: Batch): Batch {
    const groups = this.table.find(keysOf(batch, this.grouping.keyIndexes));
    this.fold(batch, groups);
    const others: number[] = [];
    for (let row = 0; row < groups.length; row++) if (groups[row] < 0) others.push(row);
    return others.length === batch.length ? batch : takeRows(batch, others);
  }

  /** One row for each group, with its states in place of arguments. It ends the groups. */
  summedUp(): Batch {
    const { by, schema, firstState } = this.grouping;
    this.heads.flush();
    const heads = concatRows(this.heads.pieces);
    const columns = [
      ...storedColumns(heads).slice(0, by.length),
      ...schema.slice(by.length, firstState).map(() => UNREAD),
      ...this.states.map((states) => Array.from({ length: heads.length }, (_, group) => states.get(group) as Value)),
      UNREAD,
    ];
    return { ...withColumns(heads, schema, columns), origins: this.origins.take(heads.length) };
  }

  /** It ends the groups. */
  *finished(): Generator<FinishedGroups> {
    const { by, calls } = this.grouping;
    const schema = [...by, ...resultFields(calls)];
    this.heads.flush();
    let first = 0;
    for (const heads of this.heads.pieces.splice(0)) {
      const bad: BadRows = new Map();
      const results = calls.map(({ text, fold }, index) => {
        const states = this.states[index];
        return labelledColumn(text, heads.length, (row) => fold.finish(states.get(first + row)), bad);
      });
      const stored = storedColumns(heads);
      const origins = this.origins.take(heads.length);
      first += heads.length;
      const batch = { ...withColumns(heads, schema, [...stored.slice(0, -1), ...results]), origins };
      yield { batch, places: stored[by.length], bad };
    }
  }

  private open(batch: Batch, rows: readonly number[]): void {
    const stored = storedColumns(batch);
    const taken = (index: number): StoredColumn =>
      stored[index].length > 0 ? takeValues(stored[index], rows) : UNREAD;
    const firsts = takeRows(withColumns(batch, [], []), rows);
    const heads = [...this.grouping.keyIndexes, stored.length - 1].map(taken);
    this.heads.add(withColumns(firsts, [...this.grouping.by, PLACE], heads));
    this.keptBytes += estimatedBytes(withColumns(firsts, [], this.keptColumns.map(taken)));
    for (const row of rows) this.origins.open(fileOf(batch, row), batch.origins.lines[row]);
    for (const states of this.states) states.grow(this.size);
  }

  private fold(batch: Batch, groups: Int32Array): void {
    const stored = storedColumns(batch);
    this.origins.add(batch.origins, groups);
    this.grouping.calls.forEach(({ fold, args }, index) => {
      const states = this.states[index];
      const later = stored[this.grouping.firstState + index] as readonly unknown[];
      if (later.length === 0)
        return states.add(
          groups,
          args.map((at) => stored[at]),
        );
      groups.forEach((group, row) => {
        if (group >= 0) states.set(group, fold.merge?.(states.get(group), later[row]));
      });
    });
  }
}

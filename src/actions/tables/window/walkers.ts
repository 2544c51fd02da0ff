import { BadValue, type DataType, keyOf, type Value } from '../../../sdk/index.js';
import { type AggregateFunction, detached, type Fold } from '../../../sdk/language.js';
import { formatCount } from '../../../sdk/values.js';

/** Gives one result to the next `rows` rows that have none yet. */
export type Give = (value: Value, rows: number) => void;

/**
 * Computes one column while the rows go by, group after group and each in its order. It may give a row's result later
 * than it sees the row, but gives all of a group's by the end of that, so no group needs to be in memory.
 */
export interface Walker {
  /** Gets the row's arguments. */
  step(value: Value, second: Value): void;
  /** After the last of the rows that are equal in the order. */
  endTies?(): void;
  endGroup(): void;
}

export type StartWalker = (give: Give) => Walker;

/** Which rows an aggregate sees: those up to the row, those and its ties, or the whole group. */
export type Frame = 'running' | 'ties' | 'group';

/** Gives rows what `result` says of them, at the moment that the frame names. */
function atEndOf(frame: Frame, give: Give, state: { add: Walker['step']; result(): Value; reset(): void }): Walker {
  let waiting = 0;
  function flush(): void {
    if (waiting > 0) give(state.result(), waiting);
    waiting = 0;
  }
  return {
    step(value, second) {
      state.add(value, second);
      waiting++;
      if (frame === 'running') flush();
    },
    endTies: frame === 'ties' ? flush : undefined,
    endGroup() {
      flush();
      state.reset();
    },
  };
}

/** `count(*)` */
export const countingRows =
  (frame: Frame): StartWalker =>
  (give) => {
    let count = 0;
    return atEndOf(frame, give, { add: () => void count++, result: () => count, reset: () => void (count = 0) });
  };

export const ranking =
  (isDense: boolean): StartWalker =>
  (give) => {
    let [rank, rows] = [1, 0];
    return {
      step: () => (rows++, give(rank, 1)),
      endTies: () => void (rank = isDense ? rank + 1 : rows + 1),
      endGroup: () => void ([rank, rows] = [1, 0]),
    };
  };

export const lagging =
  (offset: number): StartWalker =>
  (give) => {
    const recent: Value[] = [];
    let rows = 0;
    return {
      step(value) {
        recent[rows % (offset + 1)] = value;
        give(rows < offset ? null : recent[(rows - offset) % (offset + 1)], 1);
        rows++;
      },
      endGroup: () => void (rows = 0),
    };
  };

export const leading =
  (offset: number): StartWalker =>
  (give) => {
    let rows = 0;
    return {
      step: (value) => void (++rows > offset && give(value, 1)),
      endGroup() {
        if (offset > 0) give(null, Math.min(rows, offset));
        rows = 0;
      },
    };
  };

export interface WindowAggregate {
  readonly definition: AggregateFunction;
  readonly fold: Fold;
  /** The type of the argument, if each of its values counts once. */
  readonly distinct?: DataType;
}

/** A result that is made anew of all the values so far takes time by the square of their number. */
export const MOST_ROWS_REFOLDED = 5000;

function foldingOf({ definition, fold, distinct }: WindowAggregate): Parameters<typeof atEndOf>[2] {
  const toKey = distinct && keyOf(distinct);
  const seen = new Set<unknown>();
  let state = fold.start();
  return {
    add(value, second) {
      if (value === null && !definition.takesNull) return;
      if (toKey && seen.size === seen.add(toKey(detached(value))).size) return;
      state = fold.add(state, value, second);
    },
    result() {
      const result = fold.finish(state);
      // A collection goes on growing.
      return definition.holdsValues && Array.isArray(result) ? [...(result as Value[])] : result;
    },
    reset() {
      state = fold.start();
      if (toKey) seen.clear();
    },
  };
}

export const folding =
  (aggregate: WindowAggregate, frame: Frame): StartWalker =>
  (give) => {
    const state = foldingOf(aggregate);
    if (frame === 'group' || !aggregate.definition.holdsValues) return atEndOf(frame, give, state);
    let rows = 0;
    return atEndOf(frame, give, {
      ...state,
      add(value, second) {
        if (++rows <= MOST_ROWS_REFOLDED) return state.add(value, second);
        const most = formatCount(MOST_ROWS_REFOLDED);
        throw new BadValue(`it runs over at most ${most} rows; set "preceding", or set "frame" to "group"`);
      },
      reset: () => ((rows = 0), state.reset()),
    });
  };

/** Over each row and the `preceding` ones. Folding them anew keeps a sum of doubles free of old rounding errors. */
export const moving =
  (aggregate: WindowAggregate, preceding: number): StartWalker =>
  (give) => {
    const state = foldingOf(aggregate);
    const [values, seconds]: Value[][] = [[], []];
    const size = preceding + 1;
    let rows = 0;
    return {
      step(value, second) {
        values[rows % size] = value;
        seconds[rows++ % size] = second;
        for (let row = Math.max(0, rows - size); row < rows; row++) state.add(values[row % size], seconds[row % size]);
        give(state.result(), 1);
        state.reset();
      },
      endGroup: () => void (rows = 0),
    };
  };

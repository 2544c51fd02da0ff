import { comparatorOf } from '../../data/compare.js';
import { divideRounded, exactOf, MAX_PRECISION, powerOfTen, toDecimal } from '../../data/decimal.js';
import { limits } from '../../data/limits.js';
import {
  arrayOf,
  BadValue,
  BOOLEAN,
  type DataType,
  decimalOf,
  DOUBLE,
  fitsInt,
  INT,
  type Int,
  STRING,
  toInt,
  type Value,
} from '../../plugin/index.js';

/** Goes through a group's values in the order of the input, so the result is the same on every run. */
export interface Fold<State = unknown> {
  readonly type: DataType;
  start(): State;
  /** `value` is NULL only for a function that `takesNull`. */
  add(state: State, value: Value, second: Value): State;
  /** Throws BadValue. */
  finish(state: State): Value;
}

export interface AggregateFunction {
  /** What each argument is converted to. `number` leaves numbers as they are and reads anything else as a DOUBLE. */
  readonly parameters: readonly (DataType | 'any' | 'number')[];
  readonly lastIsOptional?: boolean;
  readonly takesNull?: boolean;
  /** Its state grows with the group. */
  readonly holdsValues?: boolean;
  readonly isDistinct?: boolean;
  fold(...types: DataType[]): Fold;
}

const fold = <State>(definition: Fold<State>): Fold => definition as Fold;

/** A copy. A piece of text keeps alive the whole block of the file that it was cut from. */
export function detached(value: Value): Value {
  if (typeof value === 'string') return ` ${value}`.slice(1);
  return typeof value === 'object' && value !== null ? structuredClone(value) : value;
}

const counting = (counts: (value: Value) => boolean): Fold =>
  fold({ type: INT, start: () => 0, add: (count, value) => count + Number(counts(value)), finish: (count) => count });

function addIntegers(left: Int, right: Int): Int {
  if (typeof left === 'number' && typeof right === 'number' && Number.isSafeInteger(left + right)) return left + right;
  return BigInt(left) + BigInt(right);
}

/** Adds INT and DECIMAL values exactly, the latter as units of their scale. */
function totalling(of: DataType, type: DataType, finish: (total: Int, count: number) => Value): Fold {
  const add: (total: Int, value: never) => Int =
    of.kind === 'DOUBLE'
      ? (total, value: number) => (total as number) + value
      : of.kind === 'DECIMAL'
        ? (total, value: string) => BigInt(total) + exactOf(value).units
        : addIntegers;
  return fold({
    type,
    start: () => ({ total: 0 as Int, count: 0 }),
    add(state, value) {
      state.total = add(state.total, value as never);
      state.count++;
      return state;
    },
    finish: ({ total, count }) => (count === 0 ? null : finish(total, count)),
  });
}

function sum(of: DataType): Fold {
  if (of.kind === 'DOUBLE') return totalling(of, DOUBLE, (total) => total);
  if (of.kind === 'DECIMAL') {
    const type = decimalOf(Math.min(MAX_PRECISION, of.precision + 10), of.scale);
    return totalling(of, type, (total) => toDecimal({ units: BigInt(total), scale: of.scale }, type));
  }
  return totalling(of, INT, (total) => {
    if (!fitsInt(BigInt(total))) throw new BadValue(`the sum ${total} overflows INT`);
    return toInt(BigInt(total));
  });
}

function average(of: DataType): Fold {
  if (of.kind !== 'DECIMAL') return totalling(of, DOUBLE, (total, count) => Number(total) / count);
  const more = Math.min(4, MAX_PRECISION - of.precision);
  const type = decimalOf(of.precision + more, of.scale + more);
  return totalling(of, type, (total, count) => {
    const units = divideRounded(BigInt(total) * powerOfTen(more), BigInt(count), 'half-up');
    return toDecimal({ units, scale: type.scale }, type);
  });
}

/** The value of the first row with the least or the greatest rank, which is the second argument or else the value. */
const extreme = (sign: 1 | -1, parameters: 1 | 2): AggregateFunction => ({
  parameters: parameters === 1 ? ['any'] : ['any', 'any'],
  takesNull: true,
  fold(type, rankType = type) {
    const compare = comparatorOf(rankType);
    return fold<{ value: Value; rank: Value } | undefined>({
      type,
      start: () => undefined,
      add(best, value, second) {
        const rank = parameters === 1 ? value : second;
        const wins = rank !== null && (!best || sign * compare(rank, best.rank) > 0);
        return wins ? { value: detached(value), rank: detached(rank) } : best;
      },
      finish: (best) => best?.value ?? null,
    });
  },
});

const picking = (which: 'first' | 'last'): AggregateFunction => ({
  parameters: ['any', BOOLEAN],
  lastIsOptional: true,
  takesNull: true,
  fold: (type) =>
    fold<Value | undefined>({
      type,
      start: () => undefined,
      add: (kept, value, skipsNull) =>
        (value === null && skipsNull) || (which === 'first' && kept !== undefined) ? kept : detached(value),
      finish: (kept) => kept ?? null,
    }),
});

/** Welford's method, which stays accurate where the values are large and close together. */
const spread = (lostDegrees: 0 | 1, finish: (variance: number) => number): AggregateFunction => ({
  parameters: [DOUBLE],
  fold: () =>
    fold({
      type: DOUBLE,
      start: () => ({ count: 0, mean: 0, squares: 0 }),
      add(state, value) {
        const distance = (value as number) - state.mean;
        state.mean += distance / ++state.count;
        state.squares += distance * ((value as number) - state.mean);
        return state;
      },
      finish: ({ count, squares }) => (count > lostDegrees ? finish(squares / (count - lostDegrees)) : null),
    }),
});

const logical = (combine: (left: boolean, right: boolean) => boolean): AggregateFunction => ({
  parameters: [BOOLEAN],
  fold: () =>
    fold<boolean | null>({
      type: BOOLEAN,
      start: () => null,
      add: (state, value) => combine(state ?? (value as boolean), value as boolean),
      finish: (state) => state,
    }),
});

const collecting = (type: DataType, finish: (values: Value[], second: Value) => Value): Fold =>
  fold({
    type,
    start: () => ({ values: [] as Value[], second: null as Value }),
    add(state, value, second) {
      if (state.values.length <= limits.generatedElements) state.values.push(detached(value));
      state.second = second;
      return state;
    },
    finish({ values, second }) {
      if (values.length <= limits.generatedElements) return finish(values, second);
      throw new BadValue(`the group has more values than the limit of ${limits.generatedElements} for a collection`);
    },
  });

function joinTexts(texts: Value[], separator: Value): Value {
  const length = (texts as string[]).reduce((total, text) => total + text.length + String(separator ?? '').length, 0);
  if (length <= limits.generatedCharacters) return texts.length > 0 ? texts.join(String(separator ?? '')) : null;
  throw new BadValue(`the text would be longer than the limit of ${limits.generatedCharacters} characters`);
}

/** Interpolates between the two nearest values. A typed array lies outside the heap, which a large group would fill. */
const percentile = (fixed?: number): AggregateFunction => ({
  parameters: fixed === undefined ? [DOUBLE, DOUBLE] : [DOUBLE],
  holdsValues: true,
  fold: () =>
    fold({
      type: DOUBLE,
      start: () => ({ values: new Float64Array(8), count: 0, share: 0 }),
      add(state, value, share) {
        if (state.count === state.values.length) {
          const grown = new Float64Array(state.count * 2);
          grown.set(state.values);
          state.values = grown;
        }
        state.values[state.count++] = value as number;
        state.share = fixed ?? (share as number | null) ?? NaN;
        return state;
      },
      finish({ values, count, share }) {
        if (count === 0) return null;
        if (!(share >= 0 && share <= 1)) throw new BadValue(`a percentile is between 0 and 1, and ${share} is not`);
        const sorted = values.subarray(0, count).sort();
        const position = (count - 1) * share;
        const [below, above] = [Math.floor(position), Math.ceil(position)];
        if (sorted[below] === sorted[above]) return sorted[below];
        return (above - position) * sorted[below] + (position - below) * sorted[above];
      },
    }),
});

const collectList: AggregateFunction = {
  parameters: ['any'],
  holdsValues: true,
  fold: (type) => collecting(arrayOf(type), (values) => values),
};

const byNames: Record<string, AggregateFunction> = {
  count: { parameters: ['any'], fold: () => counting(() => true) },
  count_if: { parameters: [BOOLEAN], fold: () => counting((value) => value === true) },
  sum: { parameters: ['number'], fold: sum },
  'avg mean': { parameters: ['number'], fold: average },
  min: extreme(-1, 1),
  max: extreme(1, 1),
  min_by: extreme(-1, 2),
  max_by: extreme(1, 2),
  'first first_value any_value': picking('first'),
  'last last_value': picking('last'),
  'stddev stddev_samp': spread(1, Math.sqrt),
  stddev_pop: spread(0, Math.sqrt),
  'variance var_samp': spread(1, (variance) => variance),
  var_pop: spread(0, (variance) => variance),
  'bool_and every': logical((left, right) => left && right),
  bool_or: logical((left, right) => left || right),
  median: percentile(0.5),
  percentile: percentile(),
  'collect_list array_agg': collectList,
  collect_set: { ...collectList, isDistinct: true },
  'string_agg listagg': {
    parameters: [STRING, STRING],
    lastIsOptional: true,
    holdsValues: true,
    fold: () => collecting(STRING, joinTexts),
  },
};

export const aggregateFunctions: ReadonlyMap<string, AggregateFunction> = new Map(
  Object.entries(byNames).flatMap(([names, definition]) => names.split(' ').map((name) => [name, definition] as const)),
);

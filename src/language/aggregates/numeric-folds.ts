import { BadValue } from '../../core/diagnostics/problems.js';
import {
  checkWholeDigits,
  divideRounded,
  exactOf,
  MAX_PRECISION,
  powerOfTen,
  toDecimal,
} from '../../core/values/decimal.js';
import { type DataType, decimalOf, measuredLike, DOUBLE, INT, JSON_TYPE } from '../../core/values/types.js';
import { fitsInt, type Int, toInt, type Value } from '../../core/values/values.js';
import { type Fold, fold } from './define-aggregate.js';
import { type Total, Totals } from './group-states.js';

/** A running total may pass 64 bits, as long as the last one is back within them. */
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
  const merge = (state: Total, later: Total): Total => ({
    total: addIntegers(state.total, later.total),
    count: state.count + later.count,
  });
  return fold<Total>({
    type,
    start: () => ({ total: 0, count: 0 }),
    add(state, value) {
      state.total = add(state.total, value as never);
      state.count++;
      return state;
    },
    finish: ({ total, count }) => (count === 0 ? null : finish(total, count)),
    merge: of.kind === 'DOUBLE' ? undefined : merge,
    compactStates: of.kind === 'DECIMAL' ? undefined : () => new Totals(of.kind !== 'DOUBLE'),
  });
}

/** The integers of JSON documents add up to an integer, with all its digits. One fraction makes the sum a double. */
const jsonSum = fold({
  type: JSON_TYPE,
  start: () => ({ integers: null as bigint | null, doubles: null as number | null }),
  add(state, value) {
    if (typeof value === 'bigint') state.integers = (state.integers ?? 0n) + value;
    else state.doubles = (state.doubles ?? 0) + (value as number);
    return state;
  },
  finish: ({ integers, doubles }) =>
    integers === null || doubles === null
      ? (integers ?? doubles)
      : checkWholeDigits(String(integers), Number(integers)) + doubles,
});

export function sum(of: DataType): Fold {
  if (of.kind === 'JSON') return jsonSum;
  if (of.kind === 'DOUBLE') return totalling(of, DOUBLE, (total) => total);
  if (of.kind === 'DECIMAL') {
    const type = measuredLike(decimalOf(Math.min(MAX_PRECISION, of.precision + 10), of.scale), of);
    return totalling(of, type, (total) => toDecimal({ units: BigInt(total), scale: of.scale }, type));
  }
  return totalling(of, INT, (total) => {
    if (typeof total === 'number') return total;
    if (!fitsInt(total)) throw new BadValue(`the sum ${total} overflows INT`);
    return toInt(total);
  });
}

export function average(of: DataType): Fold {
  if (of.kind !== 'DECIMAL') return totalling(of, DOUBLE, (total, count) => Number(total) / count);
  const more = Math.min(4, MAX_PRECISION - of.precision);
  const type = measuredLike(decimalOf(of.precision + more, of.scale + more), of);
  return totalling(of, type, (total, count) => {
    const units = divideRounded(BigInt(total) * powerOfTen(more), BigInt(count), 'half-up');
    return toDecimal({ units, scale: type.scale }, type);
  });
}

/** Welford's method, which stays accurate where the values are large and close together. */
export const spread = (lostDegrees: 0 | 1, finish = (variance: number) => variance): Fold =>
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
  });

/** Interpolates between the two nearest values. A typed array lies outside the heap, which a large group would fill. */
export const percentile = (fixed?: number): Fold =>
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
  });

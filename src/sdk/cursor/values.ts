// The values of an `incremental` column. They travel as text, so that no digit is lost.
import { BadValue, Mistake } from '../../core/diagnostics/problems.js';
import { formatTimestamp, MICROS_PER_SECOND } from '../../core/time/calendar.js';
import { compareExact, exactOf, formatExact, parseExact, unitsAt } from '../../core/values/decimal.js';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import { TIMESTAMP } from '../../core/values/types.js';

export type CursorKind = 'number' | 'time' | 'text';

/** A number for a column of numbers, and a span such as `10 minutes` for one of times. */
export type Overlap = number | string;

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

export const SPAN = /^(\d{1,6}) ?(s|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)$/;

/** Digits past the microsecond are cut, which keeps the order. Undefined for anything but an ISO date or timestamp. */
export function instantOf(text: string): bigint | undefined {
  if (!/^\d{4}-\d\d-\d\d(?:$|[T ]\d)/.test(text)) return undefined;
  try {
    return scalarParserOf(TIMESTAMP)(text.replace(/(?<=\.\d{6})\d+/, '')) as bigint;
  } catch (error) {
    if (error instanceof BadValue) return undefined;
    throw error;
  }
}

export const isOfKind = (text: string, kind: CursorKind): boolean =>
  kind === 'text' || (kind === 'time' ? instantOf(text) : parseExact(text)) !== undefined;

/** Texts are compared by their characters, which is not for those of a database: its collation decides. */
export function compareAs(kind: CursorKind, left: string, right: string): number {
  if (kind === 'number') return compareExact(exactOf(left), exactOf(right));
  const [one, other] = kind === 'time' ? [instantOf(left) as bigint, instantOf(right) as bigint] : [left, right];
  return Number(one > other) - Number(one < other);
}

export function checkOverlap(overlap: Overlap | undefined, kind: CursorKind, column: string): void {
  if (!overlap || kind === (typeof overlap === 'number' ? 'number' : 'time')) return;
  const hint = {
    number: 'give a number, such as 1000',
    time: 'give a span with its unit, such as "10 minutes"',
    text: 'remove "overlap", or name a column of numbers or times',
  }[kind];
  throw new Mistake('bad-parameter', `this does not fit the ${kind}s of "${column}"`, { param: ['overlap'], hint });
}

/** An instant in UTC, spelt as `model` is as far as that can be told. */
function spellLike(model: string, instant: bigint): string {
  const text = formatTimestamp(instant);
  if (model.length === 10) return text.slice(0, 10);
  const zone = /(?:Z|[+-]\d\d(?::?\d\d)?)$/i.test(model.slice(10)) ? 'Z' : '';
  return text.replace(' ', model[10]) + zone;
}

/** The value that lies `overlap` before this one. */
export function backBy(text: string, overlap: Overlap | undefined): string {
  if (!overlap) return text;
  if (typeof overlap === 'number') {
    const [value, step] = [exactOf(text), exactOf(overlap)];
    const scale = Math.max(value.scale, step.scale, 0);
    return formatExact({ units: unitsAt(value, scale) - unitsAt(step, scale), scale });
  }
  const [, count, unit] = SPAN.exec(overlap) as RegExpExecArray;
  const micros = BigInt(Number(count) * SECONDS[unit[0] as keyof typeof SECONDS]) * MICROS_PER_SECOND;
  const [earliest, instant] = [instantOf('0001-01-01') as bigint, (instantOf(text) as bigint) - micros];
  return spellLike(text, instant < earliest ? earliest : instant);
}

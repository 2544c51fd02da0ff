import { type Comparator, comparatorOf, keyOf } from '../../core/values/compare.js';
import { type DataType, type Field, formatType, isNumeric } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { shownText } from '../../objects/store/shown-text.js';
import { cellOf } from '../cells.js';
import type { ColumnProfile, Profile, RequestOf } from '../protocol.js';
import { manyRows } from './many-rows.js';
import type { TaskContext } from './task.js';

const STEPS = 12;
const COMMONEST = 5;
const LABEL_CHARACTERS = 100;
const NUMERAL = /^-?(0|[1-9]\d*)(\.\d+)?$/;

type Mask = TaskContext['mask'];
type Bars = ColumnProfile['bars'];

interface Tally {
  readonly value: Value;
  rows: number;
}

/** Where a value lies on a line, for the types that have one. A text column of numerals is laid out as numbers. */
function positionsOf(type: DataType, tallies: readonly Tally[]): ((value: Value) => number) | undefined {
  if (type.kind === 'DATE') return (value) => Date.parse(value as string);
  const isNumerals = type.kind === 'STRING' && tallies.every(({ value }) => NUMERAL.test(value as string));
  return isNumeric(type) || type.kind === 'TIMESTAMP' || isNumerals ? Number : undefined;
}

function orderOf(type: DataType, positionOf?: (value: Value) => number): Comparator {
  if (type.kind !== 'STRING') return comparatorOf(type);
  if (positionOf) return (left, right) => positionOf(left) - positionOf(right);
  const collator = new Intl.Collator('und');
  return (left, right) => collator.compare(left as string, right as string);
}

/** `tallies` are in order. Each bar is named by the least and the greatest value in it. */
function steps(tallies: readonly Tally[], positionOf: (value: Value) => number, text: (value: Value) => string): Bars {
  const finite = tallies.filter(({ value }) => Number.isFinite(positionOf(value)));
  if (finite.length === 0) return [];
  const [least, greatest] = [finite[0], finite[finite.length - 1]].map(({ value }) => positionOf(value));
  const bins = Array.from({ length: least === greatest ? 1 : STEPS }, (): Tally[] => []);
  for (const tally of finite) {
    const share = (positionOf(tally.value) - least) / (greatest - least) || 0;
    bins[Math.min(bins.length - 1, Math.floor(share * bins.length))].push(tally);
  }
  return bins.map((bin) => ({
    label: [...new Set(bin.length > 0 ? [bin[0], bin[bin.length - 1]] : [])]
      .map(({ value }) => text(value))
      .join(' to '),
    rows: bin.reduce((sum, { rows }) => sum + rows, 0),
  }));
}

function profileOf({ name, type }: Field, values: readonly Value[], mask: Mask): ColumnProfile {
  const filled = values.filter((value) => value !== null && !(typeof value === 'string' && value.trim() === ''));
  const [byKey, toKey] = [new Map<unknown, Tally>(), keyOf(type)];
  for (const value of filled) {
    const tally = byKey.get(toKey(value)) ?? { value, rows: 0 };
    tally.rows++;
    byKey.set(toKey(value), tally);
  }
  const tallies = [...byKey.values()];
  const positionOf = positionsOf(type, tallies);
  const hasRange = tallies.length > 0 && (positionOf !== undefined || type.kind === 'STRING');
  const compare = hasRange ? orderOf(type, positionOf) : undefined;
  if (compare) tallies.sort((left, right) => compare(left.value, right.value));
  const text = (value: Value): string => mask(shownText(type, value) ?? '').slice(0, LABEL_CHARACTERS);
  const commonest = (): Bars =>
    tallies
      .toSorted((left, right) => right.rows - left.rows)
      .slice(0, COMMONEST)
      .map(({ value, rows }) => ({ label: text(value), rows }));
  return {
    name: mask(name),
    type: formatType(type),
    empty: values.length - filled.length,
    distinct: tallies.length,
    range: hasRange
      ? [cellOf(type, tallies[0].value, mask), cellOf(type, tallies[tallies.length - 1].value, mask)]
      : undefined,
    bars: positionOf ? steps(tallies, positionOf, text) : commonest(),
    isOrdered: positionOf !== undefined,
  };
}

export async function profile(context: TaskContext, { port }: RequestOf<'profile'>): Promise<Profile> {
  const { schema, batches, rows, cutBy } = await manyRows(context, port);
  const valuesOf = (index: number): Value[] => batches.flatMap(({ columns }) => columns[index]);
  return { rows, cutBy, columns: schema.map((field, index) => profileOf(field, valuesOf(index), context.mask)) };
}

import { formatCount } from '../../../sdk/values.js';
import type { HeldRows } from './inputs.js';
import type { Comparison } from './model/column-values.js';
import type { Model } from './model/model.js';
import { EQUAL_LEVEL, sumOf } from './model/tally.js';
import { logOdds } from './model/verdicts.js';

const NOUNS: Readonly<Record<Comparison, string>> = {
  text: 'text',
  integer: 'whole numbers',
  number: 'numbers',
  date: 'dates',
  point: 'places',
  exact: 'equal or not',
};
const ALIKE_LEVEL = 6;
const MUCH_OVERLAP = 0.5;

const bits = (weight: number): string => `${weight < 0 ? '' : '+'}${(weight / Math.LN2).toFixed(1)}`;

/** What was learnt, in lines for the run's summary. They name columns, and never a value. */
export function describeModel({ learnt, pairs, records }: Model, rows: HeldRows, threshold: number): string[] {
  if (pairs.size === 0) return ['no two rows have enough in common to be compared'];
  const { shares, overlaps } = learnt.weights;
  const columns = rows.columns.map(({ label }, column) => {
    const values = records.values[column];
    const sides = [values.subarray(0, records.leftEnd), values.subarray(records.rightStart)];
    if (sides.some((side) => side.every((value) => value < 0))) return `${label}: no values to compare`;
    const { same, different } = shares[column];
    const weightOf = (from: number, to: number): number =>
      Math.log(sumOf(same.slice(from, to)) / sumOf(different.slice(from, to)));
    const ifEqual = weightOf(EQUAL_LEVEL, EQUAL_LEVEL + 1);
    // A typo is rarer among strangers than an equal value, but the model never lets it weigh more.
    const ifAlike = Math.min(ifEqual, weightOf(ALIKE_LEVEL, EQUAL_LEVEL));
    const alike = rows.values[column].comparison === 'exact' ? '' : `, alike ${bits(ifAlike)}`;
    const repeated = rows.columns.filter(
      (_, other) => other < column && overlaps[column * shares.length + other] >= MUCH_OVERLAP,
    );
    return (
      `${label} (${NOUNS[rows.values[column].comparison]}): ` +
      `equal ${bits(ifEqual)}${alike}, unlike ${bits(weightOf(0, 2))} bits` +
      (repeated.length > 0 ? `; says much the same as ${repeated.map((other) => other.label).join(', ')}` : '')
    );
  });
  const needed = logOdds(Math.min(threshold, 0.9999)) - learnt.prior;
  return [`pairs compared: ${formatCount(pairs.size)}; a match needs about ${bits(needed)} bits`, ...columns];
}

import type { ColumnFacts } from './comparer.js';
import { DISTINCTIVE } from './lookalikes.js';
import { sumOf } from './tally.js';

// What is expected of a column before the data have spoken, as shares by level of similarity.

/** A name or a code is mostly the same in both rows. A title or a description is mostly put in other words. */
const SAME_IF_SHORT = [0.005, 0.005, 0.005, 0.015, 0.025, 0.04, 0.06, 0.1, 0.1, 0.08, 0.565];
const SAME_IF_LONG = [0.005, 0.01, 0.02, 0.04, 0.07, 0.11, 0.14, 0.16, 0.16, 0.135, 0.15];
const [SHORT_WORDS, LONG_WORDS] = [2, 8];
const DIFFERENT = [0.82, 0.11, 0.04, 0.015, 0.007, 0.003, 0.0015, 0.001, 0.0005, 0.0005, 0.0015];
/** The number of pairs that the expectation of different things counts as. */
const DIFFERENT_PAIRS = 30;

function blend(counts: readonly number[], expected: readonly number[], expectedPairs: number): number[] {
  const total = sumOf(counts) + expectedPairs;
  return counts.map((count, level) => (count + expected[level] * expectedPairs) / total);
}

export const sharesIfDifferent = (counts: readonly number[]): number[] => blend(counts, DIFFERENT, DIFFERENT_PAIRS);

/** How often the same thing is no more alike in this column than two strangers are. */
function unreliabilityOf({ sharesWords, chanceOfEqual, words }: ColumnFacts): number {
  if (!sharesWords || words > 2 * LONG_WORDS) return 0.3;
  return chanceOfEqual > DISTINCTIVE ? 0.12 : 0.035;
}

export function sharesIfSame(
  counts: readonly number[],
  facts: ColumnFacts,
  different: readonly number[],
  expectedPairs: number,
): number[] {
  const long = Math.max(0, Math.min(1, (facts.words - SHORT_WORDS) / (LONG_WORDS - SHORT_WORDS)));
  const unreliable = unreliabilityOf(facts);
  const expected = different.map((byChance, level) => {
    const usual = (1 - long) * SAME_IF_SHORT[level] + long * SAME_IF_LONG[level];
    return (1 - unreliable) * usual + unreliable * byChance;
  });
  return blend(counts, expected, expectedPairs);
}

import type { ColumnFacts } from './comparer.js';
import { DISTINCTIVE, PROSE_WORDS } from './lookalikes.js';
import { RANDOM_PAIRS } from './strangers.js';
import { EQUAL_LEVEL, sumOf } from './tally.js';

// What is expected of a column before the data have spoken, as shares by level of similarity.

/** A name or a code is mostly the same in both rows. A title or a description is mostly put in other words. */
const SAME_IF_SHORT = [0.005, 0.005, 0.005, 0.015, 0.025, 0.04, 0.06, 0.1, 0.1, 0.08, 0.565];
const SAME_IF_LONG = [0.005, 0.01, 0.02, 0.04, 0.07, 0.11, 0.14, 0.16, 0.16, 0.135, 0.15];
const [SHORT_WORDS, PHRASE_WORDS, LONG_WORDS] = [2, 4, 8];
const DIFFERENT = [0.82, 0.11, 0.04, 0.015, 0.007, 0.003, 0.0015, 0.001, 0.0005, 0.0005, 0.0015];
/** The number of pairs that the expectation of different things counts as. */
const DIFFERENT_PAIRS = 30;
/** From this level on, a level has at most this share of the strangers of the one below. */
const [THINNING_FROM, THINNING] = [7, 0.4];

function blend(counts: readonly number[], expected: readonly number[], expectedPairs: number): number[] {
  const total = sumOf(counts) + expectedPairs;
  return counts.map((count, level) => (count + expected[level] * expectedPairs) / total);
}

export function sharesIfDifferent(counts: readonly number[], facts: ColumnFacts, isOnlyColumn: boolean): number[] {
  const shares = blend(counts, DIFFERENT, DIFFERENT_PAIRS);
  // The sample is too small to show how rare a near miss is, but it is hardly rarer than an equal value.
  const least = 0.3 * Math.min(1 / RANDOM_PAIRS, facts.chanceOfEqual);
  // Strangers thin out towards the top. Where they seem not to, and the text is long or all there is, those are matches.
  const thinsOut = isOnlyColumn || facts.words >= PHRASE_WORDS;
  for (let level = 0; level < EQUAL_LEVEL; level++) {
    if (thinsOut && level >= THINNING_FROM) shares[level] = Math.min(shares[level], THINNING * shares[level - 1]);
    shares[level] = Math.max(shares[level], least);
  }
  return shares;
}

/** How often the same thing is no more alike in this column than two strangers are. */
function unreliabilityOf({ sharesWords, chanceOfEqual, words }: ColumnFacts): number {
  if (!sharesWords || words > PROSE_WORDS) return 0.3;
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

import { ALIKE, cellOf, CELLS, kindOf, spread, STEP, STEPS } from './cells.js';
import type { Comparisons } from './comparer.js';
import type { Leads } from './leads.js';
import type { NearTwins } from './near-twins.js';
import type { Pace } from './pace.js';
import type { Pairs, Records } from './records.js';
import { sumOf } from './tally.js';
import { chanceOf } from './verdicts.js';

/** Whatever the counts show, a cell is taken to have this many true pairs, and more by the root of all that are proven. */
const [FEWEST_TRUE, FOR_PROVEN] = [0.2, 0.25];
/** Two lists are worded alike if this share of their proven pairs is equal in the telling column. */
const WORDED_ALIKE = 0.5;

/** The candidate pairs, as one round of learning has weighed them. */
export interface Weighed {
  readonly records: Records;
  readonly pairs: Pairs;
  readonly comparisons: Comparisons;
  readonly columns: number;
  readonly hasSeveral: { readonly left: boolean; readonly right: boolean };
  /** The number of pairs that could be made. */
  readonly allPairs: number;
  readonly prior: number;
  readonly weights: Float32Array;
  readonly leads: Leads;
}

/** The most that the chance of a candidate pair can be. */
export type Ceilings = (pair: number) => number;

/** What the counts of each cell come to. */
interface Balance {
  /** The pairs that lists with nothing in common would have, and those found beyond them, both spread. */
  readonly byChance: Float64Array;
  readonly surplus: Float64Array;
  /** The true pairs in the cell itself, where they outnumber those by chance. */
  readonly proven: number[];
}

/** Goes from the best pairs down, since the records of true pairs are not free to pair by chance. */
function balanceOf(counts: Float64Array, rates: Float64Array, weighed: Weighed): Balance {
  const { records, hasSeveral, allPairs, prior } = weighed;
  const [found, byChance, surplus] = [spread(counts), new Float64Array(CELLS), new Float64Array(CELLS)];
  const proven = new Array<number>(CELLS).fill(0);
  let taken = 0;
  for (let step = STEPS - 1; step >= 0; step--) {
    const freeLefts = hasSeveral.left ? 1 : 1 - taken / records.leftEnd;
    const freeRights = hasSeveral.right ? 1 : 1 - taken / (records.size - records.leftEnd);
    for (let cell = step; cell < CELLS; cell += STEPS) {
      byChance[cell] = rates[cell] * allPairs * freeLefts * freeRights;
      // A pair does not vouch for itself, and the noise of counting proves nothing.
      surplus[cell] = Math.max(0, found[cell] - 1 - byChance[cell] - Math.sqrt(found[cell] + byChance[cell]));
      if (found[cell] <= byChance[cell]) continue;
      const likely = (counts[cell] / found[cell]) * chanceOf(prior + step * STEP);
      taken += likely * (found[cell] - byChance[cell]);
      if (surplus[cell] > byChance[cell]) proven[cell] = likely * surplus[cell];
    }
  }
  return { byChance, surplus, proven };
}

/**
 * Holds the pairs between two lists against those within each. The weights take the columns for independent, so they
 * overrate near twins. But those are as frequent within a list as between two, and only the surplus can be true pairs.
 */
export async function findCeilings(weighed: Weighed, { telling, rates }: NearTwins, pace: Pace): Promise<Ceilings> {
  const { pairs, comparisons, columns, hasSeveral, weights, leads } = weighed;
  const cellAt = (pair: number): number => cellOf(kindOf(comparisons, pair, telling, columns), weights[pair]);
  const counts = new Float64Array(CELLS);
  await pace.each(pairs.size, 0, (pair) => {
    if (!hasSeveral.left && !leads.standsOut(pairs.lefts[pair], weights[pair])) return;
    if (hasSeveral.right || leads.standsOut(pairs.rights[pair], weights[pair])) counts[cellAt(pair)]++;
  });
  const { byChance, surplus, proven } = balanceOf(counts, rates, weighed);
  const [all, equal] = [sumOf(proven), sumOf(proven.slice(0, ALIKE * STEPS))];
  // Two sources that put even the same thing in other words have fewer near twins between them than each has within.
  const byWording = Math.min(1, (equal + 1) / (WORDED_ALIKE * all + 1)) ** 2;
  const ceilings = surplus.map((count, cell) => {
    const truePairs = count + FEWEST_TRUE + FOR_PROVEN * Math.sqrt(all);
    return truePairs / (truePairs + byWording * byChance[cell]);
  });
  return (pair) => ceilings[cellAt(pair)];
}

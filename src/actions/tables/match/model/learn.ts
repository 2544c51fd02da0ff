import { mix } from './arrays.js';
import type { Pairs } from './candidates.js';
import type { Comparer, Comparisons } from './comparer.js';
import { sharesIfDifferent, sharesIfSame } from './expectations.js';
import { Lookalikes } from './lookalikes.js';
import type { Pace } from './pace.js';
import type { Records } from './records.js';
import { Overlaps } from './overlaps.js';
import { EQUAL_LEVEL, sumOf, Tally } from './tally.js';
import { type Shares, Weights } from './weights.js';

/** The number of pairs that the expectation of the same thing counts as. */
const SAME_PAIRS = 5;
/**
 * It counts as this much more for each record without a partner. The nearest of many strangers look somewhat
 * alike, and where few records have a partner these would teach the model that somewhat alike is enough.
 */
const SAME_PAIRS_FOR_EACH_SINGLE = Number(process.env.KAPPA ?? 0.12);

const RANDOM_PAIRS = 30_000;
const MOST_ROUNDS = 25;
/** Keeps a sum of odds within a double. */
const MOST_WEIGHT = 600;

export interface Evidence {
  readonly records: Records;
  readonly comparer: Comparer;
  readonly pairs: Pairs;
  readonly comparisons: Comparisons;
  /** Whether a record of that list may have several partners. */
  readonly hasSeveral: { readonly left: boolean; readonly right: boolean };
}

export interface Learnt {
  readonly weights: Weights;
  readonly lookalikes: Lookalikes;
  /** The log of the odds that two records are the same thing, before they are compared. */
  readonly prior: number;
}

/** A sample of the pairs that are not candidates, of which there are `others`. */
async function sampleOthers({ records, pairs }: Evidence, others: number, pace: Pace): Promise<Pairs> {
  const { size, leftEnd, rightStart, isOneList } = records;
  const keyOf = (left: number, right: number): number => Math.min(left, right) * size + Math.max(left, right);
  const sample = new Set<number>();
  const isSampled = new Uint8Array(size);
  for (let draw = 0; draw < Math.min(RANDOM_PAIRS, 4 * others); draw++) {
    const [left, right] = [(mix(draw, 1) >>> 0) % leftEnd, rightStart + ((mix(draw, 2) >>> 0) % (size - rightStart))];
    if (!isOneList || left !== right) sample.add(keyOf(left, right));
    isSampled[left] = isSampled[right] = 1;
  }
  await pace.each(pairs.size, 0, (pair) => {
    const [left, right] = [pairs.lefts[pair], pairs.rights[pair]];
    if (isSampled[left] & isSampled[right]) sample.delete(keyOf(left, right));
  });
  const lefts = Int32Array.from(sample, (key) => Math.floor(key / size));
  return { size: sample.size, lefts, rights: Int32Array.from(sample, (key) => key % size) };
}

/**
 * Fellegi and Sunter's model, fitted by expectation maximisation. What the same thing looks like is learnt only from
 * pairs that stand out from the other candidates of both their records.
 */
export async function learn(evidence: Evidence, pace: Pace): Promise<Learnt> {
  const { records, comparer, pairs, comparisons, hasSeveral } = evidence;
  const { size, leftEnd, rightStart, isOneList } = records;
  const { lefts, rights } = pairs;
  const allPairs = Math.max(1, isOneList ? (size * (size - 1)) / 2 : leftEnd * (size - rightStart));
  const mostPairs = isOneList ? size / 2 : Math.min(leftEnd, size - rightStart);
  const isOneToOne = !hasSeveral.left && !hasSeveral.right;
  const columns = comparer.facts.length;

  const sample = await sampleOthers(evidence, allPairs - pairs.size, pace);
  const sampled = await comparer.compareAll(sample, pace, 0.01);
  const scale = (allPairs - pairs.size) / Math.max(1, sample.size);
  const [all, sampledOverlaps] = [new Tally(columns), new Overlaps(columns)];
  await pace.each(sample.size, 0, (pair) => {
    all.add(sampled, pair, scale);
    sampledOverlaps.add(sampled, pair, 1);
  });
  await pace.each(pairs.size, 0.01, (pair) => all.add(comparisons, pair, 1));

  function modelOf(clear: Tally, likely: Tally, overlaps: Overlaps, matches: number, clearPairs: number): Learnt {
    const singles = Math.max(0, mostPairs - clearPairs);
    const shares = comparer.facts.map((facts, column): Shares => {
      const ofLikely = likely.of(column);
      const strangers = all.of(column).map((count, level) => Math.max(0, count - ofLikely[level]));
      // The sample is too small to show how rare a near miss is, but it is hardly rarer than an equal value.
      const least = Math.min(0.3 / RANDOM_PAIRS, 0.3 * facts.chanceOfEqual);
      const different = sharesIfDifferent(strangers).map((share, level) =>
        level === EQUAL_LEVEL ? share : Math.max(share, least),
      );
      const expectedPairs = SAME_PAIRS + SAME_PAIRS_FOR_EACH_SINGLE * singles;
      return { same: sharesIfSame(clear.of(column), facts, different, expectedPairs), different };
    });
    // Where nearly every record has its one partner, the best candidate needs less to speak for it.
    const unpaired = isOneToOne ? (singles + 1) / (mostPairs + 1) : 1;
    return {
      weights: new Weights(shares, overlaps.sharesWith(sampledOverlaps, scale)),
      lookalikes: new Lookalikes(shares, comparer.facts),
      prior: Math.log((matches + 0.5) / allPairs / unpaired),
    };
  }

  // The first guess: a candidate that is much alike on the whole is the same thing.
  const guessed = new Tally(columns);
  await pace.each(pairs.size, 0.01, (pair) => {
    let [sum, present] = [0, 0];
    for (let at = 2 * pair * columns; at < 2 * (pair + 1) * columns; at += 2) {
      if (comparisons[at] !== 255) [sum, present] = [sum + comparisons[at], present + 1];
    }
    if (sum > 60 * present) guessed.add(comparisons, pair, 0.9);
  });
  let matches = mostPairs / 4;
  let model = modelOf(new Tally(columns), guessed, new Overlaps(columns), matches, matches);
  const stride = Math.ceil(pairs.size / 200_000);
  const [odds, sums] = [new Float64Array(pairs.size), new Float64Array(size)];
  for (let round = 0, isSettled = false; round < MOST_ROUNDS; round++) {
    const { weights, lookalikes, prior } = model;
    sums.fill(0);
    await pace.each(pairs.size, 0.05 / MOST_ROUNDS, (pair) => {
      const one = (odds[pair] = Math.exp(Math.min(MOST_WEIGHT, prior + weights.ofPair(comparisons, pair))));
      sums[lefts[pair]] += one;
      sums[rights[pair]] += one;
      if (one > 0.01) lookalikes.add(comparisons, pair, one / (1 + one));
    });
    if (isSettled || round + 1 === MOST_ROUNDS) break;

    const [clear, likely, overlaps] = [new Tally(columns), new Tally(columns), new Overlaps(columns)];
    let [clearPairs, likelyPairs] = [0, 0];
    await pace.each(pairs.size, 0.05 / MOST_ROUNDS, (pair) => {
      const own = odds[pair];
      const most = own < 0.001 ? 0 : lookalikes.mostLikely(comparisons, pair);
      const [ofLeft, ofRight] = [Math.max(0, sums[lefts[pair]] - own), Math.max(0, sums[rights[pair]] - own)];
      if (pair % stride === 0) {
        const doubt = own > Math.max(ofLeft, ofRight) ? 1 : Math.min(most, own / (1 + own));
        overlaps.add(comparisons, pair, stride * (1 - 2 * doubt));
      }
      if (most === 0) return;
      const standsOut = Math.min(most, own / (1 + own + Math.max(ofLeft, ofRight)));
      const rivals = Math.max(hasSeveral.left ? 0 : ofLeft, hasSeveral.right ? 0 : ofRight);
      const chance = Math.min(most, own / (1 + own + rivals));
      clear.add(comparisons, pair, standsOut);
      likely.add(comparisons, pair, chance);
      clearPairs += standsOut;
      likelyPairs += chance;
    });
    isSettled = round >= 3 && Math.abs(likelyPairs - matches) < 0.002 * matches;
    matches = likelyPairs;
    model = modelOf(clear, isOneList ? clear : likely, overlaps, matches, clearPairs);
    if (process.env.DBG) console.log(round, clearPairs.toFixed(1), matches.toFixed(1), model.prior.toFixed(1));
  }
  return model;
}

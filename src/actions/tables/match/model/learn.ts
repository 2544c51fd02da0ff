import { type Ceilings, findCeilings } from './ceilings.js';
import { type Comparer, type Comparisons, MISSING } from './comparer.js';
import type { Control } from './controls.js';
import { Crowding } from './crowding.js';
import { sharesIfDifferent, sharesIfSame } from './expectations.js';
import { Leads } from './leads.js';
import { Lookalikes } from './lookalikes.js';
import { findNearTwins } from './near-twins.js';
import { Overlaps } from './overlaps.js';
import type { Pace } from './pace.js';
import type { Pairs, Records } from './records.js';
import { countAllPairs, sampleStrangers } from './strangers.js';
import { EQUAL_LEVEL, Tally } from './tally.js';
import { type Shares, Weights } from './weights.js';

/**
 * The expectation of the same thing counts as this many pairs, and as this much more for each record without a partner.
 * The nearest of many strangers look somewhat alike, and where few records have a partner, these would otherwise teach
 * the model that somewhat alike is enough.
 */
const [EXPECTED_PAIRS, FOR_EACH_SINGLE] = [10, 0.12];
/** Mean similarities, in hundredths: from the first a pair is guessed to match, and from the second it plainly does. */
const [ALIKE, MUCH_ALIKE] = [60, 80];
const [FEWEST_ROUNDS, MOST_ROUNDS] = [4, 25];
/** Small groups leave hardly any pairs for a sampled one to stand for, yet the sample still shows what chance looks like. */
const FEWEST_SAMPLED = 0.1;
const MOST_PAIRS_FOR_OVERLAPS = 200_000;
/** Keeps a sum of odds within a double. */
const MOST_WEIGHT = 600;
/** A short list does not show that every row has a partner, so this many more are taken to have none. */
export const ALWAYS_SINGLE = 10;

export interface Evidence {
  readonly records: Records;
  readonly comparer: Comparer;
  readonly pairs: Pairs;
  readonly comparisons: Comparisons;
  readonly controls: readonly Control[];
  /** Whether a record of that list may have several partners. */
  readonly hasSeveral: { readonly left: boolean; readonly right: boolean };
}

interface Fitted {
  readonly weights: Weights;
  readonly lookalikes: Lookalikes;
  /** The log of the odds that two records are the same thing, before they are compared. */
  readonly prior: number;
}

export interface Learnt extends Fitted {
  readonly crowding: Crowding;
  readonly ceilings: Ceilings;
}

/** What one round takes the candidates for. */
interface Counts {
  /** The pairs that stand out from the other candidates of both their records. */
  readonly clear: Tally;
  /** All the pairs that are the same thing. */
  readonly matches: Tally;
  /** The likely pairs that no rival outdoes by far, lookalikes included, and those of them that have no rivals. */
  readonly likely: Tally;
  readonly unrivalled: Tally;
  readonly overlaps: Overlaps;
}

function meanSimilarity(comparisons: Comparisons, pair: number, columns: number): number {
  let [sum, present] = [0, 0];
  for (let at = 2 * pair * columns; at < 2 * (pair + 1) * columns; at += 2) {
    if (comparisons[at] === MISSING) continue;
    sum += comparisons[at];
    present++;
  }
  return sum / Math.max(1, present);
}

/** Fellegi and Sunter's model, fitted by expectation maximisation. */
class Learner {
  readonly #columns: number;
  readonly #allPairs: number;
  /** The most pairs that there can be; where both sides may have several partners, the most that can stand out. */
  readonly #mostPairs: number;
  /** All pairs, candidates or not. */
  readonly #all: Tally;
  readonly #sampled: Overlaps;
  #scale = 0;
  #overlaps: Float32Array;
  /** For each candidate, what its columns weigh, and its odds. */
  readonly #weights: Float32Array;
  readonly #odds: Float64Array;
  /** For each record, the sum of its pairs' odds. */
  readonly #sums: Float64Array;

  constructor(
    private readonly evidence: Evidence,
    private readonly pace: Pace,
  ) {
    const { size, leftEnd, isOneList } = evidence.records;
    this.#columns = evidence.comparer.facts.length;
    this.#allPairs = countAllPairs(evidence.records);
    const { left, right } = evidence.hasSeveral;
    const ofTwoLists = left === right ? Math.min(leftEnd, size - leftEnd) : left ? size - leftEnd : leftEnd;
    this.#mostPairs = isOneList ? size / 2 : ofTwoLists;
    this.#all = new Tally(this.#columns);
    this.#sampled = new Overlaps(this.#columns);
    this.#overlaps = new Float32Array(this.#columns ** 2);
    this.#weights = new Float32Array(evidence.pairs.size);
    this.#odds = new Float64Array(evidence.pairs.size);
    this.#sums = new Float64Array(size);
  }

  async firstGuess(): Promise<Fitted> {
    const { records, comparer, pairs, comparisons } = this.evidence;
    const sample = await sampleStrangers(records, pairs, this.pace);
    const sampled = await comparer.compareAll(sample, this.pace, 0.01);
    this.#scale = Math.max(FEWEST_SAMPLED, (this.#allPairs - pairs.size) / Math.max(1, sample.size));
    await this.pace.each(sample.size, 0, (pair) => {
      this.#all.add(sampled, pair, this.#scale);
      this.#sampled.add(sampled, pair, 1);
    });
    const counts = this.#noCounts();
    await this.pace.each(pairs.size, 0.01, (pair) => {
      this.#all.add(comparisons, pair, 1);
      if (meanSimilarity(comparisons, pair, this.#columns) > ALIKE) counts.matches.add(comparisons, pair, 0.9);
    });
    return this.fit(counts, this.#mostPairs / 4, this.#mostPairs / 4);
  }

  /** The model that the counts imply. It is complete once it has weighed the candidates. */
  fit(counts: Counts, clearPairs = counts.clear.pairs, matches = counts.matches.pairs): Fitted {
    const { records, comparer, hasSeveral } = this.evidence;
    const singles = Math.max(0, this.#mostPairs - clearPairs);
    const shares = comparer.facts.map((facts, column): Shares => {
      const ofMatches = counts.matches.of(column);
      const strangers = this.#all.of(column).map((count, level) => Math.max(0, count - ofMatches[level]));
      const different = sharesIfDifferent(strangers, facts, this.#columns === 1);
      const expectedPairs = EXPECTED_PAIRS + FOR_EACH_SINGLE * singles;
      return { same: sharesIfSame(counts.clear.of(column), facts, different, expectedPairs), different };
    });
    // They never shrink, or strangers that are once taken for matches would hide the overlap that made them seem so.
    const overlaps = counts.overlaps.sharesWith(this.#sampled, this.#scale);
    this.#overlaps = overlaps.map((share, at) => Math.max(share, this.#overlaps[at]));
    // Where nearly every record has its one partner, the best candidate needs less to speak for it.
    const unpaired =
      hasSeveral.left || hasSeveral.right ? 1 : (singles + ALWAYS_SINGLE) / (this.#mostPairs + ALWAYS_SINGLE);
    // In one list, the rows that are equal throughout are one record, so the pairs of records are the other matches.
    const identical = records.isOneList ? shares.reduce((all, { same }) => all * same[EQUAL_LEVEL], 1) : 0;
    return {
      weights: new Weights(shares, this.#overlaps),
      lookalikes: new Lookalikes(shares, comparer.facts, {
        ...counts,
        matches,
        records: records.size,
        mostPairs: this.#mostPairs,
      }),
      prior: Math.log((matches + 0.5) / Math.max(1, this.#allPairs) / unpaired / (1 - identical)),
    };
  }

  async weigh(fitted: Fitted, share: number): Promise<Learnt> {
    const { lookalikes, prior } = fitted;
    const { records, pairs, comparisons, hasSeveral } = this.evidence;
    const { size, lefts, rights } = pairs;
    const [weights, odds, sums, leads] = [this.#weights, this.#odds, this.#sums.fill(0), new Leads(records.size)];
    await this.pace.each(size, share, (pair) => {
      weights[pair] = fitted.weights.ofPair(comparisons, pair);
      if (!hasSeveral.left || records.isOneList) leads.add(lefts[pair], weights[pair]);
      if (!hasSeveral.right || records.isOneList) leads.add(rights[pair], weights[pair]);
    });
    const crowding = new Crowding(records, leads, this.evidence.controls.length > 0);
    await this.pace.each(size, 0, (pair) => {
      const weight = prior + weights[pair] + crowding.weightOf(lefts[pair], rights[pair]);
      const own = (odds[pair] = Math.exp(Math.min(MOST_WEIGHT, weight)));
      sums[lefts[pair]] += own;
      sums[rights[pair]] += own;
      if (own > 0.01) lookalikes.add(comparisons, pair, own / (1 + own));
    });
    return { ...fitted, crowding, ceilings: await this.#ceilings(fitted, leads) };
  }

  async #ceilings({ weights, prior }: Fitted, leads: Leads): Promise<Ceilings> {
    const { records, comparer, controls } = this.evidence;
    if (controls.length === 0) return () => 1;
    const judge = { facts: comparer.facts, weights, prior, records: records.size, isOneToOne: controls.length === 2 };
    const weighed = {
      ...this.evidence,
      columns: this.#columns,
      allPairs: this.#allPairs,
      prior,
      weights: this.#weights,
      leads,
    };
    return findCeilings(weighed, await findNearTwins(controls, judge, this.pace), this.pace);
  }

  async count({ lookalikes, ceilings }: Learnt): Promise<Counts> {
    const { comparisons, hasSeveral } = this.evidence;
    const { size, lefts, rights } = this.evidence.pairs;
    const [counts, doubtful, odds, sums] = [this.#noCounts(), new Tally(this.#columns), this.#odds, this.#sums];
    const isOpen = hasSeveral.left && hasSeveral.right;
    const stride = Math.ceil(size / MOST_PAIRS_FOR_OVERLAPS);
    await this.pace.each(size, 0, (pair) => {
      const own = odds[pair];
      if (own < 0.001 && pair % stride !== 0) return;
      const ofLeft = Math.max(0, sums[lefts[pair]] - own);
      const ofRight = Math.max(0, sums[rights[pair]] - own);
      const most = own < 0.001 ? 0 : Math.min(ceilings(pair), lookalikes.mostLikely(comparisons, pair));
      if (pair % stride === 0) {
        // A possible match counts against: an overlap only shows where strangers outnumber the matches.
        const chance = own > Math.max(ofLeft, ofRight) ? 1 : Math.min(most, own / (1 + own));
        counts.overlaps.add(comparisons, pair, stride * (1 - 2 * chance));
      }
      if (most === 0) return;
      const rivals = Math.max(hasSeveral.left ? 0 : ofLeft, hasSeveral.right ? 0 : ofRight);
      counts.clear.add(
        comparisons,
        pair,
        Math.min(most, own / (1 + own + (isOpen ? Math.max(ofLeft, ofRight) : rivals))),
      );
      if (!isOpen && 10 * own > rivals) {
        counts.likely.add(comparisons, pair, own / (1 + own));
        counts.unrivalled.add(comparisons, pair, own / (1 + own + rivals));
      }
      const isDoubtful = isOpen && meanSimilarity(comparisons, pair, this.#columns) < MUCH_ALIKE;
      (isDoubtful ? doubtful : counts.matches).add(comparisons, pair, Math.min(most, own / (1 + own + rivals)));
    });
    // With no rivals to hold them back, the members of a family of similar things would vouch for each other without end.
    const believable = Math.max(counts.clear.pairs, counts.matches.pairs);
    counts.matches.addAll(doubtful, Math.min(1, believable / Math.max(1, doubtful.pairs)));
    return counts;
  }

  #noCounts(): Counts {
    return {
      clear: new Tally(this.#columns),
      matches: new Tally(this.#columns),
      likely: new Tally(this.#columns),
      unrivalled: new Tally(this.#columns),
      overlaps: new Overlaps(this.#columns),
    };
  }
}

export async function learn(evidence: Evidence, pace: Pace): Promise<Learnt> {
  const learner = new Learner(evidence, pace);
  let fitted = await learner.firstGuess();
  for (let round = 1, before = 0, isSettled = false; ; round++) {
    const model = await learner.weigh(fitted, 0.03 * 0.75 ** round);
    if (isSettled || round === MOST_ROUNDS) return model;
    const counts = await learner.count(model);
    isSettled = round >= FEWEST_ROUNDS && Math.abs(counts.matches.pairs - before) <= 0.003 * before;
    before = counts.matches.pairs;
    fitted = learner.fit(counts);
  }
}

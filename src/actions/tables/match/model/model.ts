import { findCandidates } from './candidates.js';
import { Comparer, type Comparisons, EQUAL } from './comparer.js';
import { findControl } from './controls.js';
import { type Evidence, learn, type Learnt } from './learn.js';
import { acceptMoves } from './moves.js';
import type { Pace } from './pace.js';
import { type Lists, type Pairs, type Records, recordsOf } from './records.js';
import { logOdds } from './verdicts.js';

/** Nothing could tell apart two records that are equal in every column, so their score rounds to 1. */
const OF_IDENTICAL = Math.log(10_000);

/** What was learnt of the lists, and what it says of their candidate pairs. Odds are natural logarithms here. */
export class Model {
  readonly records: Records;
  readonly pairs: Pairs;
  /** For each candidate pair, without regard to other pairs. */
  readonly odds: Float32Array;

  private constructor(
    readonly evidence: Evidence,
    readonly learnt: Learnt,
  ) {
    this.records = evidence.records;
    this.pairs = evidence.pairs;
    this.odds = new Float32Array(this.pairs.size);
  }

  static async of(lists: Lists, hasSeveral: Evidence['hasSeveral'], pace: Pace): Promise<Model> {
    const records = await recordsOf(lists, pace);
    // A record that asks gets few candidates, while one that is found may be found by any number.
    const isLeftLonger = 2 * records.leftEnd >= records.size;
    const pairs = await findCandidates(
      lists,
      records,
      hasSeveral.left === hasSeveral.right ? isLeftLonger : hasSeveral.right,
      pace,
    );
    const comparer = await Comparer.of(lists.columns, records, pace);
    const comparisons = await comparer.compareAll(pairs, pace, 0.3);
    // Where a row may have several partners, the other list is expected to hold duplicates, and is no control.
    const controls = [];
    if (!hasSeveral.right) controls.push(await findControl('left', lists, records, comparer, pace));
    if (!hasSeveral.left) controls.push(await findControl('right', lists, records, comparer, pace));
    const evidence = { records, comparer, pairs, comparisons, controls, hasSeveral };
    const model = new Model(evidence, await learn(evidence, pace));
    await pace.each(
      pairs.size,
      0.02,
      (pair) => void (model.odds[pair] = model.#oddsAt(comparisons, pair, pairs.lefts[pair], pairs.rights[pair])),
    );
    if (!hasSeveral.left && !hasSeveral.right) await acceptMoves(evidence, model.learnt, model.odds, pace);
    return model;
  }

  /** For any two records, also of one list. */
  oddsOf(first: number, second: number): number {
    return this.#oddsAt(this.evidence.comparer.compare(first, second), 0, first, second);
  }

  /** The most that the chance of two records can be, given the columns in which they differ. */
  mostLikely(first: number, second: number): number {
    return this.learnt.lookalikes.mostLikely(this.evidence.comparer.compare(first, second), 0);
  }

  #oddsAt(comparisons: Comparisons, pair: number, first: number, second: number): number {
    const { weights, lookalikes, crowding, prior } = this.learnt;
    const odds = prior + crowding.weightOf(first, second) + weights.ofPair(comparisons, pair);
    const columns = weights.shares.length;
    let equal = 0;
    while (equal < columns && comparisons[2 * (pair * columns + equal)] === EQUAL) equal++;
    if (equal === columns) return Math.max(odds, OF_IDENTICAL);
    if (odds < -5) return odds;
    const most = logOdds(lookalikes.mostLikely(comparisons, pair));
    // Of two pairs that are held to one bound, the better stays ahead.
    return odds > most ? most + (odds - most) / 1000 : odds;
  }
}

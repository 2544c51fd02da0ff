import { Failure } from '../../../../sdk/index.js';
import { formatCount } from '../../../../sdk/values.js';
import { descending } from './arrays.js';
import { ALWAYS_SINGLE } from './learn.js';
import type { Model } from './model.js';
import type { Pace } from './pace.js';
import { rowsOf } from './records.js';
import {
  chanceOf,
  isCloseCall,
  leastOfInterest,
  logOdds,
  rounded,
  type Rules,
  UNLIKELY,
  type Verdict,
} from './verdicts.js';

/** Two candidates of a record share most of their chance agreement, so a lead counts for more than its weight says. */
const LEAD_FACTOR = 3;
/** A rival whose log odds are this much lower changes no score. */
const FAR_BEHIND = 6;
const MOST_RIVALS = 20;
/** What the log odds of a pair may gain because few other rows are left, and the share that is always taken to be left. */
const [MOST_GAIN, ALWAYS_LEFT] = [4, 0.05];
const MOST_PAIRS = 20_000_000;

export interface Pairing {
  /** The rows of each pair, and its score. */
  readonly lefts: number[];
  readonly rights: number[];
  readonly scores: number[];
  readonly closeCalls: Verdict[];
  /** The number of pairs that were refused only because rows within a list are as alike. */
  nearTwins: number;
}

class Pairer {
  readonly pairing: Pairing = { lefts: [], rights: [], scores: [], closeCalls: [], nearTwins: 0 };
  /** The candidates that may matter, likeliest first. The methods take places in it. */
  readonly order: Int32Array;
  readonly #isChosen: Uint8Array;
  /** For each record, how many of its rows have their one partner. */
  readonly #used: Int32Array;
  /** The same as `choose` foresees it, and the log odds of the pair that takes the last of the rows. */
  readonly #taken: Int32Array;
  readonly #takenAt: Float32Array;
  /** Each record's candidates, as linked lists of places. */
  readonly #heads: Int32Array;
  readonly #next: { readonly left: Int32Array; readonly right: Int32Array };
  readonly #reviewed = new Set<number>();
  #gain = 0;

  constructor(
    private readonly model: Model,
    private readonly rules: Rules,
  ) {
    const { records, odds, pairs, evidence } = model;
    const keyOf = (left: number, right: number): number => left * records.size + right;
    const decided = new Set<number>();
    this.#used = new Int32Array(records.size);
    for (const { left, right, isSame } of rules.decisions) {
      decided.add(keyOf(records.ofRow[left], records.ofRow[right]));
      if (!isSame) continue;
      this.#add(left, right, 1);
      if (!evidence.hasSeveral.left) this.#used[records.ofRow[left]] = 1;
      if (!evidence.hasSeveral.right) this.#used[records.ofRow[right]] = 1;
    }
    this.order = descending(odds, logOdds(leastOfInterest(rules)) - MOST_GAIN).filter(
      (pair) => decided.size === 0 || !decided.has(keyOf(pairs.lefts[pair], pairs.rights[pair])),
    );
    this.#isChosen = new Uint8Array(this.order.length);
    this.#taken = this.#used.slice();
    this.#takenAt = new Float32Array(records.size).map((_, record) => (this.#used[record] > 0 ? Infinity : -Infinity));

    this.#heads = new Int32Array(records.size).fill(-1);
    this.#next = { left: new Int32Array(this.order.length), right: new Int32Array(this.order.length) };
    for (let at = this.order.length - 1; at >= 0; at--) {
      const [left, right] = this.#recordsAt(at);
      this.#next.left[at] = this.#heads[left];
      this.#next.right[at] = this.#heads[right];
      this.#heads[left] = this.#heads[right] = at;
    }
  }

  /** Marks the pair if no likelier one has taken its rows. A rival with a better partner of its own is then no rival. */
  choose(at: number): void {
    const { hasSeveral } = this.model.evidence;
    const [left, right] = this.#recordsAt(at);
    const limited = [...(hasSeveral.left ? [] : [left]), ...(hasSeveral.right ? [] : [right])];
    const rows = Math.min(...limited.map((record) => this.#rowCount(record) - this.#taken[record]));
    if (rows === 0) return;
    this.#isChosen[at] = 1;
    for (const record of limited) {
      if ((this.#taken[record] += rows) === this.#rowCount(record)) this.#takenAt[record] = this.#oddsAt(at);
    }
  }

  /** Once the sure pairs are set aside, the rows that are left have far fewer strangers to be mistaken for. */
  findGain(): void {
    const { records, learnt, evidence } = this.model;
    if (evidence.hasSeveral.left || evidence.hasSeveral.right) return;
    const [lefts, rights] = [records.leftEnd, records.size - records.leftEnd];
    for (let round = 0; round < 8; round++) {
      let sum = 0;
      for (let at = 0; at < this.order.length; at++) {
        if (this.#isChosen[at]) sum += chanceOf(this.#oddsAt(at) + this.#gain);
      }
      const pairs = (1 - ALWAYS_LEFT) * Math.min(sum, lefts, rights);
      const prior = Math.log((pairs + 0.5) / ((lefts - pairs + ALWAYS_SINGLE) * (rights - pairs + ALWAYS_SINGLE)));
      this.#gain = Math.max(0, Math.min(MOST_GAIN, prior - learnt.prior));
    }
  }

  judge(at: number): void {
    if (!this.#isChosen[at]) return;
    const [left, right] = this.#recordsAt(at);
    const rivals = [...this.#rivalsOf(at, 'left'), ...this.#rivalsOf(at, 'right')];
    const total = rivals.reduce((sum, { multiple }) => sum + multiple, 1 / chanceOf(this.#oddsAt(at) + this.#gain));
    // A tie must not reach a threshold of one half.
    const own = rounded(1 / total - (rivals.length > 0 ? 0.001 : 0));
    const score = this.#capped(at, own);
    if (own >= this.rules.threshold && score < this.rules.threshold) this.pairing.nearTwins++;
    const isMatched = score >= this.rules.threshold && this.#isFree(left) && this.#isFree(right);
    const isTie = !isMatched && this.#oddsAt(at) > 0 && rivals.length > 0;
    if (isTie || isCloseCall(score, this.rules)) this.#review(at, score, isMatched);
    for (const { rival, multiple } of rivals) {
      const ofRival = this.#capped(rival, multiple / total);
      if (isCloseCall(ofRival, this.rules)) this.#review(rival, ofRival, false);
    }
    if (isMatched) this.#addRows(left, right, score);
  }

  #capped(at: number, score: number): number {
    const ceiling = this.model.learnt.ceilings(this.order[at]);
    // A likely pair that only the controls speak against is left for a person to look at.
    return rounded(Math.min(score, score >= 0.5 ? Math.max(UNLIKELY, ceiling) : ceiling));
  }

  /** The other partners that the record on this side might have, with their odds as multiples of the pair's. */
  #rivalsOf(at: number, side: 'left' | 'right'): { rival: number; multiple: number }[] {
    if (this.model.evidence.hasSeveral[side]) return [];
    const [own, other] = side === 'left' ? [0, 1] : [1, 0];
    const [records, odds] = [this.#recordsAt(at), this.#oddsAt(at)];
    const found: { rival: number; multiple: number }[] = [];
    let rival = this.#heads[records[own]];
    for (let seen = 0; rival >= 0 && seen < MOST_RIVALS; rival = this.#next[side][rival], seen++) {
      if (this.#isChosen[rival]) continue;
      const partner = this.#recordsAt(rival)[other];
      const lead = LEAD_FACTOR * (this.#oddsAt(rival) - odds - Math.max(0, this.#takenAt[partner] + this.#gain));
      if (lead <= -FAR_BEHIND) continue;
      // Where the list has the partner twice, either will do.
      const isCopy = this.model.oddsOf(partner, records[other]) > Math.max(0, Math.min(odds - 2, FAR_BEHIND));
      if (!isCopy) found.push({ rival, multiple: Math.exp(lead) });
    }
    return found;
  }

  /** Rows that are equal in every compared column are paired in their order. */
  #addRows(left: number, right: number, score: number): void {
    const { records, evidence } = this.model;
    const { hasSeveral } = evidence;
    const [lefts, rights] = [rowsOf(records, left), rowsOf(records, right)];
    if (hasSeveral.left && hasSeveral.right) {
      for (const leftRow of lefts) for (const rightRow of rights) this.#add(leftRow, rightRow, score);
      return;
    }
    while (this.#isFree(left) && this.#isFree(right)) {
      const leftRow = lefts[hasSeveral.left ? 0 : this.#used[left]++];
      this.#add(leftRow, rights[hasSeveral.right ? 0 : this.#used[right]++], score);
    }
  }

  #add(left: number, right: number, score: number): void {
    if (this.pairing.lefts.push(left) > MOST_PAIRS) {
      throw new Failure('limit', `the node has reached its limit of ${formatCount(MOST_PAIRS)} pairs`, {
        hint: 'many rows are equal in every column of "on": add a column, or put a Deduplicate before an input',
      });
    }
    this.pairing.rights.push(right);
    this.pairing.scores.push(score);
  }

  #review(at: number, score: number, isMatched: boolean): void {
    if (this.#reviewed.has(at)) return;
    this.#reviewed.add(at);
    const [left, right] = this.#recordsAt(at).map(
      (record) => rowsOf(this.model.records, record)[Math.min(this.#used[record], this.#rowCount(record) - 1)],
    );
    this.pairing.closeCalls.push({ left, right, score, isMatched });
  }

  #recordsAt(at: number): number[] {
    return [this.model.pairs.lefts[this.order[at]], this.model.pairs.rights[this.order[at]]];
  }

  #oddsAt(at: number): number {
    return this.model.odds[this.order[at]];
  }

  #rowCount(record: number): number {
    return this.model.records.firsts[record + 1] - this.model.records.firsts[record];
  }

  #isFree(record: number): boolean {
    return this.#used[record] < this.#rowCount(record);
  }
}

/** Chooses the pairs of two lists, the likeliest first. */
export async function pairRows(model: Model, rules: Rules, pace: Pace): Promise<Pairing> {
  const pairer = new Pairer(model, rules);
  await pace.each(pairer.order.length, 0.01, (at) => pairer.choose(at));
  pairer.findGain();
  await pace.each(pairer.order.length, 0.02, (at) => pairer.judge(at));
  return pairer.pairing;
}

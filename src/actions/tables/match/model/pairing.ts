import { descending } from './arrays.js';
import { chanceOf, logOdds, type Model } from './model.js';
import type { Pace } from './pace.js';
import { rowsOf } from './records.js';
import { isCloseCall, leastOfInterest, rounded, type Rules, type Verdict } from './verdicts.js';

/** A rival whose log odds are this much lower changes no score. */
const FAR_BEHIND = 6;
const SHARPNESS = Number(process.env.SH ?? 3);
const MOST_RIVALS = 20;

export interface Pairing {
  /** The rows of each pair, and its score. */
  readonly lefts: number[];
  readonly rights: number[];
  readonly scores: number[];
  readonly closeCalls: Verdict[];
}

/** Chooses the pairs of two lists, the likeliest first. */
export async function pairRows(model: Model, rules: Rules, pace: Pace): Promise<Pairing> {
  const { records, odds } = model;
  const { lefts, rights } = model.pairs;
  const { hasSeveral } = model.evidence;
  const keyOf = (left: number, right: number): number => left * records.size + right;
  const pairing: Pairing = { lefts: [], rights: [], scores: [], closeCalls: [] };
  function add(left: number, right: number, score: number): void {
    pairing.lefts.push(left);
    pairing.rights.push(right);
    pairing.scores.push(score);
  }

  /** For each record, how many of its rows have their one partner. */
  const used = new Int32Array(records.size);
  const rowCount = (record: number): number => records.firsts[record + 1] - records.firsts[record];
  const isFree = (record: number): boolean => used[record] < rowCount(record);
  const decided = new Set<number>();
  for (const { left, right, isSame } of rules.decisions) {
    decided.add(keyOf(records.ofRow[left], records.ofRow[right]));
    if (!isSame) continue;
    add(left, right, 1);
    if (!hasSeveral.left) used[records.ofRow[left]] = 1;
    if (!hasSeveral.right) used[records.ofRow[right]] = 1;
  }
  const order = descending(odds, logOdds(leastOfInterest(rules)) - 4).filter(
    (pair) => decided.size === 0 || !decided.has(keyOf(lefts[pair], rights[pair])),
  );

  // First, which pairs the rows would end up in. A rival that has a better partner of its own is then no rival.
  const taken = used.slice();
  const isChosen = new Uint8Array(order.length);
  /** The log odds of the pair that took a record's last row. */
  const takenAt = Float32Array.from(used, (rows) => (rows > 0 ? Infinity : -Infinity));
  const roomIn = (record: number, isOpen: boolean): number => (isOpen ? Infinity : rowCount(record) - taken[record]);
  function take(record: number, rows: number, pair: number): void {
    if ((taken[record] += rows) === rowCount(record)) takenAt[record] = odds[pair];
  }
  await pace.each(order.length, 0.01, (at) => {
    const pair = order[at];
    const [left, right] = [lefts[pair], rights[pair]];
    const [leftRoom, rightRoom] = [roomIn(left, hasSeveral.left), roomIn(right, hasSeveral.right)];
    if (leftRoom === 0 || rightRoom === 0) return;
    isChosen[at] = 1;
    if (!hasSeveral.left) take(left, Math.min(leftRoom, rightRoom), pair);
    if (!hasSeveral.right) take(right, Math.min(leftRoom, rightRoom), pair);
  });

  let boost = 0;
  if (!hasSeveral.left && !hasSeveral.right && !process.env.NB) {
    const [nl, nr] = [records.leftEnd, records.size - records.leftEnd];
    for (let round = 0; round < 8; round++) {
      let m = 0;
      for (let at = 0; at < order.length; at++) if (isChosen[at]) m += chanceOf(odds[order[at]] + boost);
      m = Math.min(m, nl, nr) * Number(process.env.SHR ?? 0.95);
      boost = Math.max(0, Math.min(4, Math.log((m + 0.5) / ((nl - m + 1) * (nr - m + 1))) - model.learnt.prior));
    }
  }

  // Each record's pairs, likeliest first, as linked lists of places in `order`.
  const heads = new Int32Array(records.size).fill(-1);
  const [nextOfLeft, nextOfRight] = [new Int32Array(order.length), new Int32Array(order.length)];
  for (let at = order.length - 1; at >= 0; at--) {
    nextOfLeft[at] = heads[lefts[order[at]]];
    nextOfRight[at] = heads[rights[order[at]]];
    heads[lefts[order[at]]] = heads[rights[order[at]]] = at;
  }

  /** Adds the pairs that `own` might be in instead, each with its odds as a multiple of those of `pair`. */
  function addRivals(rivals: Map<number, number>, pair: number, isLeft: boolean): void {
    const [own, others, next] = isLeft ? [lefts[pair], rights, nextOfLeft] : [rights[pair], lefts, nextOfRight];
    for (let at = heads[own], seen = 0; at >= 0 && seen < MOST_RIVALS; at = next[at], seen++) {
      const rival = order[at];
      if (odds[rival] < odds[pair] - FAR_BEHIND) break;
      if (isChosen[at]) continue;
      const lead = SHARPNESS * (odds[rival] - odds[pair] - Math.max(0, takenAt[others[rival]] + boost));
      if (lead > -FAR_BEHIND && !model.areCopies(others[rival], others[pair])) rivals.set(rival, Math.exp(lead));
    }
  }

  function closeCall(pair: number, score: number, isMatched: boolean): void {
    const [left, right] = [rowsOf(records, lefts[pair])[0], rowsOf(records, rights[pair])[0]];
    pairing.closeCalls.push({ left, right, score, isMatched });
  }

  const reviewed = new Set<number>();
  await pace.each(order.length, 0.02, (at) => {
    if (!isChosen[at]) return;
    const pair = order[at];
    const [left, right] = [lefts[pair], rights[pair]];
    const rivals = new Map<number, number>();
    if (!hasSeveral.left) addRivals(rivals, pair, true);
    if (!hasSeveral.right) addRivals(rivals, pair, false);
    let total = 1 / chanceOf(odds[pair] + boost);
    for (const multiple of rivals.values()) total += multiple;
    // A tie must not reach a threshold of one half.
    const score = rounded(1 / total - (rivals.size > 0 ? 0.001 : 0));
    const isMatched = score >= rules.threshold && isFree(left) && isFree(right);
    if (isCloseCall(score, rules) || (!isMatched && odds[pair] > 0)) closeCall(pair, score, isMatched);
    for (const [rival, multiple] of rivals) {
      if (reviewed.has(rival) || !isCloseCall(multiple / total, rules)) continue;
      reviewed.add(rival);
      closeCall(rival, rounded(multiple / total), false);
    }
    if (!isMatched) return;

    const [leftRows, rightRows] = [rowsOf(records, left), rowsOf(records, right)];
    if (hasSeveral.left && hasSeveral.right) {
      for (const leftRow of leftRows) for (const rightRow of rightRows) add(leftRow, rightRow, score);
      return;
    }
    while (isFree(left) && isFree(right)) {
      add(leftRows[hasSeveral.left ? 0 : used[left]++], rightRows[hasSeveral.right ? 0 : used[right]++], score);
    }
  });
  return pairing;
}

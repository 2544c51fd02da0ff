import { descending } from './arrays.js';
import { Entities } from './entities.js';
import type { Model } from './model.js';
import type { Pace } from './pace.js';
import { rowsOf } from './records.js';
import { chanceOf, isCloseCall, leastOfInterest, logOdds, rounded, type Rules, type Verdict } from './verdicts.js';

/** How many records of each of two entities are compared before the two are joined. */
const WITNESSES = 4;
/** Two entities stay apart if they hold a pair of lookalikes whose chance is below this. */
const SURELY_LOOKALIKES = 0.15;

export interface Clustering {
  readonly entities: Entities;
  /** For each row, another of its entity that it was joined to, or -1, and the score of that pair. */
  readonly partners: Int32Array;
  readonly scores: Float64Array;
  readonly closeCalls: Verdict[];
}

/** Joins the rows of one list into entities, the likeliest pairs first. */
export async function clusterRows(model: Model, rules: Rules, pace: Pace): Promise<Clustering> {
  const { records, odds, pairs } = model;
  const rowCount = records.rows.length;
  const [entities, joined] = [new Entities(rowCount), new Entities(records.size)];
  const [partners, scores] = [new Int32Array(rowCount).fill(-1), new Float64Array(rowCount)];
  const closeCalls: Verdict[] = [];
  const firstRow = (record: number): number => records.rows[records.firsts[record]];

  function joinRows(first: number, second: number, score: number): void {
    entities.join(first, second);
    if (partners[first] < 0) [partners[first], scores[first]] = [second, score];
    if (partners[second] < 0) [partners[second], scores[second]] = [first, score];
  }

  /** For the root of an entity, the records that a person has said are something else. */
  const strangers = new Map<number, number[]>();
  function joinRecords(first: number, second: number, score: number): void {
    const [one, other] = [strangers.get(joined.rootOf(first)), strangers.get(joined.rootOf(second))];
    const root = joined.join(first, second);
    if (one ?? other) strangers.set(root, one && other && one !== other ? one.concat(other) : (one ?? other ?? []));
    joinRows(firstRow(first), firstRow(second), score);
  }
  for (const { left, right, isSame } of rules.decisions) {
    const [first, second] = [records.ofRow[left], records.ofRow[right]];
    if (isSame) joinRecords(first, second, 1);
    else {
      const [one, other] = [joined.rootOf(first), joined.rootOf(second)];
      strangers.set(one, [...(strangers.get(one) ?? []), second]).set(other, [...(strangers.get(other) ?? []), first]);
    }
  }

  await pace.each(records.size, 0.01, (record) => {
    if (records.firsts[record + 1] - records.firsts[record] === 1 || records.groups[record] < 0) return;
    // Rows that have little but their gaps in common need not be one thing.
    const [rows, score] = [rowsOf(records, record), rounded(chanceOf(model.oddsOf(record, record)))];
    const isMatched = score >= rules.threshold && records.values.some((values) => values[record] >= 0);
    if (isMatched) for (const row of rows.subarray(1)) joinRows(rows[0], row, score);
    if (isCloseCall(score, rules)) closeCalls.push({ left: rows[0], right: rows[1], score, isMatched });
  });

  /** One row that is like two different things must not make them one, so the others of both entities have a say. */
  function scoreOfJoining(pair: number): number {
    const [first, second] = [pairs.lefts[pair], pairs.rights[pair]];
    let [sum, count, most] = [0, 0, 1];
    for (const one of joined.someRows(first, WITNESSES)) {
      for (const other of joined.someRows(second, WITNESSES)) {
        const own = count++ === 0 ? odds[pair] : model.oddsOf(one, other);
        sum += own;
        if (own < 0) most = Math.min(most, model.mostLikely(one, other));
      }
    }
    const chance = chanceOf(Math.min(odds[pair], (odds[pair] + sum / count) / 2));
    return rounded(most < SURELY_LOOKALIKES ? Math.min(chance, 0.49) : chance);
  }

  const order = descending(odds, logOdds(leastOfInterest(rules)));
  const refused: Verdict[] = [];
  const judged = new Set<number>();
  await pace.each(order.length, 0.03, (at) => {
    const [first, second] = [pairs.lefts[order[at]], pairs.rights[order[at]]];
    const [one, other] = [joined.rootOf(first), joined.rootOf(second)];
    if (one === other || strangers.get(one)?.some((record) => joined.rootOf(record) === other)) return;
    const score = scoreOfJoining(order[at]);
    const isMatched = score >= rules.threshold;
    if (isMatched) joinRecords(first, second, score);
    if (!isCloseCall(score, rules)) return;
    const [left, right] = [firstRow(first), firstRow(second)].sort((low, high) => low - high);
    (isMatched ? closeCalls : refused).push({ left, right, score, isMatched });
  });
  // One question for each two entities is enough.
  for (const verdict of refused) {
    const [one, other] = [entities.rootOf(verdict.left), entities.rootOf(verdict.right)];
    const key = Math.min(one, other) * rowCount + Math.max(one, other);
    if (one !== other && !judged.has(key)) closeCalls.push(verdict);
    judged.add(key);
  }
  return { entities, partners, scores, closeCalls };
}

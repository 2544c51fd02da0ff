import type { Evidence, Learnt } from './learn.js';
import type { Pace } from './pace.js';
import { logOdds } from './verdicts.js';

/** The log odds from which a pair that differs in nothing is sure. */
const SURE = 3;
/** The share of true pairs above which a pattern is accepted, whatever its weights. */
const MOSTLY_TRUE = 0.85;

/** The pairs that agree on one set of columns and differ in another. */
interface Pattern {
  /** Those between two records without a sure partner, by their places among the candidates. */
  readonly open: number[];
  /** The number of the others, which are known to be strangers. */
  strangers: number;
}

/**
 * Raises the odds of one-to-one pairs that differ in several columns at once, as people who have moved do. A record with
 * a sure partner is a stranger to its other candidates, so these show how often strangers agree on just some columns.
 * Two people hardly ever share both names and a birthday, so such a pair is one person.
 */
export async function acceptMoves(
  { records, pairs, comparisons }: Evidence,
  { lookalikes }: Learnt,
  odds: Float32Array,
  pace: Pace,
): Promise<void> {
  const { size, lefts, rights } = pairs;
  const isTaken = new Uint8Array(records.size);
  await pace.each(size, 0, (pair) => {
    if (odds[pair] < SURE || lookalikes.differencesOf(comparisons, pair) !== 0) return;
    isTaken[lefts[pair]] = isTaken[rights[pair]] = 1;
  });
  const freeShare = (side: Uint8Array): number => 1 - side.reduce((sum, taken) => sum + taken, 0) / side.length;
  const bothFree = freeShare(isTaken.subarray(0, records.leftEnd)) * freeShare(isTaken.subarray(records.leftEnd));
  if (!(bothFree < 1)) return;
  const openForEachStranger = Math.max(1, bothFree / (1 - bothFree));

  const patterns = new Map<number, Pattern>();
  await pace.each(size, 0, (pair) => {
    const agreements = lookalikes.agreementsOf(comparisons, pair);
    const agreesOnSeveral = (agreements & (agreements - 1)) !== 0;
    if (!agreesOnSeveral || lookalikes.differencesOf(comparisons, pair) === 0) return;
    let pattern = patterns.get(agreements);
    if (!pattern) patterns.set(agreements, (pattern = { open: [], strangers: 0 }));
    if (isTaken[lefts[pair]] || isTaken[rights[pair]]) pattern.strangers++;
    else pattern.open.push(pair);
  });

  for (const { open, strangers } of patterns.values()) {
    // This allows for the noise of counting, so that a short list changes nothing.
    const leastTrue = 1 - ((strangers + 2 * Math.sqrt(strangers) + 2) * openForEachStranger) / open.length;
    if (leastTrue <= MOSTLY_TRUE) continue;
    // Of two pairs that are raised to one bound, the better stays ahead.
    for (const pair of open) odds[pair] = Math.max(odds[pair], logOdds(leastTrue) + odds[pair] / 1000);
  }
}

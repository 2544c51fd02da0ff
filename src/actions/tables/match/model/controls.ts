import type { Evidence, Learnt } from './learn.js';
import type { Pace } from './pace.js';

/** The log odds from which a pair that differs in nothing is sure. */
const SURE = 3;
/** The log odds from which the model might take a pair. */
const PLAUSIBLE = -3;
/** Fewer pairs of one pattern show nothing. */
const FEWEST_PAIRS = 10;
/** The share of true pairs below which a pattern is refused, and above which it is accepted, whatever its weights. */
const [MOSTLY_FALSE, MOSTLY_TRUE] = [0.35, 0.85];

/** The pairs that agree on one set of columns and differ in another. */
interface Pattern {
  /** Those between two records without a sure partner, by their places among the candidates. */
  readonly open: number[];
  readonly plausible: number[];
  /** The number of the others, which are known to be strangers. */
  controls: number;
  plausibleControls: number;
}

/**
 * Corrects the odds of one-to-one pairs by a control group. A record with a sure partner is a stranger to its other
 * candidates, so these show how often strangers agree on just some columns. Two villages of one county often do, however
 * rare the county. Two people hardly ever share both names and a birthday, so such a pair is one person who has moved.
 */
export async function correctByControls(
  { records, pairs, comparisons }: Evidence,
  { lookalikes, weights, prior }: Learnt,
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
  const openForEachControl = bothFree / (1 - bothFree);

  const patterns = new Map<number, Pattern>();
  await pace.each(size, 0, (pair) => {
    const agreements = lookalikes.agreementsOf(comparisons, pair);
    if (agreements === 0 || lookalikes.differencesOf(comparisons, pair) === 0) return;
    let pattern = patterns.get(agreements);
    if (!pattern) patterns.set(agreements, (pattern = { open: [], plausible: [], controls: 0, plausibleControls: 0 }));
    const isPlausible = prior + weights.ofPair(comparisons, pair) > PLAUSIBLE;
    if (isTaken[lefts[pair]] || isTaken[rights[pair]]) {
      pattern.controls++;
      if (isPlausible) pattern.plausibleControls++;
    } else {
      pattern.open.push(pair);
      if (isPlausible) pattern.plausible.push(pair);
    }
  });

  for (const [agreements, { open, plausible, controls, plausibleControls }] of patterns) {
    // Both shares allow for the noise of counting, so that a short list changes nothing.
    const mostStrangers = (controls + 2 * Math.sqrt(controls) + 2) * Math.max(1, openForEachControl);
    const leastTrue = 1 - mostStrangers / open.length;
    const fewestStrangers = (plausibleControls - 2 * Math.sqrt(plausibleControls)) * openForEachControl;
    const mostTrue = Math.max(0.05, 1 - fewestStrangers / plausible.length);
    const agreesOnSeveral = (agreements & (agreements - 1)) !== 0;
    // Of two pairs that are moved to one bound, the better stays ahead.
    if (agreesOnSeveral && leastTrue > MOSTLY_TRUE) {
      const least = Math.log(leastTrue / (1 - leastTrue));
      for (const pair of open) odds[pair] = Math.max(odds[pair], least + odds[pair] / 1000);
    } else if (plausible.length >= FEWEST_PAIRS && mostTrue < MOSTLY_FALSE) {
      const most = Math.log((bothFree * mostTrue) / (1 - mostTrue));
      for (const pair of open) odds[pair] = Math.min(odds[pair], most + odds[pair] / 1000);
    }
  }
}

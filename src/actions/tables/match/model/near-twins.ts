import { descending } from './arrays.js';
import { cellOf, CELLS, kindOf, SAME, spread, STEP, UNLIKE } from './cells.js';
import { type ColumnFacts, EQUAL } from './comparer.js';
import type { Control } from './controls.js';
import { Leads } from './leads.js';
import { DISTINCTIVE, PROSE_WORDS } from './lookalikes.js';
import type { Pace } from './pace.js';
import { sumOf } from './tally.js';
import { chanceOf } from './verdicts.js';
import type { Weights } from './weights.js';

/** For each duplicate that agrees throughout, a list is taken to have this many unlike ones, and one of each other kind. */
const UNLIKE_DUPLICATES = 0.3;

/** What the controls are judged by. */
export interface Judge {
  readonly facts: readonly ColumnFacts[];
  readonly weights: Weights;
  readonly prior: number;
  readonly records: number;
  readonly isOneToOne: boolean;
}

/** Different things that are much alike, such as Roxbury and West Roxbury, or one camera in two colours. */
export interface NearTwins {
  /** The column in which they are least often equal. */
  readonly telling: number;
  /** For each cell, their share of all the pairs that could be made. */
  readonly rates: Float64Array;
}

interface WeighedControl extends Control {
  readonly weights: Float32Array;
  readonly leads: Leads;
}

async function weigh(control: Control, judge: Judge, pace: Pace): Promise<WeighedControl> {
  const { size, lefts, rights } = control.pairs;
  const [weights, leads] = [new Float32Array(size), new Leads(judge.records)];
  await pace.each(size, 0, (pair) => {
    weights[pair] = judge.weights.ofPair(control.comparisons, pair);
    leads.add(lefts[pair], weights[pair]);
    leads.add(rights[pair], weights[pair]);
  });
  return { ...control, weights, leads };
}

/** The number of pairs that the model would take, of those that pass the test. */
const countLikely = ({ weights }: WeighedControl, prior: number, passes: (pair: number) => boolean): number =>
  weights.reduce((sum, weight, pair) => (weight > 0 && passes(pair) ? sum + chanceOf(prior + weight) : sum), 0);

function tellingColumn(controls: readonly WeighedControl[], { facts, prior }: Judge): number {
  const names = [...facts.keys()].filter((column) => {
    const { isText, chanceOfEqual, words } = facts[column];
    return isText && chanceOfEqual <= DISTINCTIVE && words <= PROSE_WORDS;
  });
  const columns = names.length > 0 ? names : [...facts.keys()];
  const countEqualOrMissing = (control: WeighedControl, column: number): number =>
    countLikely(control, prior, (pair) => control.comparisons[2 * (pair * facts.length + column)] >= EQUAL);
  const untold = columns.map((column) => sumOf(controls.map((control) => countEqualOrMissing(control, column))));
  return columns[untold.indexOf(Math.min(...untold))];
}

/** By cell, the pairs that stand out within a list, without the best ones where it shows signs of duplicates. */
function countNearTwins(control: WeighedControl, telling: number, { facts, prior, isOneToOne }: Judge): Float64Array {
  const { pairs, comparisons, weights, leads } = control;
  const kindAt = (pair: number): number => kindOf(comparisons, pair, telling, facts.length);
  // Duplicates give themselves away: some are equal where near twins differ. One such pair may be chance.
  const plain = control.repeats + countLikely(control, prior, (pair) => kindAt(pair) === SAME) - 1;
  const [counts, seen] = [new Float64Array(CELLS), new Map<number, number>()];
  for (const pair of descending(weights, STEP)) {
    const kind = kindAt(pair);
    const rank = (seen.get(kind) ?? 0) + 1;
    seen.set(kind, rank);
    if (kind === SAME || rank <= plain * (kind === UNLIKE ? UNLIKE_DUPLICATES : 1)) continue;
    const one = Number(leads.standsOut(pairs.lefts[pair], weights[pair]));
    const other = Number(leads.standsOut(pairs.rights[pair], weights[pair]));
    counts[cellOf(kind, weights[pair])] += isOneToOne ? one * other : (one + other) / 2;
  }
  return spread(counts);
}

export async function findNearTwins(controls: readonly Control[], judge: Judge, pace: Pace): Promise<NearTwins> {
  const weighed: WeighedControl[] = [];
  for (const control of controls) weighed.push(await weigh(control, judge, pace));
  const telling = tellingColumn(weighed, judge);
  const ofLists = weighed.map((control) => countNearTwins(control, telling, judge));
  const searched = controls.map(({ allPairs }) => Math.max(1, allPairs));
  const rates = new Float64Array(CELLS).map((_, cell) => {
    const counts = ofLists.map((ofList) => ofList[cell]);
    // Where one list has fewer than the noise of counting explains, the rest of the other's are its duplicates.
    const most = counts.map((count, list) => (Math.sqrt(count) + 1) ** 2 / searched[list]);
    return Math.min(sumOf(counts) / sumOf(searched), ...most);
  });
  return { telling, rates };
}

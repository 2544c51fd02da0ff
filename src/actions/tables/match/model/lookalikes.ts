import { type ColumnFacts, type Comparisons, MISSING } from './comparer.js';
import { EQUAL_LEVEL, levelOf, sumOf, type Tally } from './tally.js';
import type { Shares } from './weights.js';

/** A column tells things apart if strangers have equal values less often than this. */
export const DISTINCTIVE = 0.03;
/** Values differ unless fewer strangers than this are as alike, apart from those whose value is the same or a variant. */
const BY_CHANCE = 0.015;
/** From this level on, values never count as differing. */
const ALIKE_LEVEL = 7;
/** The differences of a pair are the bits of a number. */
const MOST_COLUMNS = 30;
/** A text of more words than this describes a thing, and may differ freely. */
export const PROSE_WORDS = 16;
/** A large share of a list's rows. */
const MANY = 0.3;
/** Shorter lists do not show which columns tell things apart. */
const FEWEST_RECORDS = 60;
/** For each pair that agrees on a column, this many may differ in it by error. */
const MOST_ERRORS = 1.2;

interface Found {
  readonly matches: number;
  readonly likely: Tally;
  readonly unrivalled: Tally;
  readonly records: number;
  readonly mostPairs: number;
}

/**
 * Keeps neighbours and relatives apart. They agree on several columns that all say the same, street, postcode and town,
 * which outweighs the one on which they differ. But a difference that is an error leaves most true pairs alone. So where
 * far more pairs differ in just some columns than the pairs without a difference can explain, those are other things.
 */
export class Lookalikes {
  readonly #columns: { readonly index: number; readonly leastAlike: number }[] = [];
  /** So many pairs with the same differences need no explanation. Fewer do where hardly any row has a partner. */
  readonly #few: number;
  readonly #width: number;
  /** The number of likely pairs, by the set of columns in which they differ. */
  readonly #pairs = new Map<number, number>();
  readonly #bounds = new Map<number, number>();

  constructor(
    shares: readonly Shares[],
    facts: readonly ColumnFacts[],
    { matches, likely, unrivalled, mostPairs, records }: Found,
  ) {
    this.#few = 0.5 + Math.min(1, matches / mostPairs / MANY);
    this.#width = 2 * shares.length;
    if (records < FEWEST_RECORDS) return;
    shares.slice(0, MOST_COLUMNS).forEach(({ different }, index) => {
      if (!facts[index].sharesWords || facts[index].chanceOfEqual > DISTINCTIVE || facts[index].words > PROSE_WORDS)
        return;
      let [leastAlike, asAlike] = [EQUAL_LEVEL, -different[EQUAL_LEVEL]];
      while (leastAlike > 1 && (asAlike += different[leastAlike - 1]) < BY_CHANCE) leastAlike--;
      this.#columns.push({ index, leastAlike: Math.min(leastAlike, ALIKE_LEVEL) });
    });
    // Neighbours come in crowds. Where many pairs differ in one column and still pair off one to one, it is unreliable.
    const unreliable = this.#columns.filter(({ index, leastAlike }) => {
      const [all, alone] = [likely, unrivalled].map((tally) => sumOf(tally.of(index).slice(0, leastAlike)));
      return alone > Math.max(0.8 * all, sumOf(unrivalled.of(index)) / 2, 0.08 * mostPairs + 5);
    });
    if (unreliable.length === 1) this.#columns.splice(this.#columns.indexOf(unreliable[0]), 1);
  }

  add(comparisons: Comparisons, pair: number, chance: number): void {
    const differences = this.differencesOf(comparisons, pair);
    this.#pairs.set(differences, (this.#pairs.get(differences) ?? 0) + chance);
  }

  /** The most that the chance of such a pair can be. Ask only once all pairs are added. */
  mostLikely(comparisons: Comparisons, pair: number): number {
    return this.#boundOf(this.differencesOf(comparisons, pair));
  }

  #boundOf(differences: number): number {
    const pairs = this.#pairs.get(differences) ?? 0;
    if (differences === 0 || pairs <= this.#few) return 1;
    let bound = this.#bounds.get(differences);
    if (bound !== undefined) return bound;
    let closer = 0;
    for (const { index } of this.#columns) {
      const fewer = differences & ~(1 << index);
      if (fewer !== differences) closer += (this.#pairs.get(fewer) ?? 0) * this.#boundOf(fewer);
    }
    // It falls steeply: among many lookalikes, the few errors cannot be told from them.
    bound = Math.min(1, (MOST_ERRORS * closer + this.#few) / pairs) ** 2;
    this.#bounds.set(differences, bound);
    return bound;
  }

  /** The identifying columns in which the pair differs, as bits. */
  differencesOf(comparisons: Comparisons, pair: number): number {
    return this.#columnsWhere(false, comparisons, pair);
  }

  agreementsOf(comparisons: Comparisons, pair: number): number {
    return this.#columnsWhere(true, comparisons, pair);
  }

  #columnsWhere(isAlike: boolean, comparisons: Comparisons, pair: number): number {
    let columns = 0;
    for (const { index, leastAlike } of this.#columns) {
      const similarity = comparisons[pair * this.#width + 2 * index];
      if (similarity !== MISSING && levelOf(similarity) >= leastAlike === isAlike) columns |= 1 << index;
    }
    return columns;
  }
}

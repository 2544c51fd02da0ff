/** The weight by which a pair must be ahead to stand out. */
const CLEAR_LEAD = 0.7;

/** The weights of each record's two best pairs, or 0 where it has none that weigh more. */
export class Leads {
  readonly #bests: Float32Array;
  readonly seconds: Float32Array;

  constructor(records: number) {
    this.#bests = new Float32Array(records);
    this.seconds = new Float32Array(records);
  }

  add(record: number, weight: number): void {
    if (weight <= this.seconds[record]) return;
    this.seconds[record] = Math.min(this.#bests[record], weight);
    this.#bests[record] = Math.max(this.#bests[record], weight);
  }

  /** Whether a pair of this weight is well ahead of the record's other pairs. */
  standsOut(record: number, weight: number): boolean {
    return weight >= this.seconds[record] + CLEAR_LEAD;
  }
}

// The rows that a later run will meet again are known by 64 bits of a hash.
import { hash } from 'node:crypto';
import { formatCount } from '../../core/diagnostics/counts.js';
import { Failure } from '../../core/diagnostics/problems.js';

const BYTES = 8;
const MOST_ROWS = 10_000_000;

/** Gives the text of a row's column, or null. */
export type RowTexts = (column: string) => string | null;

export interface RememberedRows {
  /** The columns that the fingerprints cover, sorted. */
  readonly columns: readonly string[];
  /** Sorted, in base 64. One that is there twice stands for two equal rows. */
  readonly fingerprints: string;
}

export const countOf = ({ fingerprints }: RememberedRows): number => Buffer.byteLength(fingerprints, 'base64') / BYTES;

export const fingerprintOf = (columns: readonly string[], texts: RowTexts): bigint =>
  BigInt(`0x${hash('sha256', JSON.stringify(columns.map(texts))).slice(0, 2 * BYTES)}`);

/** The rows that earlier runs gave. Each answers for one row of this run, so a twin that comes later is new. */
export class GivenRows {
  private readonly sorted: BigUint64Array;
  /** At the first of equal fingerprints, how many of them have been met. */
  private readonly met: Uint32Array;

  constructor(private readonly rows: RememberedRows) {
    const bytes = Buffer.from(rows.fingerprints, 'base64');
    this.sorted = new BigUint64Array(bytes.length / BYTES).map((_, at) => bytes.readBigUInt64LE(at * BYTES));
    this.met = new Uint32Array(this.sorted.length);
  }

  /** Judged by the columns that the rows had then, so a column that is added since makes no row new. */
  meet(texts: RowTexts): boolean {
    const { sorted, met } = this;
    if (sorted.length === 0) return false;
    const wanted = fingerprintOf(this.rows.columns, texts);
    let [first, end] = [0, sorted.length];
    while (first < end) {
      const middle = (first + end) >>> 1;
      if (sorted[middle] < wanted) first = middle + 1;
      else end = middle;
    }
    if (sorted[first + met[first]] !== wanted) return false;
    met[first]++;
    return true;
  }

  *unmet(): Generator<bigint> {
    const { sorted, met } = this;
    for (let [at, first] = [0, 0]; at < sorted.length; at++) {
      if (sorted[at] !== sorted[first]) first = at;
      if (at - first >= met[first]) yield sorted[at];
    }
  }
}

/** The rows that this run leaves for the next to know. */
export class RowMemory {
  private fingerprints = new BigUint64Array(1024);
  private count = 0;

  constructor(
    readonly columns: readonly string[],
    private readonly hint: string,
  ) {}

  add(fingerprint: bigint): void {
    if (this.count === MOST_ROWS) {
      const message = `more than ${formatCount(MOST_ROWS)} rows would have to be remembered, so that none comes twice`;
      throw new Failure('limit', message, { hint: this.hint });
    }
    if (this.count === this.fingerprints.length) {
      const larger = new BigUint64Array(2 * this.count);
      larger.set(this.fingerprints);
      this.fingerprints = larger;
    }
    this.fingerprints[this.count++] = fingerprint;
  }

  packed(): RememberedRows {
    const bytes = Buffer.alloc(this.count * BYTES);
    const sorted = this.fingerprints.subarray(0, this.count).sort();
    sorted.forEach((fingerprint, at) => bytes.writeBigUInt64LE(fingerprint, at * BYTES));
    return { columns: this.columns, fingerprints: bytes.toString('base64') };
  }
}

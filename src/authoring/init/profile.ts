import type { Batch } from '../../core/batch/batch.js';
import { wordsOf } from '../../core/text/name-words.js';
import { keyOf } from '../../core/values/compare.js';
import {
  BOOLEAN,
  type DataType,
  DATE,
  DOUBLE,
  type Field,
  INT,
  isNumeric,
  TIMESTAMP,
} from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';

const DAY = String.raw`(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})`;

// Narrow on purpose: a leading zero, a plus sign or more digits than a double holds mark a code, which stays text.
const spellings: readonly (readonly [DataType, RegExp])[] = [
  [INT, /^-?(0|[1-9]\d{0,11})$/],
  [INT, /^-?(0|[1-9]\d{0,2}([, \u00a0\u202f]\d{3}){0,3})$/],
  [DOUBLE, /^-?(0|[1-9]\d{0,11})([.,]\d{1,17})?$/],
  [DATE, new RegExp(`^${DAY}$`)],
  [TIMESTAMP, new RegExp(String.raw`^${DAY}[ T]\d\d?:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d)?$`)],
  [BOOLEAN, /^(true|false)$/i],
];

const CODE_WORDS =
  /^(id|key|code|ref|no|nr|num|number|numero|zip|zipcode|postcode|postal|cp|insee|sire[nt]|phone|tel|fax|ean|isbn|sku)$/;

/** What the values of one column have in common. */
export class ColumnProfile {
  private fitting = spellings;
  private values = 0;
  /** Dropped at the first NULL or repeat. */
  private distinct: Set<unknown> | undefined = new Set();
  largest = 0;

  constructor(readonly field: Field) {}

  add({ columns, schema }: Batch): void {
    const toKey = keyOf(this.field.type);
    for (const value of columns[schema.indexOf(this.field)]) {
      if (value === null || this.distinct?.has(toKey(value))) this.distinct = undefined;
      if (value !== null) this.note(value, toKey(value));
    }
  }

  get looksLikeCode(): boolean {
    return wordsOf(this.field.name).some((word) => CODE_WORDS.test(word));
  }

  get couldBeKey(): boolean {
    return this.distinct !== undefined && this.values > 0;
  }

  /** The types that a text column might be declared as, likeliest first. */
  get guesses(): DataType[] {
    if (this.field.type.kind !== 'STRING' || this.values === 0) return [];
    return [...new Set(this.fitting.map(([type]) => type))].filter((type) => !(isNumeric(type) && this.looksLikeCode));
  }

  private note(value: Value, key: unknown): void {
    this.values++;
    this.distinct?.add(key);
    if (typeof value === 'string' && this.fitting.length > 0)
      this.fitting = this.fitting.filter(([, pattern]) => pattern.test(value));
    const number = typeof value === 'string' ? Number(value.replace(',', '.')) : value;
    if (typeof number === 'number') this.largest = Math.max(this.largest, Math.abs(number));
  }
}

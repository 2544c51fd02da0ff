import type { GeoPoint } from '../../../../sdk/index.js';
import { foldText } from '../../../../sdk/values.js';
import { withRoom } from './arrays.js';
import { Dictionary } from './dictionary.js';

/** `integer` and `date` may be mistyped as well as near. `exact` is only ever equal or not. */
export type Comparison = 'text' | 'integer' | 'number' | 'date' | 'point' | 'exact';

const NUMBER = /^-?\d+(\.\d+)?$/;
const FIRST_OF_NUMBER = /^[-\d]/;

/** One column's values in all rows: those of the left input, then those of the right. */
export class ColumnValues {
  readonly dictionary = new Dictionary();
  /** For each row, its value's number in the dictionary, or -1 where it is missing. */
  ofRow = new Int32Array(64);
  rows = 0;
  /** For each value, its place on a scale or NaN; for a point, its latitude. */
  positions = new Float64Array(64);
  longitudes = new Float64Array(0);
  #numbers = 0;
  #fractions = 0;

  constructor(private readonly declared: Comparison) {}

  /** Text that holds prices or measures, as an undeclared column of a CSV file may, is compared as numbers. */
  get comparison(): Comparison {
    const { size } = this.dictionary;
    const holdsMeasures = this.#numbers >= 0.95 * size && this.#fractions > 0.1 * size;
    return this.declared === 'text' && holdsMeasures ? 'number' : this.declared;
  }

  addMissing(): void {
    this.#addRow(-1);
  }

  addText(text: string): void {
    const known = this.dictionary.size;
    const number = FIRST_OF_NUMBER.test(text) ? NUMBER.exec(text) : null;
    const hasFraction = number?.[1] !== undefined;
    const value = number
      ? this.dictionary.add(hasFraction ? text.replace(/\.?0{0,40}$/, '') : text, true)
      : this.dictionary.add(foldText(text), false);
    this.#addRow(value);
    if (value < known) return;
    this.#place(value, number ? Number(text) : NaN);
    if (number) this.#numbers++;
    if (hasFraction) this.#fractions++;
  }

  /** A value that is equal to another just where `text` is. */
  addExact(text: string, position = NaN): number {
    const value = this.dictionary.add(text, true);
    this.#addRow(value);
    if (value >= 0) this.#place(value, position);
    return value;
  }

  addPoint({ lat, lon }: GeoPoint): void {
    const value = this.addExact(`${Math.round(lat * 1e6)} ${Math.round(lon * 1e6)}`, Math.round(lat * 1e6) / 1e6);
    this.longitudes = withRoom(this.longitudes, value + 1);
    this.longitudes[value] = Math.round(lon * 1e6) / 1e6;
  }

  #addRow(value: number): void {
    this.ofRow = withRoom(this.ofRow, this.rows + 1);
    this.ofRow[this.rows++] = value;
  }

  #place(value: number, position: number): void {
    this.positions = withRoom(this.positions, value + 1);
    this.positions[value] = position;
  }
}

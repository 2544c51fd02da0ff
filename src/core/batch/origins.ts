import { type Batch, fileOf, labelsAt, type Origins } from './batch.js';
import { type StoredColumn, valuesOf } from './column.js';
import { type Labels, unionOfAll, unionOfLabels } from './labels.js';
import { marksOf, openMark, rowTextsOf, trailAt, withMarks } from './trails.js';

// Every way in which one row comes to rest on several: a pair, a group, or all of an input. Actions combine origins
// only through this file. The result has the file and line of the first row, the labels of all, and the others in its
// trail.

/** Each row of `left`, with the labels of `right` at the same index too. */
export function pairedOrigins(left: Origins, right: Pick<Origins, 'labels'>): Origins {
  if (!right.labels) return left;
  return { ...left, labels: left.lines.map((_, row) => unionOfLabels(labelsAt(left, row), labelsAt(right, row))) };
}

/** Each row of `left` beside its partner, whose index in `right` is in `partners`. An index outside `right` is none. */
export function joinedOrigins(node: string, left: Origins, right: Origins, partners: ArrayLike<number>): Origins {
  const has = (row: number): boolean => partners[row] >= 0 && partners[row] < right.lines.length;
  const labels = right.labels && left.lines.map((_, row) => (has(row) ? labelsAt(right, partners[row]) : ''));
  const paired = pairedOrigins(left, { labels });
  if (right.trails === undefined) return paired;
  const [start, textOf] = [openMark(node, 'with'), rowTextsOf(right)];
  return withMarks(paired, (row) => (has(row) ? `${start}${textOf(partners[row])}]` : ''));
}

/** The labels that any of the rows has. */
export const allLabelsOf = ({ labels = '' }: Origins): Labels =>
  typeof labels === 'string' ? labels : unionOfAll(labels);

/** The same rows, of which each may also hold values that have these labels. */
export function withLabels(batch: Batch, added: Labels): Batch {
  if (added === '') return batch;
  const { labels: own = '' } = batch.origins;
  const labels = typeof own === 'string' ? unionOfLabels(own, added) : own.map((one) => unionOfLabels(one, added));
  return { ...batch, origins: { ...batch.origins, labels } };
}

/** How many rows of a group its trail names. */
const ROWS_NAMED = 5;
const BYTES_OF_A_TEXT = 200;

/** The origins of groups of rows. Groups are numbered from 0 in the order in which they were opened. */
export class GroupOrigins {
  readonly #files: string[] = [];
  readonly #lines: number[] = [];
  readonly #labels: Labels[] = [];
  /** Where rows have trails: how many each group has, and the texts of the first. */
  readonly #counts: number[] = [];
  /** Empty while a group has only the row that opened it, and that has no marks. */
  readonly #firsts: string[] = [];
  readonly #start?: string;
  /** About what those texts take. */
  trailBytes = 0;

  /** With the id of the node, groups get trails. */
  constructor(node?: string) {
    this.#start = node === undefined ? undefined : openMark(node, 'group');
  }

  get size(): number {
    return this.#lines.length;
  }

  /** Gives the number of a new group, whose first row is at this place. */
  open(file: string, line: number): number {
    this.#files.push(file);
    this.#labels.push('');
    return this.#lines.push(line) - 1;
  }

  /** Adds each row to the group of that number, unless it is -1. */
  add(origins: Origins, groups: Int32Array): void {
    if (origins.trails !== undefined && this.#start) this.#addTrails(origins, groups, this.#start);
    if (!origins.labels) return;
    groups.forEach((group, row) => {
      if (group >= 0) this.#labels[group] = unionOfLabels(this.#labels[group], labelsAt(origins, row));
    });
  }

  /** Takes out the first `length` groups. The others move down. */
  take(length: number): Origins {
    const labels = this.#labels.splice(0, length);
    let origins: Origins = { file: this.#files.splice(0, length), lines: this.#lines.splice(0, length) };
    if (labels.some(Boolean)) origins = { ...origins, labels };
    if (this.#counts.length === 0) return origins;
    const firsts = this.#firsts.splice(0, length);
    const openerOf = rowTextsOf(origins);
    const trails = this.#counts
      .splice(0, length)
      .map((count, at) => `${this.#start},${count}${firsts[at] || (count === 1 ? openerOf(at) : '')}]`);
    return { ...origins, trails };
  }

  /** A row may sum up a part of its group, and then has the mark that `take` gave it. */
  #addTrails(origins: Origins, groups: Int32Array, start: string): void {
    const [textOf, openerOf] = [rowTextsOf(origins), rowTextsOf({ file: this.#files, lines: this.#lines })];
    const { file, lines } = origins;
    const isOpener = (row: number, group: number): boolean =>
      lines[row] === this.#lines[group] && (typeof file === 'string' ? file : file[row]) === this.#files[group];
    while (this.#counts.length < this.size) this.#firsts[this.#counts.push(0) - 1] = '';
    groups.forEach((group, row) => {
      if (group < 0) return;
      const [trail, room] = [trailAt(origins, row), ROWS_NAMED - this.#counts[group]];
      const isPart = trail.startsWith(start);
      this.#counts[group] += isPart ? parseInt(trail.slice(start.length + 1)) : 1;
      if (room <= 0) return;
      if (room === ROWS_NAMED && trail === '' && isOpener(row, group)) return;
      let text = isPart ? `,${JSON.stringify(marksOf(trail)[0].slice(3, 3 + room)).slice(1, -1)}` : textOf(row);
      if (room < ROWS_NAMED && this.#firsts[group] === '') text = openerOf(group) + text;
      this.#firsts[group] += text;
      this.trailBytes += text.length + BYTES_OF_A_TEXT;
    });
  }
}

/**
 * Gives each different file and set of labels a number, so that an origin can pass through a table as two integers.
 * A trail needs a column of its own.
 */
export class OriginNumbers {
  readonly #files: string[] = [];
  readonly #labels: Labels[] = [];
  readonly #numbers = new Map<Labels, Map<string, number>>();

  get hasLabels(): boolean {
    return [...this.#numbers.keys()].some(Boolean);
  }

  numbersOf(batch: Batch): number[] {
    const { file, lines, labels = '' } = batch.origins;
    if (typeof file === 'string' && typeof labels === 'string') {
      return new Array<number>(batch.length).fill(this.#numberOf(file, labels));
    }
    return lines.map((_, row) => this.#numberOf(fileOf(batch, row), labelsAt(batch.origins, row)));
  }

  /** A number is NULL where there is no row, as beside a left row without a partner. */
  originsOf(numbers: readonly (number | null)[], lines: readonly number[], trails?: StoredColumn): Origins {
    const each = (texts: readonly string[]): string[] =>
      numbers.map((number) => (number === null ? '' : texts[number]));
    let origins: Origins = { file: this.#files.length === 1 ? this.#files[0] : each(this.#files), lines };
    if (this.hasLabels) origins = { ...origins, labels: each(this.#labels) };
    if (!trails) return origins;
    const texts = valuesOf(trails) as readonly (string | null)[];
    return { ...origins, trails: texts.some(Boolean) ? texts.map((text) => text ?? '') : '' };
  }

  #numberOf(file: string, labels: Labels): number {
    let byFile = this.#numbers.get(labels);
    if (!byFile) this.#numbers.set(labels, (byFile = new Map<string, number>()));
    let number = byFile.get(file);
    if (number === undefined) {
      this.#labels.push(labels);
      byFile.set(file, (number = this.#files.push(file) - 1));
    }
    return number;
  }
}

import { type Batch, originOf, type RunContext, type StoredColumn, type Value, valueAt } from '../../../sdk/index.js';
import { foldText, formatCount, quote } from '../../../sdk/values.js';
import type { JoinShape } from './shape.js';

/** The rows that are looked at, which bounds what a large join pays for the hint. */
const MOST_LEFT_ROWS = 10_000;
export const MOST_RIGHT_ROWS = 200_000;

const SPACES = /\s+/g;

/** A left row without a partner: its `file:line`, and then its key. */
export type Miss = readonly [origin: string, ...key: string[]];

/** For each column of the key, whether it is text. */
const textKeysOf = ({ pairs, schemas }: JoinShape): boolean[] =>
  pairs.map(({ left, right }) =>
    [schemas.left[left.index], schemas.right[right.index]].every(({ type }) => type.kind === 'STRING'),
  );

function keyAt(keys: readonly StoredColumn[], row: number): string[] | undefined {
  const values = keys.map((column) => valueAt(column, row));
  return values.includes(null) ? undefined : values.map(String);
}

/** Gives the function that lists a batch's rows without a partner, until it has listed as many as are looked at. */
export function missListerOf(
  shape: JoinShape,
): (batch: Batch, keys: () => readonly StoredColumn[], isUnmatched: (row: number) => boolean) => Miss[] {
  let room = textKeysOf(shape).includes(true) ? MOST_LEFT_ROWS : 0;
  return (batch, keys, isUnmatched) => {
    const misses: Miss[] = [];
    let columns: readonly StoredColumn[] | undefined;
    for (let row = 0; row < batch.length && misses.length < room; row++) {
      const key = isUnmatched(row) ? keyAt((columns ??= keys()), row) : undefined;
      if (key) misses.push([originOf(batch, row), ...key]);
    }
    room -= misses.length;
    return misses;
  };
}

/** Finds the left rows that would have a partner but for case, spaces or accents. */
export class NearMisses {
  private readonly isText: readonly boolean[];
  private readonly misses: Miss[] = [];

  constructor(shape: JoinShape) {
    this.isText = textKeysOf(shape);
  }

  add(misses: readonly Miss[]): void {
    this.misses.push(...misses.slice(0, MOST_LEFT_ROWS - this.misses.length));
  }

  /** Says so in the summary. `rightKeys` gives batches of the right keys alone, and is called only if a row has missed. */
  async report(context: RunContext, rightKeys: () => AsyncIterable<Batch> | Iterable<Batch>): Promise<void> {
    if (this.misses.length === 0) return;
    const looseKeys = this.misses.map((miss) => this.loosened((at) => miss[at + 1]));
    const partners = new Map<string | undefined, Miss | null>(looseKeys.map((key) => [key, null]));
    let seen = 0;
    for await (const batch of rightKeys()) {
      const { columns } = batch;
      for (let row = 0; row < batch.length && seen < MOST_RIGHT_ROWS; row++, seen++) {
        const loose = this.loosened((at) => columns[at][row]);
        if (loose === undefined || partners.get(loose) !== null) continue;
        partners.set(loose, [originOf(batch, row), ...columns.map((column) => String(column[row]))]);
      }
      if (seen === MOST_RIGHT_ROWS) break;
    }
    const near = [...looseKeys.keys()].filter((at) => partners.get(looseKeys[at]));
    if (near.length === 0) return;
    const isPart = seen === MOST_RIGHT_ROWS || this.misses.length === MOST_LEFT_ROWS;
    const show = ([origin, ...key]: Miss): string =>
      context.hasTakenMarkedRows() ? origin : `${key.map(quote).join(', ')} at ${origin}`;
    const example = [this.misses[near[0]], partners.get(looseKeys[near[0]]) as Miss].map(show).join(' and ');
    context.note(
      `left rows that miss a partner only by case, spaces or accents: ${isPart ? 'at least ' : ''}${formatCount(near.length)}, ` +
        `such as ${example}; fold_text and squish clean such keys`,
    );
  }

  /** Undefined for a key with a NULL, which has no partner. */
  private loosened(partAt: (at: number) => Value): string | undefined {
    let loose = '';
    for (let at = 0; at < this.isText.length; at++) {
      const part = partAt(at);
      if (part === null) return undefined;
      loose += `${at > 0 ? '\t' : ''}${this.isText[at] ? foldText(part as string).replace(SPACES, '') : part}`;
    }
    return loose;
  }
}

// `incremental` for an API. The server may or may not leave the old records out, so each is judged here.
import {
  checkOverlap,
  checkStart,
  compareAs,
  type Cursor,
  type CursorKind,
  fingerprintOf,
  GivenRows,
  type IncrementalParams,
  instantOf,
  isOfKind,
  nextStart,
  NO_ROWS,
  RowMemory,
  type RowTexts,
  saveCursor,
} from '../../../sdk/actions.js';
import type { Layout } from '../../../sdk/formats.js';
import { Failure, type Json, JSON_TYPE, type RunContext, textOf } from '../../../sdk/index.js';
import { findName, formatJson, isJsonObject, namesOf, quote } from '../../../sdk/values.js';

export interface Details {
  /** The API writes the values as numbers, and not in quotes. */
  readonly isNumber: boolean;
  /** Where no `schema` gives it: that of the last run with records, for one without. */
  readonly layout?: Layout;
}

export interface Increment {
  readonly identity: Required<Pick<Cursor, 'column' | 'source'>>;
  readonly overlap: IncrementalParams['overlap'];
  readonly before?: Cursor<Details>;
}

/** A start that was given before any record was seen is a number if it is written as one. */
export const isNumberIn = ({ kind, from = '', details }: Cursor<Details>): boolean =>
  kind === undefined ? /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(from) : (details?.isNumber ?? false);

/** After more records than this, the cursor moves on whatever has changed. */
const MOST_HELD = 2_000_000;

const jsonText = textOf(JSON_TYPE);

function fieldOf(record: Json, name: string): Json {
  if (!isJsonObject(record)) return record;
  const names = record.has(name) ? [name] : [...record.keys()];
  return record.get(names[findName(names, name)]) ?? null;
}

/** Ids of one length, such as ULIDs, rise as their characters do. Days that start with the day or the month do not. */
const isRisingId = (text: string): boolean => /^[\w-]+$/.test(text) && !/^\d\d?-\w+-\d+$/.test(text);

/** Those with a value are held until the highest one is known. */
interface Met {
  readonly value: string;
  readonly fingerprint: bigint;
}

export class NewRecords {
  private readonly given: GivenRows;
  private readonly memory: RowMemory;
  private recent: Met[] = [];
  private pruneAt = 10_000;
  private kind: CursorKind | undefined;
  private last: string | undefined;
  private isNumber: boolean;
  private pages = 0;
  /** The records with an `id` on the page before. */
  private lastPage = new Set<string>();
  private hasChangedMeanwhile = false;
  /** Those that `recent` has let go, and that a cursor which is held back must know. */
  private readonly passed: bigint[] = [];

  constructor(
    private readonly increment: Increment,
    private readonly layout: Layout,
    private readonly run: RunContext,
  ) {
    const { before } = increment;
    const hint = `they are those whose "${increment.identity.column}" is missing, in the future, the highest, or within "overlap" of it`;
    this.given = new GivenRows(before?.given ?? NO_ROWS);
    this.memory = new RowMemory(namesOf(layout.columns).sort(), hint);
    [this.kind, this.last, this.isNumber] = [before?.kind, before?.last, before !== undefined && isNumberIn(before)];
  }

  newIn(page: readonly Json[]): Json[] {
    const texts = page.map((record) => (isJsonObject(record) && record.has('id') ? formatJson(record) : undefined));
    // A record that is added further up pushes the last one of a page onto the next. That is no twin.
    const fresh = page.filter((record, at) => !this.lastPage.has(texts[at] ?? '') && this.isNew(record));
    this.lastPage = new Set(texts.filter((text) => text !== undefined));
    this.pages++;
    return fresh;
  }

  private isNew(record: Json): boolean {
    const from = this.increment.before?.from;
    const value = this.valueOf(record);
    if (value !== undefined && from !== undefined && this.compare(value, from) < 0) return false;
    const texts: RowTexts = (column) => formatJson(fieldOf(record, column));
    const fingerprint = fingerprintOf(this.memory.columns, texts);
    if (value === undefined) this.memory.add(fingerprint);
    else this.meet({ value, fingerprint });
    if (this.given.meet(texts)) return false;
    // A second less, since a server may cut its times to seconds.
    this.hasChangedMeanwhile ||=
      this.kind === 'time' && value !== undefined && (instantOf(value) as bigint) > this.run.now - 1_000_000n;
    return true;
  }

  async save(): Promise<void> {
    const { identity, before } = this.increment;
    const { kind, last, memory, isNumber } = this;
    const reached = this.prune();
    // A record that changes while the pages are read may move to the end, and so pull an unread one onto a read page.
    const isHeld = this.hasChangedMeanwhile && this.pages > 1 && last !== undefined && this.passed.length < MOST_HELD;
    const from = isHeld ? this.heldStart() : reached;
    const waiting = isHeld ? { value: last, transactions: [] } : undefined;
    if (isHeld) this.run.note('records changed while the pages were read, so the next run looks at these pages again');
    for (const fingerprint of isHeld ? this.passed : []) memory.add(fingerprint);
    for (const { fingerprint } of this.recent) memory.add(fingerprint);
    // A record that the pages have skipped this time may be back the next.
    const mayBeBack = from === before?.from && String(before?.given.columns) === String(memory.columns);
    for (const fingerprint of mayBeBack ? this.given.unmet() : []) memory.add(fingerprint);
    const details = { isNumber, layout: this.layout.declared.length > 0 ? undefined : this.layout };
    await saveCursor(this.run, { ...identity, kind, from, waiting, last, given: memory.packed(), details }, before);
  }

  /** Undefined where the record has none that can be compared. */
  private valueOf(record: Json): string | undefined {
    const { column } = this.increment.identity;
    const json = fieldOf(record, column);
    if (json === null || json === '') return undefined;
    const text = jsonText(json);
    if (this.kind === undefined) {
      this.kind = (['time', 'number'] as const).find((kind) => isOfKind(text, kind)) ?? 'text';
      this.isNumber = typeof json !== 'string';
      checkOverlap(this.increment.overlap, this.kind, column);
      if (this.increment.before) checkStart(this.increment.before, this.kind, this.run.node);
    }
    if (this.kind !== 'text') return isOfKind(text, this.kind) ? text : undefined;
    if (typeof json === 'string' && isRisingId(text) && text.length === (this.last ?? text).length) return text;
    throw new Failure(
      'unordered-values',
      `it cannot be told how the API orders "${column}", which holds ${quote(text)}`,
      {
        param: ['incremental'],
        hint: 'name a field of numbers, of ISO dates or timestamps, or of ids of one length',
      },
    );
  }

  private compare(left: string, right: string): number {
    return compareAs(this.kind as CursorKind, left, right);
  }

  private meet(met: Met): void {
    // While the pages are read, a record on an earlier one may change. So no time counts that is later than the start.
    const isPast = this.kind !== 'time' || (instantOf(met.value) as bigint) <= this.run.now;
    if (isPast && (this.last === undefined || this.compare(met.value, this.last) > 0)) this.last = met.value;
    if (this.recent.push(met) < this.pruneAt) return;
    this.prune();
    this.pruneAt = Math.max(this.pruneAt, 2 * this.recent.length);
  }

  /** What an earlier run held back has been read twice by now. */
  private heldStart(): string | undefined {
    const { overlap, before: { from, waiting } = {} } = this.increment;
    return waiting ? nextStart(waiting.value, { from, kind: 'time', overlap }, this.run) : from;
  }

  /** Forgets the records that the next run will not look at, and gives where that starts. */
  private prune(): string | undefined {
    const { overlap, before } = this.increment;
    if (this.last === undefined) return before?.from;
    const from = nextStart(this.last, { from: before?.from, kind: this.kind as CursorKind, overlap }, this.run);
    const held = this.kind === 'time' ? this.heldStart() : from;
    this.recent = this.recent.filter(({ value, fingerprint }) => {
      if (this.compare(value, from) >= 0) return true;
      const mayBeNeeded = held === undefined || this.compare(value, held) >= 0;
      if (mayBeNeeded && this.passed.length < MOST_HELD) this.passed.push(fingerprint);
      return false;
    });
    return from;
  }
}

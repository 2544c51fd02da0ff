// What a reader with `incremental` keeps from run to run. Of the rows before `from`, all have been given. Of the
// others, and of those that have no value, exactly the `given` ones have. So any `from` is right, once no row can still
// appear before it, and a later one only saves work.
import { counted } from '../../core/diagnostics/counts.js';
import { Failure, Mistake } from '../../core/diagnostics/problems.js';
import { countOf, type RememberedRows } from './fingerprints.js';
import { type CursorKind, isOfKind } from './values.js';

/** Users keep these for ever: a change takes a new number, and a way up from this one. */
const FORMAT = 1;

/** Digests of what the rows come from. */
export interface CursorSource {
  readonly place: string;
  readonly request: string;
  readonly variables: string;
}

export interface Cursor<Details = unknown> {
  readonly column: string;
  /** Undefined where the user has said that the cursor holds for whatever the node reads next. */
  readonly source?: CursorSource;
  /** Known once the column has had a value. */
  readonly kind?: CursorKind;
  readonly from?: string;
  /** The highest value that was met. */
  readonly last?: string;
  readonly given: RememberedRows;
  /** A value that `from` can move to once these transactions of the source have ended. */
  readonly waiting?: { readonly value: string; readonly transactions: readonly string[] };
  /** What the reader keeps beside it. */
  readonly details?: Details;
}

export const NO_ROWS: RememberedRows = { columns: [], fingerprints: '' };

export const formatCursor = (cursor: Cursor): string => JSON.stringify({ cursorFormat: FORMAT, ...cursor });

export const isCursor = (text: string): boolean => text.startsWith('{"cursorFormat":');

export function parseCursor<Details>(text: string): Cursor<Details> {
  const { cursorFormat, ...cursor } = (isCursor(text) ? JSON.parse(text) : {}) as Cursor<Details> & {
    cursorFormat?: number;
  };
  if (cursorFormat === FORMAT) return cursor;
  throw new Failure('state-format', 'what the home folder keeps for this node is no cursor that this version knows', {
    hint: 'use a newer Finishline, or set "state" to a new name to start afresh',
  });
}

export function describeCursor(text: string): string {
  const { column, from, last, given } = parseCursor(text);
  const start = from === undefined ? 'the start' : from;
  const known = `the next run looks from ${start}, and knows ${counted(countOf(given), 'row')} there`;
  return last === undefined ? `"${column}": ${known}` : `"${column}" has reached ${last}; ${known}`;
}

/** The cursor for a run that gives every row from `from` on. Where it has no kind yet, that run checks the value. */
export function rewound(cursor: Omit<Cursor, 'given'>, from: string): Cursor {
  if (!isOfKind(from, cursor.kind ?? 'text')) {
    throw new Mistake('bad-option', `"${cursor.column}" holds ${cursor.kind}s, and ${from} is none`, {
      hint: `write it like ${cursor.last ?? cursor.from}`,
    });
  }
  return { column: cursor.column, kind: cursor.kind, from, given: NO_ROWS, details: cursor.details };
}

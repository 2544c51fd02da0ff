// How far a cursor may move: only up to where no row can still appear.
import { setTimeout } from 'node:timers/promises';
import {
  compareAs,
  type Cursor,
  type IncrementalParams,
  instantOf,
  isOfKind,
  nextStart,
} from '../../../sdk/actions.js';
import type { Database, OpenTransaction } from '../../../sdk/databases.js';
import type { RunContext } from '../../../sdk/index.js';
import { formatTimestamp } from '../../../sdk/values.js';
import type { Window } from './window.js';

/** Milliseconds between looks. Most transactions are over by the second. */
const PAUSES = [20, 80, 200, 400, 800];

type Waiting = NonNullable<Cursor['waiting']>;

export interface Advance {
  /** Where the next run looks from. */
  readonly from?: string;
  readonly waiting?: Waiting;
}

interface Source {
  readonly run: RunContext;
  readonly database: Database;
  readonly window: Window;
}

/** A time in the future is a slip, or local. Either way, rows before it are still to come. */
export async function highestIn({ run, database, window }: Source): Promise<string | undefined> {
  const { kind } = window.column;
  const ceiling = kind === 'time' ? formatTimestamp(run.now) : undefined;
  const value = await run.databases.readText(database, window.highestValue(ceiling));
  if (value === undefined || !isOfKind(value, kind)) return undefined;
  return kind === 'time' && value.length > 10 ? formatTimestamp(instantOf(value) as bigint) : value;
}

const openUpTo = ({ run, database, window }: Source, value: string): Promise<OpenTransaction[]> =>
  run.databases.openTransactions(database, window.rowsUpTo(value), window.column);

async function stillOpen(source: Source, { value, transactions }: Waiting): Promise<string[]> {
  const ids = new Set((await openUpTo(source, value)).map(({ id }) => id));
  return transactions.filter((id) => ids.has(id));
}

/** `value`, or an earlier one, with the transactions that may still bring rows before it. */
async function settle(source: Source, highest: string): Promise<Waiting> {
  const open = await openUpTo(source, highest);
  const starts = open.flatMap(({ since }) => since ?? []);
  const value = starts.reduce((least, start) => (compareAs('time', start, least) < 0 ? start : least), highest);
  let transactions = [...new Set(open.filter(({ since }) => since === undefined).map(({ id }) => id))];
  for (const pause of source.run.mode === 'preview' ? [] : PAUSES) {
    if (transactions.length === 0) break;
    await setTimeout(pause, undefined, { signal: source.run.signal });
    transactions = await stillOpen(source, { value, transactions });
  }
  return { value, transactions };
}

/** Before the rows are read, so that they include those of every transaction that is found to have ended. */
export async function advance(
  source: Source,
  highest: string | undefined,
  earlier: Waiting | undefined,
  overlap: IncrementalParams['overlap'],
): Promise<Advance> {
  const { from, column } = source.window;
  const upTo = (value: string): string => nextStart(value, { from, kind: column.kind, overlap }, source.run);
  if (highest === undefined) return { from };
  const waiting = await settle(source, highest);
  if (waiting.transactions.length === 0) return { from: upTo(waiting.value) };
  source.run.note('another transaction is open and may yet commit earlier rows, so the next run looks at these again');
  if (!earlier) return { from, waiting };
  const isOver = (await stillOpen(source, earlier)).length === 0;
  return isOver ? { from: upTo(earlier.value), waiting } : { from, waiting: earlier };
}

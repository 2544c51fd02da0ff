// What the readers with `incremental` share.
import { z } from 'zod';
import { counted } from '../../core/diagnostics/counts.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { digestOf } from '../../core/disk/digests.js';
import { jsonOf } from '../../core/json/index.js';
import type { CheckContext } from '../action/check-context.js';
import { param } from '../action/params.js';
import type { RunContext } from '../action/run-context.js';
import { refuseIdleState, stateParam } from '../action/state-param.js';
import { type Cursor, type CursorSource, formatCursor, parseCursor } from './cursor.js';
import { countOf } from './fingerprints.js';
import { backBy, compareAs, type CursorKind, isOfKind, type Overlap, SPAN } from './values.js';

export const incrementalParams = {
  incremental: param
    .column()
    .optional()
    .describe(
      'A column that rises when a row is added or changed. Only the rows that are new since the last run that ' +
        'succeeded are given.',
    ),
  overlap: z
    .union([z.number().min(0), z.string().regex(SPAN)], { error: 'must be a number, or a span such as "10 minutes"' })
    .optional()
    .describe(
      'With `incremental`: how far before the last value to look for rows that came late, as a number or a span ' +
        'such as "10 minutes". No row comes twice.',
    ),
  state: stateParam,
};

export type IncrementalParams = Readonly<z.output<z.ZodObject<typeof incrementalParams>>>;

export const incrementalCounts = { old: 'With `incremental`: rows that were read again, and left out.' };

export function refuseIdleCursor(params: IncrementalParams): void {
  refuseIdleState(params, 'incremental');
  if (params.overlap === undefined) return;
  throw new Mistake('conflicting-parameters', '"overlap" has no effect without "incremental"', { param: ['overlap'] });
}

/** `request` is the text that selects the rows. Secrets, and what nodes publish, may change without selecting others. */
export function cursorSourceOf(
  place: string,
  request: string,
  values: readonly string[],
  context: CheckContext,
): CursorSource {
  const scope = context.scope([]);
  const names = [...request.matchAll(/\$([\p{L}\p{N}_]+)/gu)].map(([, name]) => name);
  const variables = names
    .filter((name) => scope.variableNames.includes(name))
    .map((name) => scope.variable([name]))
    .map(({ type, read }) => jsonOf(type)(read()));
  const open = [...values, ...variables].filter((text) => !context.state.holdsSecret(text));
  return { place: digestOf(place), request: digestOf(request), variables: digestOf(JSON.stringify(open)) };
}

/** `effect` is what going on would do. */
export function changedSource(what: string, effect: string, { node }: CheckContext, more = ''): Mistake {
  return new Mistake('changed-source', `${what} since the last run, so its cursor may not hold`, {
    param: ['incremental'],
    hint: `${more}"finishline state keep ${node}" goes on from the cursor, and ${effect}; "finishline state reset ${node}" gives every row again`,
  });
}

/** The cursor of the last run that succeeded, unless that read something else. */
export async function openCursor<Details>(
  { column, source }: Required<Pick<Cursor, 'column' | 'source'>>,
  { state }: IncrementalParams,
  context: CheckContext,
): Promise<Cursor<Details> | undefined> {
  const text = await context.state.read();
  const cursor = text === undefined ? undefined : parseCursor<Details>(text);
  if (!cursor?.source) return cursor;
  const refuse = (what: string, more?: string): never => {
    throw changedSource(what, 'no row before it comes', context, more);
  };
  if (cursor.column !== column) refuse(`"incremental" has changed from "${cursor.column}"`);
  if (cursor.source.place !== source.place) refuse('the database or server that the node reads has changed');
  if (cursor.source.request !== source.request) refuse('what the node asks for has changed');
  if (cursor.source.variables !== source.variables && state === undefined) {
    refuse(
      'a value in what the node asks for has changed',
      'a "state" such as "orders-${region}" keeps a cursor for each value, and a fixed name one for all; ',
    );
  }
  return cursor;
}

/** For a start that was given before any run had seen the column. */
export function checkStart({ column, from }: Cursor, kind: CursorKind, node: string): void {
  if (from === undefined || isOfKind(from, kind)) return;
  throw new Mistake('bad-option', `"${column}" holds ${kind}s, and the cursor was set to ${from}, which is none`, {
    param: ['incremental'],
    hint: `give "finishline state reset ${node} --from" ${kind === 'time' ? 'a time such as 2024-01-31T13:05:00Z' : 'a number'}`,
  });
}

/** Where the next run looks from, once the cursor has reached `value`. Never before `from`: those rows are forgotten. */
export function nextStart(
  value: string,
  { from, kind, overlap }: { from?: string; kind: CursorKind; overlap?: Overlap },
  run: RunContext,
): string {
  const next = backBy(value, overlap);
  if (from === undefined || kind === 'text' || compareAs(kind, next, from) >= 0) return next;
  if (overlap) run.note(`"overlap" reaches back only to ${from} so far, since earlier rows would come twice`);
  return from;
}

/** Takes effect at the finish line. */
export async function saveCursor(run: RunContext, cursor: Cursor, before: Cursor | undefined): Promise<void> {
  const { column, last } = cursor;
  if (!before && run.mode !== 'test') {
    const message = `the home folder has no cursor for this node, so every row counts as new. That is right for a first run; after any other, see that the home folder is the same. "finishline state reset GRAPH#${run.node} --from VALUE" starts a cursor at a value`;
    run.warn('no-cursor', message);
  } else if (before?.from !== undefined) run.note(`looked at "${column}" from ${before.from}`);
  if (last !== undefined) run.note(`read "${column}" up to ${last}`);
  else if (countOf(cursor.given) > 0) {
    run.note(`"${column}" has no usable value, so ${counted(countOf(cursor.given), 'row')} will be read again`);
  }
  const text = formatCursor(cursor);
  if (!before || text !== formatCursor(before)) await run.state.write(text);
}

import {
  changedSource,
  checkStart,
  countOf,
  type Cursor,
  type CursorKind,
  cursorSourceOf,
  fingerprintOf,
  GivenRows,
  type IncrementalParams,
  instantOf,
  isOfKind,
  NO_ROWS,
  openCursor,
  RowMemory,
  type RowTexts,
  saveCursor,
} from '../../../sdk/actions.js';
import { asText, type Database, type Query, type ResultColumn } from '../../../sdk/databases.js';
import {
  type CheckContext,
  type Code,
  commonType,
  type DataType,
  INT,
  Mistake,
  type RunContext,
} from '../../../sdk/index.js';
import { namesOf } from '../../../sdk/values.js';
import type { CompiledQuery } from '../query.js';
import { selectionOf, wordsOf } from '../query-outline.js';
import { advance, highestIn } from './advance.js';
import { checkOverlapFits, kindOf, kindOfStart, outerOrderOf, refuseLimit } from './check.js';
import { refuseFalseOrder, warnIfBehind } from './suspicions.js';
import { Window } from './window.js';

interface Details {
  /** The types that were measured, which a night with few rows could not tell. */
  readonly measured: readonly ResultColumn[];
}

export interface Reading {
  readonly database: Database;
  readonly code: Code;
  readonly query: CompiledQuery;
  /** As the database states them, and with the types that are declared. */
  readonly stated: readonly ResultColumn[];
  readonly declared: readonly ResultColumn[];
  readonly measure: (narrow: (query: Query) => Query) => Promise<readonly ResultColumn[]>;
}

export interface IncrementalRead {
  readonly columns: readonly ResultColumn[];
  readonly run: (context: RunContext) => Promise<void>;
}

function widest(now: DataType | undefined, before: DataType | undefined): DataType | undefined {
  if (now?.kind === 'DECIMAL' && before?.kind === 'DECIMAL') return now.scale > before.scale ? now : before;
  return now && before ? (commonType(now, before) ?? now) : (now ?? before);
}

/** The rows at the cursor are known by the columns that they had. */
function givenRowsOf(before: Cursor | undefined, names: readonly string[], context: CheckContext): Cursor['given'] {
  const lost = before?.given.columns.find((name) => !names.includes(name));
  if (!before || lost === undefined) return before?.given ?? NO_ROWS;
  if (!before.source || countOf(before.given) === 0) return NO_ROWS;
  throw changedSource(`the query has lost the column "${lost}"`, 'gives the rows at it once more', context);
}

export async function incrementalRead(
  params: IncrementalParams & { readonly incremental: string },
  { database, code, query, stated, declared, measure }: Reading,
  context: CheckContext,
): Promise<IncrementalRead> {
  const { engine } = database;
  const { cursors: sql } = await engine.driver();
  if (!sql)
    throw new Mistake('bad-parameter', `${engine.name} cannot be read so`, { param: ['incremental'], atKey: true });
  context.givesOnlyNew('incremental');
  const names = namesOf(stated);
  const index = context.column(params.incremental, ['incremental'], { schema: asText(stated) });
  const { name, type } = stated[index];
  const words = wordsOf(query.preliminary.text, engine.syntax);
  refuseLimit(words, code);
  const orderBy = outerOrderOf(words, stated, sql, code);
  const identity = { column: name, source: cursorSourceOf(database.label, selectionOf(words, name), [], context) };
  const kept = await context.remember('cursor', () => openCursor<Details>(identity, params, context));
  const isUntried = kept?.from !== undefined && kept.kind === undefined;
  const before = isUntried
    ? { ...kept, kind: kindOfStart(kept.from, stated[index], declared[index].type, engine) }
    : kept;
  if (isUntried) checkStart(kept, before?.kind as CursorKind, context.node);
  const remembered = givenRowsOf(before, names, context);
  const windowOf = (rows: Query, kind: CursorKind): Window => new Window(sql, rows, { name, kind, type }, before?.from);

  const measured = await measure((rows) => windowOf(rows, before?.kind ?? 'text').rows());
  const columns = measured.map((column, at) => {
    const earlier = before?.details?.measured.find((one) => one.name === column.name)?.type;
    return declared[at].needsMeasuring ? { name: column.name, type: widest(column.type, earlier) } : column;
  });
  const statedKind = kindOf(stated[index], columns[index].type, engine);
  // In SQLite, a text or a column without a type may well hold times, which only the values show.
  const mayBeTime = engine.hasLooseTypes && statedKind === 'text';
  const isUnknown = mayBeTime && !columns[index].type;
  const knownKind = before?.kind && (isUnknown || (mayBeTime && before.kind === 'time')) ? before.kind : statedKind;
  // A cursor that was text can go on once its column has been given the type that it should have had.
  const isRetyped = before?.kind === 'text' && (before.from === undefined || isOfKind(before.from, knownKind));
  if (before?.kind && before.kind !== knownKind && !isRetyped) {
    throw new Mistake('changed-source', `"${name}" held ${before.kind}s in the last run, and holds ${knownKind}s now`, {
      param: ['incremental'],
      hint: `"finishline state reset ${context.node}" gives every row again`,
    });
  }
  if (before?.kind || !mayBeTime) checkOverlapFits(params, knownKind, columns[index]);

  async function run(context: RunContext): Promise<void> {
    let window = windowOf(query.bound(), knownKind);
    let highest = await highestIn({ run: context, database, window });
    if (mayBeTime && !before?.kind && highest !== undefined && instantOf(highest) !== undefined) {
      window = window.with({ kind: 'time', from: undefined });
      highest = await highestIn({ run: context, database, window });
    }
    if (highest !== undefined && window.column.kind === 'text')
      await refuseFalseOrder(context, database, window, highest);
    if (highest !== undefined) checkOverlapFits(params, window.column.kind, columns[index]);
    else if (before?.last !== undefined && window.from !== undefined) await warnIfBehind(context, database, window);
    const next = await advance({ run: context, database, window }, highest, before?.waiting, params.overlap);

    const given = new GivenRows(remembered);
    const hint = next.waiting
      ? 'a transaction that is open holds the cursor back; run again when it has ended'
      : `they are those whose "${name}" is NULL, in the future, the highest, or within "overlap" of it; compute a finer column in the query`;
    const memory = new RowMemory(names.toSorted(), hint);
    const places = new Map(names.map((one, at) => [one, at]));
    let old = 0;
    function passes(textOf: (column: number) => string | null): boolean {
      const texts: RowTexts = (column) => textOf(places.get(column) as number);
      if (textOf(names.length) === '1') memory.add(fingerprintOf(memory.columns, texts));
      const isOld = given.meet(texts);
      old += Number(isOld);
      return !isOld;
    }
    const marked = [...columns, { name: 'finishline_mark', type: INT }];
    const outcomes = context.databases.read(database, window.markedRows(next.from, orderBy), marked, {
      ownColumns: 1,
      passes,
    });
    for await (const outcome of outcomes) await context.emit(outcome);
    context.count('old', old);

    const last = highest ?? before?.last;
    const kind = (last ?? next.from) === undefined ? undefined : window.column.kind;
    const details = { measured: columns.filter((_, at) => declared[at].needsMeasuring) };
    await saveCursor(context, { ...identity, kind, ...next, last, given: memory.packed(), details }, before);
  }
  return { columns, run };
}

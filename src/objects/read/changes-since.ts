import { arrayOf, INT, STRING } from '../../core/values/types.js';
import { sqlText } from '../../engine/index.js';
import { membersOf, type Ontology, requireStored, rootOf } from '../ontology/ontology.js';
import type { Clearance } from '../store/clearance.js';
import { sameKeySql } from '../store/hierarchy.js';
import type { Change } from '../store/plan.js';
import type { ReadSession } from '../store/session.js';
import { Bindings } from './bindings.js';
import { cursorText, type Listing, parseCursor } from './cursor.js';
import { type FoundObject, pageSizeOf, readObjects } from './find.js';
import { keyFilterOf } from './key-filter.js';
import { afterSql, keyTermsOf, orderSql, type Term } from './order.js';
import { requireRun } from './runs.js';
import { versionsAfterSql, type View, viewOf } from './view.js';
import { refusePruned } from './erasures.js';

export interface ChangesRequest {
  /** The id of a run. By default, the empty store. */
  readonly since?: string;
  /** Only the objects of this ontology, and of those that extend it. */
  readonly ontology?: string;
  readonly limit?: number;
  readonly cursor?: string;
}

export interface ChangedObject {
  readonly change: Change;
  readonly run: string;
  readonly time: bigint;
  /** The object's own, whose `objectSchema` its values have. Of a removed one only the key counts. */
  readonly ontology: Ontology;
  readonly object: FoundObject;
}

export interface ChangesPage {
  readonly changes: readonly ChangedObject[];
  readonly next: string | null;
}

/** What the changes are sorted by. */
type Place = readonly [run: number, ontology: string, key: readonly string[]];

const RUN: Term = { sql: 'since::BIGINT', type: INT };

function afterPlaceSql(view: View, [run, ontology, key]: Place, bindings: Bindings): string {
  const { hierarchy, ontology: own } = view;
  if (own.name !== ontology) return `since ${own.name > ontology ? '>=' : '>'} ${bindings.add(INT, run)}`;
  const parts = keyFilterOf(hierarchy, key).parameters.map(({ value }) => value);
  return afterSql([RUN, ...keyTermsOf(view)], [run, ...parts], bindings);
}

/** The first changes to the objects of exactly this ontology. One that has left `scope` for it counts as removed. */
async function changesIn(
  session: ReadSession,
  ontology: Ontology,
  scope: Ontology,
  { from, to, after, limit }: { from: number; to: number; after?: Place; limit: number },
  clearance: Clearance,
): Promise<Omit<ChangedObject, 'run' | 'time'>[]> {
  const view = await viewOf(session, ontology.name, clearance);
  const { versions } = await viewOf(session, scope.name, clearance);
  const isInScope = ontology.ancestry.includes(scope.name);
  const bindings = new Bindings();
  const wasThere = `EXISTS (FROM ${versions} earlier WHERE earlier.since <= ${from} AND earlier.until > ${from}
    AND NOT earlier.removed AND ${sameKeySql(view.hierarchy, 'earlier', 'later')})`;
  const isGone = isInScope ? 'removed' : 'true';
  const change = `CASE WHEN ${wasThere} THEN if(${isGone}, 'removed', 'changed') WHEN NOT ${isGone} THEN 'added' END`;
  const relation = `(SELECT *, ${change} AS change FROM ${versionsAfterSql(view, to)} later
    WHERE since > ${from} AND ontology = ${sqlText(ontology.name)} AND ${after ? afterPlaceSql(view, after, bindings) : 'true'})`;
  const rest = `WHERE change IS NOT NULL ORDER BY ${orderSql([RUN, ...keyTermsOf(view)])} LIMIT ${limit}`;
  const terms = [{ sql: 'change', type: STRING }];
  const found = await readObjects(session, view, { relation, terms, rest }, bindings.values);
  return found.map(({ object, sortedBy: [kind] }) => ({
    change: kind as Change,
    ontology: isInScope ? ontology : scope,
    object,
  }));
}

/**
 * Each object that differs from what it was after a run: once, as it is now, in the order of the runs. Whoever applies
 * all pages may ask again with the last `run`.
 */
export async function changesSince(
  session: ReadSession,
  request: ChangesRequest,
  clearance: Clearance,
): Promise<ChangesPage> {
  const { catalog, database } = session;
  const { since, ontology: name } = request;
  const limit = pageSizeOf(request.limit);
  const from = since === undefined ? 0 : (await requireRun(session, since)).number;
  if (since !== undefined) refusePruned(catalog, from, `what has changed since run ${since}`);
  const asked = name === undefined ? undefined : requireStored(catalog.ontologies, name);
  const chosen = asked ? membersOf(catalog.ontologies, rootOf(asked)) : catalog.ontologies;
  const listing: Listing = { request: [since, name], types: [INT, STRING, arrayOf(STRING)] };
  const cursor = request.cursor === undefined ? undefined : parseCursor(request.cursor, listing, catalog);
  const range = { from, to: cursor?.run ?? catalog.last, after: cursor?.values as Place | undefined, limit: limit + 1 };
  const found: Omit<ChangedObject, 'run' | 'time'>[] = [];
  for (const ontology of chosen.toSorted((left, right) => (left.name < right.name ? -1 : 1))) {
    const scope = asked ?? requireStored(catalog.ontologies, rootOf(ontology));
    found.push(...(await changesIn(session, ontology, scope, range, clearance)));
  }
  const page = found.sort((left, right) => left.object.version - right.object.version).slice(0, limit);
  const last = page.at(-1)?.object;
  if (!last) return { changes: [], next: null };
  // A run from before a prune would be refused as the next `since`.
  const numberOf = ({ version }: FoundObject): number => Math.max(version, catalog.horizon?.number ?? 0);
  const runs = await database.rows(
    `SELECT number, run, time FROM store.runs WHERE number IN (${page.map(({ object }) => numberOf(object)).join()})`,
  );
  const runOf = new Map(runs.map(([number, run, time]) => [number, { run: run as string, time: time as bigint }]));
  const place: Place = [last.version, last.ontology, last.key];
  return {
    changes: page.map((each) => ({
      ...each,
      ...(runOf.get(numberOf(each.object)) as Pick<ChangedObject, 'run' | 'time'>),
    })),
    next: found.length > limit ? cursorText({ run: range.to, values: place }, listing) : null,
  };
}

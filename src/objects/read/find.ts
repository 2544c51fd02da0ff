import { Failure, Mistake, quote } from '../../core/diagnostics/problems.js';
import { textOf } from '../../core/values/text.js';
import { INT, type Schema, STRING, structOf } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { TypedValue } from '../../engine/index.js';
import { keyIndexes, type Ontology } from '../ontology/ontology.js';
import type { Clearance } from '../store/clearance.js';
import { countOf, type ReadSession, rowsOf } from '../store/session.js';
import { Bindings } from './bindings.js';
import { type Bounds, boundsSql } from './bounds.js';
import { comparisonsOf, type Condition, conditionSql, MOST_COMPARISONS } from './conditions.js';
import { cursorText, type Listing, parseCursor } from './cursor.js';
import { hideLinks, withHiddenKeysSql } from './hidden-links.js';
import { keyFilterOf } from './key-filter.js';
import { titleOf } from './object-name.js';
import { afterSql, type Order, orderSql, reversed, type Term, termsOf } from './order.js';
import { searchedSql } from './search.js';
import { objectsSql, versionsAfterSql, type View, viewOf } from './view.js';

export const DEFAULT_PAGE_SIZE = 100;
export const LARGEST_PAGE_SIZE = 1000;

/** Which objects. All of the parts must hold. */
export interface Criteria {
  readonly where?: Condition;
  /** Words, each of which some value must hold, whatever the case and accents. */
  readonly search?: string;
  readonly bounds?: Bounds;
  /** The GEOPOINT that `bounds` is about; by default the first. */
  readonly geometry?: string;
}

export interface PageRequest extends Criteria {
  /** By default the key. */
  readonly order?: readonly Order[];
  readonly limit?: number;
  /** The `next` of the page before. All pages show the objects as they were when the first was read. */
  readonly cursor?: string;
  /** For a jump to any page. It is slower than a cursor, and a commit shifts the pages. */
  readonly offset?: number;
  /** Also gives the `total`. */
  readonly count?: boolean;
}

export interface FoundObject {
  /** A text for each part. */
  readonly key: readonly string[];
  /** The value of the ontology's `title`, or else the key. */
  readonly title: string;
  /** Its own, which may extend the one asked for. */
  readonly ontology: string;
  /** The number of the run that last changed it. */
  readonly version: number;
  /** With the `objectSchema` of the ontology asked for. */
  readonly values: readonly Value[];
}

export interface Page {
  readonly ontology: Ontology;
  readonly schema: Schema;
  readonly objects: readonly FoundObject[];
  readonly next: string | null;
  readonly total?: number;
}

/** A further condition on the stored columns. */
export type Restriction = (bindings: Bindings) => string;

/** DuckDB would refuse a bad pattern only with the whole statement, or at the first row. */
async function checkComparisons({ database }: ReadSession, where: Condition): Promise<void> {
  const comparisons = comparisonsOf(where);
  if (comparisons.length > MOST_COMPARISONS) {
    throw new Mistake('bad-filter', `a query has at most ${MOST_COMPARISONS} filters`, {
      hint: 'list values with "in"',
    });
  }
  for (const { property, values } of comparisons.filter(({ operator }) => operator.endsWith('match'))) {
    await database.rows("SELECT regexp_matches('', $1::VARCHAR)", [values[0] ?? '']).catch((error: unknown) => {
      if (!(error instanceof Failure && error.message.startsWith('Invalid Input'))) throw error;
      const fault = `${quote(values[0])} is not a regular expression (${error.message.replace(/^[^:]*: /, '')})`;
      throw new Mistake('bad-filter', `the filter on ${quote(property)}: ${fault}`);
    });
  }
}

/** The rows of a relation of the view's objects that meet the criteria. */
export async function matchesSql(
  session: ReadSession,
  view: View,
  relation: string,
  { where = { all: [] }, search, bounds, geometry }: Criteria,
  bindings: Bindings,
): Promise<string> {
  await checkComparisons(session, where);
  const conditions = [
    conditionSql(view, where, bindings),
    ...(bounds ? [boundsSql(view, bounds, geometry, bindings)] : []),
  ];
  const objects = withHiddenKeysSql(relation, view.guardedLinks);
  return searchedSql(view, `(FROM ${objects} WHERE ${conditions.join(' AND ')})`, search);
}

/** Each object of a relation, with the values of the terms for it. `rest` ends the query. */
export async function readObjects(
  session: ReadSession,
  view: View,
  { relation, terms = [], rest = '' }: { relation: string; terms?: readonly Term[]; rest?: string },
  parameters: Bindings['values'],
): Promise<{ object: FoundObject; sortedBy: Value[] }[]> {
  const { ontology, columns, schema } = view;
  const selected = [
    ...columns.map(({ column }) => column),
    'ontology',
    'since::BIGINT',
    ...terms.map(({ sql }) => sql),
  ];
  const more = [STRING, INT, ...terms.map(({ type }) => type)].map((type) => ({ name: 'more', type }));
  const query = `SELECT ${selected.join(', ')} FROM ${relation} ${rest}`;
  const rows = await rowsOf(session.database.batches(query, { parameters, schema: [...schema, ...more] }));
  await hideLinks(session, view.guardedLinks, schema, rows);
  const keyAt = keyIndexes(ontology);
  const titleAt = schema.findIndex(({ name }) => name === ontology.title);
  return rows.map((values) => {
    const [own, version, ...sortedBy] = values.splice(schema.length) as [string, number, ...Value[]];
    const key = keyAt.map((index) => textOf(schema[index].type)(values[index]));
    const title = titleOf(schema, values, titleAt, key);
    return { object: { key, title, ontology: own, version, values }, sortedBy };
  });
}

export function pageSizeOf(limit = DEFAULT_PAGE_SIZE): number {
  if (Number.isInteger(limit) && limit >= 1 && limit <= LARGEST_PAGE_SIZE) return limit;
  throw new Mistake('bad-limit', `"limit" must be a whole number from 1 to ${LARGEST_PAGE_SIZE}, not ${limit}`, {
    hint: 'follow "next" for more',
  });
}

/** What only Finishline's own code may choose. */
interface PageOptions {
  readonly restriction?: Restriction;
  /** In place of the request's, and of any size. */
  readonly limit?: number;
}

export async function pageOf(
  session: ReadSession,
  view: View,
  request: PageRequest,
  { restriction, limit = pageSizeOf(request.limit) }: PageOptions = {},
): Promise<Page> {
  const { ontology, schema } = view;
  const { where, search, bounds, geometry, order = [], offset = 0 } = request;
  if (!Number.isSafeInteger(offset) || offset < 0)
    throw new Mistake('bad-limit', '"offset" must be a whole number from 0');
  const listing: Listing = {
    request: [ontology.name, where, search, bounds, bounds && geometry, order],
    types: termsOf(view, order, new Bindings()).map(({ type }) => type),
  };
  const cursor = request.cursor === undefined ? undefined : parseCursor(request.cursor, listing, session.catalog);
  const run = cursor?.run ?? session.catalog.last;
  const bindings = new Bindings();
  const objects = `(FROM ${versionsAfterSql(view, run)} WHERE NOT removed AND ${restriction?.(bindings) ?? 'true'})`;
  const matches = await matchesSql(session, view, objects, request, bindings);
  const total = request.count ? await countOf(session, matches, bindings.values) : undefined;

  // After the count, which would refuse bindings that it does not use.
  const terms = termsOf(view, order, bindings);
  let relation = cursor ? `(FROM ${matches} WHERE ${afterSql(terms, cursor.values, bindings)})` : matches;
  // One more than asked for tells whether a page follows.
  let window = `LIMIT ${limit + 1} OFFSET ${offset}`;
  if (!cursor && total !== undefined && offset > total / 2) {
    // All that is skipped must be sorted, so a page in the second half is counted from the end.
    const size = Math.max(0, Math.min(limit + 1, total - offset));
    relation = `(FROM ${matches} ORDER BY ${orderSql(reversed(terms))} LIMIT ${size} OFFSET ${Math.max(0, total - offset - size)})`;
    window = '';
  }
  const rest = `ORDER BY ${orderSql(terms)} ${window}`;
  const found = await readObjects(session, view, { relation, terms, rest }, bindings.values);
  const next = found.length > limit ? cursorText({ run, values: found[limit - 1].sortedBy }, listing) : null;
  return { ontology, schema, objects: found.slice(0, limit).map(({ object }) => object), next, total };
}

export const findObjects = async (
  session: ReadSession,
  name: string,
  request: PageRequest,
  clearance: Clearance,
): Promise<Page> => pageOf(session, await viewOf(session, name, clearance), request);

export async function countObjects(
  session: ReadSession,
  name: string,
  criteria: Criteria,
  clearance: Clearance,
): Promise<number> {
  const view = await viewOf(session, name, clearance);
  const bindings = new Bindings();
  return countOf(session, await matchesSql(session, view, objectsSql(view), criteria, bindings), bindings.values);
}

/** Undefined alike for an object that is missing and one that is beyond the clearance. */
export async function objectOf(
  session: ReadSession,
  view: View,
  key: readonly string[],
): Promise<FoundObject | undefined> {
  const { sql, parameters } = keyFilterOf(view.hierarchy, key);
  const found = await readObjects(session, view, { relation: objectsSql(view), rest: `WHERE ${sql}` }, [...parameters]);
  return found[0]?.object;
}

export const noSuchObject = ({ name }: Ontology, key: readonly string[]): Mistake =>
  new Mistake('unknown-object', `${name} has no object with the key ${quote(key.join(', '))}`);

export async function requireObject(session: ReadSession, view: View, key: readonly string[]): Promise<FoundObject> {
  const object = await objectOf(session, view, key);
  if (!object) throw noSuchObject(view.ontology, key);
  return object;
}

/** The key among an object's values, as a link holds it: the value itself, or a STRUCT of the parts. */
export function keyValueOf(ontology: Ontology, values: readonly Value[]): TypedValue {
  const indexes = keyIndexes(ontology);
  if (indexes.length === 1) return { type: ontology.properties[indexes[0]].type, value: values[indexes[0]] };
  return {
    type: structOf(indexes.map((index) => ontology.properties[index])),
    value: indexes.map((index) => values[index]),
  };
}

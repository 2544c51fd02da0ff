import type { Batch } from '../../core/batch/batch.js';
import { Failure, messageOf, Mistake } from '../../core/diagnostics/problems.js';
import type { Schema } from '../../core/values/types.js';
import { type Database, distinctNames, sqlName } from '../../engine/index.js';
import { hasSyntaxError, parseQuery } from '../../engine/query-tree.js';
import { findOntology, objectSchema, type Ontologies } from '../ontology/ontology.js';
import type { Clearance } from '../store/clearance.js';
import { columnsSql } from '../store/hierarchy.js';
import type { Session } from '../store/session.js';
import type { Workspace } from '../store/workspace.js';
import { countWithheld, objectColumnsSql, selectAsOf, type Selection } from './objects.js';
import { asPlainQuery } from './plain-query.js';

/** How long a query may keep runs out of the store. A slower one starts again, over copies. */
const IN_PLACE_MILLISECONDS = 10_000;

/** No ontology has a space in its name. */
const RESULT = sqlName('query result');

export interface ViewOptions {
  readonly clearance: Clearance;
  /** The id of a run: the objects are shown as they were after it. */
  readonly asOf?: string;
}

export interface QueryResult {
  readonly schema: Schema;
  readonly batches: AsyncIterable<Batch>;
  /** For each ontology that the query may read. */
  readonly withheld: ReadonlyMap<string, number>;
}

type Rows = Pick<QueryResult, 'schema' | 'batches'>;

interface Copy {
  readonly file: string;
  readonly createView: string;
}

/** A view takes time, so only those are made that the text names; all of them, if it names none. */
function namedIn(sql: string, ontologies: Ontologies): Ontologies {
  // The longest first, so that POI-CINEMA is not also taken for POI.
  const names = ontologies
    .map(({ name }) => name.replaceAll('.', '\\.'))
    .sort((left, right) => right.length - left.length);
  const found = sql.match(new RegExp(`(?<![\\p{L}\\p{N}_])(?:${names.join('|')})(?![\\p{L}\\p{N}_])`, 'giu')) ?? [];
  const named = ontologies.filter((ontology) => found.some((name) => findOntology([ontology], name)));
  return named.length > 0 ? named : ontologies;
}

function objectsSql(selection: Selection, isOrdered: boolean): string {
  const order = isOrdered ? `ORDER BY ${columnsSql(selection.hierarchy.key)}` : '';
  return `SELECT ${objectColumnsSql(selection)} FROM ${selection.visible} ${order}`;
}

function createViewSql({ ontology }: Selection, query: string): string {
  const columns = objectSchema(ontology).map(({ name }) => sqlName(name));
  return `CREATE OR REPLACE VIEW ${sqlName(ontology.name)} (${columns.join(', ')}) AS ${query}`;
}

function withDistinctNames(schema: Schema): Schema {
  const names = distinctNames(schema.map(({ name }) => name));
  return schema.map(({ type }, index) => ({ name: names[index], type }));
}

/**
 * Runs a plain query on the store itself, and keeps the result in the workspace. Undefined for any other query, and for
 * one that fails: DuckDB may try a condition on a withheld object before it looks at the marking, and quote the value.
 */
async function queryInPlace(
  { database }: Session,
  sql: string,
  views: readonly Selection[],
): Promise<Rows | undefined> {
  const names = views.map(({ ontology }) => ontology.name);
  const plain = await asPlainQuery(database, sql, names);
  if (!plain) return undefined;
  for (const view of views) await database.run(createViewSql(view, objectsSql(view, !plain.ignoresOrder)));
  const limit = setInterval(() => database.native.interrupt(), IN_PLACE_MILLISECONDS);
  try {
    const schema = withDistinctNames(await database.describe(sql));
    await database.run(`CREATE OR REPLACE TABLE ${RESULT} AS ${sql}`, []);
    return { schema, batches: database.batches(`FROM ${RESULT}`, { schema }) };
  } catch (error) {
    if (error instanceof Failure && error.code === 'duckdb') return undefined;
    throw error;
  } finally {
    clearInterval(limit);
  }
}

async function copyViews(session: Session, views: readonly Selection[]): Promise<Copy[]> {
  const copies: Copy[] = [];
  for (const view of views) {
    const { file, sql } = await session.save(objectsSql(view, true));
    copies.push({ file, createView: createViewSql(view, `FROM ${sql}`) });
  }
  return copies;
}

async function describeSelect(database: Database, sql: string, names: readonly string[]): Promise<Schema> {
  // DuckDB explains a syntax error best itself, below.
  if (!(await parseQuery(database, sql)) && !(await hasSyntaxError(database, sql))) {
    throw new Mistake('bad-query', 'a query must be one SELECT statement', {
      hint: 'only runs and rollbacks change the store; a PIVOT needs its values listed with IN',
    });
  }
  try {
    return await database.describe(sql);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const hint = names.length > 0 ? `the views are ${names.map(sqlName).join(', ')}` : 'the store is empty';
    throw new Mistake('bad-query', messageOf(error), { hint });
  }
}

/**
 * Runs the user's SQL over the objects within the clearance: in place if it can, and else over copies, in a database of
 * its own that reaches neither the store nor any other file. The store is free again before `use` is called.
 */
export async function withQuery<Result>(
  workspace: Workspace,
  sql: string,
  { clearance, asOf }: ViewOptions,
  use: (result: QueryResult) => Promise<Result>,
): Promise<Result> {
  const withheld = new Map<string, number>();
  const { rows, copies, names } = await workspace.withStore(async (session) => {
    const { ontologies } = session.catalog;
    const views: Selection[] = [];
    for (const { name } of namedIn(sql, ontologies)) views.push(await selectAsOf(session, name, clearance, asOf));
    for (const view of views) withheld.set(view.ontology.name, await countWithheld(session, view));
    const rows = await queryInPlace(session, sql, views);
    return { rows, copies: rows ? [] : await copyViews(session, views), names: ontologies.map(({ name }) => name) };
  });
  if (rows) return use({ ...rows, withheld });
  const database = await workspace.openDatabase();
  try {
    for (const { createView } of copies) await database.run(createView);
    await database.seal(copies.map(({ file }) => file));
    const schema = withDistinctNames(await describeSelect(database, sql, names));
    return await use({ schema, batches: database.batches(sql, { schema }), withheld });
  } finally {
    database.close();
  }
}

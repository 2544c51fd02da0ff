// A link to an object beyond the clearance would give away its key. So such a link reads as NULL, or is left out of its
// array. A key cannot be NULL, so an object whose key holds such a link is itself hidden.
import { arrayOf, type Schema } from '../../core/values/types.js';
import { jsonOf } from '../../core/json/index.js';
import type { Value } from '../../core/values/values.js';
import { distinctNames, sqlName } from '../../engine/index.js';
import { elementOf, type Property } from '../ontology/ontology.js';
import type { Catalog } from '../store/catalog.js';
import { type Clearance, clearedSql } from '../store/clearance.js';
import { type Hierarchy, latestSql } from '../store/hierarchy.js';
import { type ReadSession, rowsOf } from '../store/session.js';
import { type Link, linksOf, targetOf } from '../write/check/links.js';

/** A link to an ontology of which some objects are hidden. */
export interface GuardedLink extends Link {
  /** A query for their keys, in the form that the link holds them. */
  readonly hiddenKeys: string;
}

/** The key of a row of `target`, as a value of the link. */
export function keyAsLinkSql(link: Property, { key }: Hierarchy): string {
  const type = elementOf(link.type);
  if (type.kind !== 'STRUCT') return key[0].column;
  const fields = distinctNames(type.fields.map(({ name }) => name));
  return `struct_pack(${key.map(({ column }, index) => `${sqlName(fields[index])} := ${column}`).join(', ')})`;
}

function hiddenKeysSql(from: Hierarchy, link: Link, clearance: Clearance, passed: readonly string[] = []): string {
  const target = targetOf(from, link);
  const throughKey = passed.includes(target.root) ? [] : linksOf(target.key);
  const reasons = throughKey.map(
    (part) => `${part.column} IN (${hiddenKeysSql(target, part, clearance, [...passed, target.root])})`,
  );
  return `SELECT ${keyAsLinkSql(link, target)} AS hidden FROM ${latestSql(target)}
    WHERE ${[`NOT ${clearedSql(clearance)}`, ...reasons].join(' OR ')}`;
}

// A catalog stands for one state of the store, so what is known of it stays true.
const findsRows = new WeakMap<Catalog, Map<string, boolean>>();

export async function guardedLinksOf(
  { database, catalog }: ReadSession,
  hierarchy: Hierarchy,
  clearance: Clearance,
): Promise<GuardedLink[]> {
  const known = findsRows.get(catalog) ?? new Map<string, boolean>();
  findsRows.set(catalog, known);
  const guarded: GuardedLink[] = [];
  for (const link of linksOf(hierarchy.properties)) {
    const hiddenKeys = hiddenKeysSql(hierarchy, link, clearance);
    if (!known.has(hiddenKeys)) known.set(hiddenKeys, (await database.rows(`${hiddenKeys} LIMIT 1`)).length > 0);
    if (known.get(hiddenKeys)) guarded.push({ ...link, hiddenKeys });
  }
  return guarded;
}

// A subquery for each row's array would hold all the rows in memory. So the hidden keys are sorted into buckets by their
// hash, in one constant value in which each element is looked up.
const BUCKETS = 8192;

const bucketSql = (key: string): string => `(hash(${key}) % ${BUCKETS})::BIGINT`;

/** The relation, with the further columns that `shownLinkSql` reads. */
export function withHiddenKeysSql(relation: string, links: readonly GuardedLink[]): string {
  const columns = links
    .filter(({ type }) => type.kind === 'ARRAY')
    .map(
      ({ column, hiddenKeys }) => `, (SELECT list(coalesce(keys, []) ORDER BY range) FROM range(${BUCKETS})
        LEFT JOIN (SELECT ${bucketSql('hidden')} AS bucket, list(hidden) AS keys FROM (${hiddenKeys}) GROUP BY bucket)
        ON bucket = range) AS ${column}_hidden`,
    );
  return `(SELECT *${columns.join('')} FROM ${relation})`;
}

/** The link's value as the clearance shows it, for filters, search and order. */
export function shownLinkSql({ column, type, hiddenKeys }: GuardedLink): string {
  if (type.kind !== 'ARRAY') return `(CASE WHEN ${column} IN (${hiddenKeys}) THEN NULL ELSE ${column} END)`;
  const isHidden = `list_contains(${column}_hidden[${bucketSql('target')} + 1], target)`;
  return `list_filter(${column}, lambda target: target IS NULL OR NOT ${isHidden})`;
}

/** The same for values that have been read: a few keys are looked up, where the SQL would go through all. */
export async function shownLinks(
  { database }: ReadSession,
  link: GuardedLink,
  values: readonly Value[],
): Promise<Value[]> {
  const type = elementOf(link.type);
  const isArray = link.type.kind === 'ARRAY';
  const targets = values.flatMap((value) => targetsOf(link, value));
  if (targets.length === 0) return [...values];
  const rows = await rowsOf(
    database.batches(`FROM (${link.hiddenKeys}) WHERE hidden IN (SELECT unnest($1))`, {
      parameters: [{ type: arrayOf(type), value: targets }],
      schema: [{ name: 'hidden', type }],
    }),
  );
  const textOf = jsonOf(type);
  const hidden = new Set(rows.map(([key]) => textOf(key)));
  const isShown = (target: Value): boolean => !hidden.has(textOf(target));
  return values.map((value) => {
    if (isArray && value !== null) return (value as Value[]).filter(isShown);
    return isShown(value) ? value : null;
  });
}

/** The keys in a value of a link. */
export const targetsOf = ({ type }: Property, value: Value): Value[] =>
  (type.kind === 'ARRAY' ? ((value ?? []) as Value[]) : [value]).filter((target) => target !== null);

/** The keys that a link holds and does not show. */
export function hiddenTargetsOf(link: Property, stored: Value, shown: Value): Value[] {
  const keyText = jsonOf(elementOf(link.type));
  const seen = new Set(targetsOf(link, shown).map(keyText));
  return targetsOf(link, stored).filter((target) => !seen.has(keyText(target)));
}

/** Takes the links to hidden objects out of rows, in place. */
export async function hideLinks(
  session: ReadSession,
  links: readonly GuardedLink[],
  schema: Schema,
  rows: readonly Value[][],
): Promise<void> {
  for (const link of links) {
    const index = schema.findIndex(({ name }) => name === link.name);
    if (index < 0) continue;
    const shown = await shownLinks(
      session,
      link,
      rows.map((row) => row[index]),
    );
    for (const [at, row] of rows.entries()) row[index] = shown[at];
  }
}

import { counted } from '../../core/diagnostics/counts.js';
import { Failure, quote } from '../../core/diagnostics/problems.js';
import { type DataType, sameType, structOf } from '../../core/values/types.js';
import { distinctNames, sqlText } from '../../engine/index.js';
import { elementOf, type Ontology } from '../ontology/ontology.js';
import type { Layout, StoredColumn } from '../store/catalog.js';
import { type Clearance, clearedSql } from '../store/clearance.js';
import { hierarchyOf } from '../store/hierarchy.js';
import { countOf, type Session } from '../store/session.js';
import { isKeySql, keyColumnsOf, type Subject } from './subject.js';

const KEYS_NAMED = 5;

/** A column that may hold the subject's key: that of a link to its family, or of one that has been dropped. */
export interface LinkColumn extends StoredColumn {
  readonly ontology: Ontology;
  readonly layout: Layout;
}

export interface StoredDefinition {
  readonly ontology: string;
  readonly properties: readonly { readonly name: string; readonly link?: string; readonly renamedFrom?: string[] }[];
}

/** Of all times. */
export async function definitionsOf({ database }: Session): Promise<StoredDefinition[]> {
  const rows = (await database.rows('SELECT ontology, definition FROM store.definitions')) as [string, string][];
  return rows.map(([ontology, json]) => ({ ...(JSON.parse(json) as StoredDefinition), ontology }));
}

export function linkColumnsTo({ hierarchy }: Subject, definitions: readonly StoredDefinition[]): LinkColumn[] {
  const { catalog, members, key } = hierarchy;
  const keyType = key.length > 1 ? structOf(key) : key[0].type;
  const linksIn = (properties: StoredDefinition['properties'] | Ontology['properties']): string[] =>
    properties.filter(({ link }) => members.some(({ name }) => name === link)).map(({ name }) => name);
  return catalog.ontologies.flatMap((ontology) => {
    const layout = catalog.layouts.get(ontology.name);
    const earlier = definitions.filter((each) => ontology.ancestry.includes(each.ontology));
    const [today, ever] = [linksIn(ontology.properties), linksIn(earlier.flatMap(({ properties }) => properties))];
    return (layout?.columns ?? [])
      .filter(({ property, retired }) => (retired ? ever : today).includes(property))
      .filter(
        ({ type, retired }) => !retired || sameType(elementOf(type), keyType) || elementOf(type).kind === keyType.kind,
      )
      .map((column) => ({ ...column, ontology, layout: layout as Layout }));
  });
}

// A subquery may not stand in a lambda, so these two read the key from the table `subject`, which the query joins.
function isTargetSql(value: string, type: DataType): string {
  const names = type.kind === 'STRUCT' ? distinctNames(type.fields.map(({ name }) => name)) : undefined;
  const parts = names?.map((name) => `struct_extract(${value}, ${sqlText(name)})`) ?? [value];
  return `coalesce(${parts.map((part, index) => `${part} = k${index}`).join(' AND ')}, false)`;
}

const holdsSql = ({ column, type }: StoredColumn): string =>
  type.kind === 'ARRAY'
    ? `len(list_filter(${column}, lambda one: ${isTargetSql('one', type.element)})) > 0`
    : isTargetSql(column, type);

export const withoutLinkSql = ({ column, type }: StoredColumn): string =>
  type.kind === 'ARRAY'
    ? `list_filter(${column}, lambda one: NOT ${isTargetSql('one', type.element)})`
    : `CASE WHEN NOT ${isTargetSql(column, type)} THEN ${column} END`;

/** Fails while an object links to the subject. Gives the number of old versions and claims that do. */
export async function refuseLinkers(
  session: Session,
  subject: Subject,
  links: readonly LinkColumn[],
  clearance: Clearance,
): Promise<number> {
  const phrases: string[] = [];
  let old = 0;
  for (const link of links) {
    const { ontology, layout, property, retired } = link;
    const hierarchy = hierarchyOf(session.catalog, ontology);
    const key = keyColumnsOf(hierarchy, layout);
    const isOther = hierarchy.root === subject.hierarchy.root ? `NOT ${isKeySql(key)}` : 'true';
    const holding = `store.${layout.table}, temp.subject WHERE ${holdsSql(link)} AND ${isOther}`;
    // A link that is part of a key cannot be taken out of an old version.
    const isInKey = key.includes(link.column);
    const blocking = `${holding} AND ${isInKey ? 'true' : retired ? 'false' : 'until IS NULL AND NOT removed'}`;
    const objects = `(SELECT concat_ws(', ', ${key.join()}) AS shown, bool_and(${clearedSql(clearance)}) AS cleared
      FROM ${blocking} GROUP BY ALL)`;
    const count = await countOf(session, objects);
    old += await countOf(session, holding);
    if (count === 0) continue;
    const keys = await session.database.rows(
      `SELECT shown FROM ${objects} WHERE cleared ORDER BY 1 LIMIT ${KEYS_NAMED}`,
    );
    const named = [...keys.map(([text]) => quote(text as string)), ...(keys.length < count ? ['…'] : [])].join(', ');
    phrases.push(
      `${counted(count, 'object')} of ${ontology.name} by "${property}"${isInKey ? ', in the key' : ''} (${named})`,
    );
  }
  if (phrases.length === 0) return old;
  throw new Failure('linked', `the object is linked to from ${phrases.join('; ')}`, {
    hint: 'change, remove or forget those first; one that has the link in its key must be forgotten',
  });
}

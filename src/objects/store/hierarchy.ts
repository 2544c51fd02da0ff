import type { DataType } from '../../core/values/types.js';
import { sqlText, sqlType } from '../../engine/index.js';
import { membersOf, type Ontologies, type Ontology, type Property, rootOf } from '../ontology/ontology.js';
import { type Catalog, currentColumn } from './catalog.js';
import { sqlList } from './clearance.js';
import { fromColumn } from './format.js';
import { wholeTrailSql } from './trail-columns.js';

/** A property, with the name of its column in every query over its hierarchy: `s0`, `s1`… */
export interface PropertyColumn extends Property {
  readonly column: string;
  readonly declaredBy: string;
}

/** A root ontology and all that extend it. A key names one object in the whole hierarchy. */
export interface Hierarchy {
  readonly root: string;
  readonly members: Ontologies;
  readonly properties: readonly PropertyColumn[];
  readonly key: readonly PropertyColumn[];
  readonly catalog: Catalog;
}

export function hierarchyOf(catalog: Catalog, ontology: Ontology): Hierarchy {
  const root = rootOf(ontology);
  const members = membersOf(catalog.ontologies, root);
  const properties = members
    .flatMap((member) => member.properties.filter(({ declaredBy }) => declaredBy === member.name))
    .map((property, index) => ({ ...property, column: `s${index}` }));
  const key = ontology.key.flatMap((part) => properties.filter(({ name }) => name === part));
  return { root, members, properties, key, catalog };
}

export const hierarchiesOf = (catalog: Catalog): Hierarchy[] =>
  catalog.ontologies.filter(({ ancestry }) => ancestry.length === 1).map((root) => hierarchyOf(catalog, root));

/** Those that the ontology declares or inherits, in its own order. */
export const propertiesOf = ({ properties }: Hierarchy, { ancestry }: Ontology): PropertyColumn[] =>
  ancestry.toReversed().flatMap((name) => properties.filter(({ declaredBy }) => declaredBy === name));

export const columnsSql = (properties: readonly PropertyColumn[], alias?: string): string =>
  properties.map(({ column }) => (alias ? `${alias}.${column}` : column)).join(', ');

export const fromColumnsSql = (properties: readonly PropertyColumn[], alias?: string): string =>
  properties.map(({ column }) => (alias ? `${alias}.` : '') + fromColumn(column)).join(', ');

export const nullSql = (type: DataType): string => `NULL::${sqlType(type)}`;

export const sameKeySql = ({ key }: Hierarchy, left: string, right: string): string =>
  key.map(({ column }) => `${left}.${column} = ${right}.${column}`).join(' AND ');

/** The key as messages show it. */
export const keyTextSql = ({ key }: Hierarchy, alias?: string): string => `concat_ws(', ', ${columnsSql(key, alias)})`;

/** Whether a row is an object of this ontology, or of one that extends it. */
export const isMemberSql = ({ members }: Hierarchy, name: string, column = 'ontology'): string =>
  `${column} IN ${sqlList(membersOf(members, name).map((member) => member.name))}`;

export const unionSql = (selects: readonly string[]): string => `(${selects.join(' UNION ALL ')})`;

const VERSION = 'since, until, removed, marking, file, line';

function tableRowsSql(hierarchy: Hierarchy, member: Ontology): string[] {
  const { layouts, existing } = hierarchy.catalog;
  const stored = existing.get(member.name);
  if (!stored) return [];
  const values = hierarchy.properties.map(({ name, type, declaredBy, column }) => {
    const planned = member.ancestry.includes(declaredBy) ? currentColumn(layouts.get(member.name), name) : undefined;
    const own = stored.columns.find((present) => present.column === planned?.column)?.column;
    const from = own ? fromColumn(own) : 'NULL::INTEGER';
    return `${own ?? 'NULL'}::${sqlType(type)} AS ${column}, ${from} AS ${fromColumn(column)}`;
  });
  const claim = `source, withdrawn, written, node, ${wholeTrailSql(stored)} AS trail`;
  return [
    `SELECT ${sqlText(member.name)} AS ontology, ${VERSION}, ${claim}, ${values.join(', ')} FROM store.${stored.table}`,
  ];
}

export const hasTables = ({ members, catalog }: Hierarchy): boolean =>
  members.some(({ name }) => catalog.existing.has(name));

/** Every version and claim in the hierarchy, with `ontology` and the columns of its tables. */
export function rowsSql(hierarchy: Hierarchy): string {
  if (hasTables(hierarchy)) return unionSql(hierarchy.members.flatMap((member) => tableRowsSql(hierarchy, member)));
  const values = hierarchy.properties.map(
    ({ type, column }) => `${nullSql(type)} AS ${column}, 0 AS ${fromColumn(column)}`,
  );
  return `(SELECT '' AS ontology, 0 AS since, 0 AS until, false AS removed, '' AS marking, '' AS file, 0 AS line,
    '' AS source, 0 AS withdrawn, 0 AS written, '' AS node, '' AS trail, ${values.join(', ')} WHERE false)`;
}

/** Every version in the hierarchy, with `ontology`, the columns of a version, and the properties. */
export const versionsSql = (hierarchy: Hierarchy): string =>
  `(SELECT ontology, ${VERSION}, ${columnsSql(hierarchy.properties)} FROM ${rowsSql(hierarchy)}
    WHERE until IS NULL OR until > since)`;

export const claimsSql = (hierarchy: Hierarchy): string => `(FROM ${rowsSql(hierarchy)} WHERE source IS NOT NULL)`;

/** What each source last said, and the edits that hold. */
export const standingSql = (hierarchy: Hierarchy): string => `(FROM ${claimsSql(hierarchy)} WHERE withdrawn IS NULL)`;

/** The latest version of each key, which may be its removal. */
export const latestSql = (hierarchy: Hierarchy): string =>
  `(SELECT ontology, ${VERSION}, ${columnsSql(hierarchy.properties)} FROM ${rowsSql(hierarchy)} WHERE until IS NULL)`;

export const currentSql = (hierarchy: Hierarchy): string => `(FROM ${latestSql(hierarchy)} WHERE NOT removed)`;

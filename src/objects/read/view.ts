import { findField } from '../../core/diagnostics/names.js';
import { type DataType, type Schema, STRING } from '../../core/values/types.js';
import { MARKING_COLUMN, objectSchema, type Ontology, requireStored } from '../ontology/ontology.js';
import { type Clearance, clearedSql } from '../store/clearance.js';
import { type Hierarchy, hierarchyOf, isMemberSql, propertiesOf, sameKeySql, versionsSql } from '../store/hierarchy.js';
import type { ReadSession } from '../store/session.js';
import { type GuardedLink, guardedLinksOf, shownLinkSql } from './hidden-links.js';
import { unknownProperty } from './unknown-property.js';

/** A property, or the marking. */
export interface ViewColumn {
  readonly name: string;
  readonly type: DataType;
  /** Where it is stored. */
  readonly column: string;
  /** Its value without the links to hidden objects. */
  readonly sql: string;
}

/** An ontology, with those that extend it, as it is for a reader who must not learn of anything beyond a clearance. */
export interface View {
  readonly ontology: Ontology;
  readonly hierarchy: Hierarchy;
  /** The `objectSchema`, and its columns. */
  readonly schema: Schema;
  readonly columns: readonly ViewColumn[];
  readonly guardedLinks: readonly GuardedLink[];
  /** A relation of the versions, removals too, whose own marking is within the clearance. */
  readonly versions: string;
  /** The same for the whole hierarchy, in which an object may move from one ontology to another. */
  readonly familyVersions: string;
  /** The `guardedLinks` of the whole hierarchy. */
  readonly familyLinks: readonly GuardedLink[];
}

export async function viewOf(session: ReadSession, name: string, clearance: Clearance): Promise<View> {
  const ontology = requireStored(session.catalog.ontologies, name);
  const hierarchy = hierarchyOf(session.catalog, ontology);
  const properties = propertiesOf(hierarchy, ontology);
  const guarded = await guardedLinksOf(session, hierarchy, clearance);
  const isIn = (columns: readonly { column: string }[]) => (link: GuardedLink) =>
    columns.some(({ column }) => column === link.column);
  const familyLinks = guarded.filter((link) => !isIn(hierarchy.key)(link));
  const guardedLinks = familyLinks.filter(isIn(properties));
  const columns = properties.map(({ name: property, type, column }): ViewColumn => {
    const link = guardedLinks.find((each) => each.column === column);
    return { name: property, type, column, sql: link ? shownLinkSql(link) : column };
  });
  columns.push({ name: MARKING_COLUMN, type: STRING, column: 'marking', sql: 'marking' });
  const conditions = [
    clearedSql(clearance),
    ...guarded.filter(isIn(hierarchy.key)).map(({ column, hiddenKeys }) => `${column} NOT IN (${hiddenKeys})`),
  ];
  const familyVersions = `(FROM ${versionsSql(hierarchy)} WHERE ${conditions.join(' AND ')})`;
  const versions = `(FROM ${familyVersions} WHERE ${isMemberSql(hierarchy, ontology.name)})`;
  return {
    ontology,
    hierarchy,
    schema: objectSchema(ontology),
    columns,
    guardedLinks,
    versions,
    familyVersions,
    familyLinks,
  };
}

export const objectsSql = ({ versions }: View): string => `(FROM ${versions} WHERE until IS NULL AND NOT removed)`;

/** The version that each key had after the run of this number, unless the key has been hidden since. */
export function versionsAfterSql({ hierarchy, versions, familyVersions }: View, run: number): string {
  const latest = `FROM ${versions} WHERE until IS NULL`;
  if (run === hierarchy.catalog.last) return `(${latest})`;
  return `(${latest} AND since <= ${run}
    UNION ALL FROM (FROM ${versions} WHERE since <= ${run} AND until > ${run}) past
    SEMI JOIN (FROM ${familyVersions} WHERE until IS NULL AND since > ${run}) present ON ${sameKeySql(hierarchy, 'past', 'present')})`;
}

export function requireColumn({ ontology, columns }: View, name: string): ViewColumn {
  const column = columns[findField(columns, name)];
  if (column) return column;
  throw unknownProperty(ontology.name, name, columns);
}

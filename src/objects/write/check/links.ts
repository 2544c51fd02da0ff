import { sqlName, distinctNames } from '../../../engine/index.js';
import { elementOf, requireOntology } from '../../ontology/ontology.js';
import { type Clearance, clearedSql } from '../../store/clearance.js';
import { type Hierarchy, hierarchyOf, isMemberSql, type PropertyColumn } from '../../store/hierarchy.js';
import { type ChangeSet, outcomeSql } from '../plan/change-set.js';

export interface Link extends PropertyColumn {
  readonly link: string;
}

export const linksOf = (properties: readonly PropertyColumn[]): Link[] =>
  properties.filter((property): property is Link => property.link !== undefined);

export const targetOf = ({ catalog }: Hierarchy, { link }: Link): Hierarchy =>
  hierarchyOf(catalog, requireOntology(catalog.ontologies, link));

/** The rows of a relation, once for each key that their link holds, which is added as `target`. */
export function linkedSql(relation: string, { column, type }: Link): string {
  const target = type.kind === 'ARRAY' ? `unnest(${column})` : column;
  return `(FROM (SELECT *, ${target} AS target FROM ${relation}) WHERE target IS NOT NULL)`;
}

/** Whether the `target` of `from` is the key of `to`. */
export function pointsAtSql(link: Link, { key }: Hierarchy, from: string, to: string): string {
  const type = elementOf(link.type);
  const fields = type.kind === 'STRUCT' ? distinctNames(type.fields.map(({ name }) => name)) : undefined;
  const part = (index: number): string => (fields ? `${from}.target.${sqlName(fields[index])}` : `${from}.target`);
  return key.map(({ column }, index) => `${part(index)} = ${to}.${column}`).join(' AND ');
}

/** The rows of `linkedSql` whose target will not exist once the sets are applied, or not `within` a clearance. */
export function danglingSql(
  hierarchy: Hierarchy,
  relation: string,
  link: Link,
  sets: readonly ChangeSet[],
  within?: Clearance,
): string {
  const target = targetOf(hierarchy, link);
  const objects = `(FROM ${outcomeSql(target, sets)} WHERE ${isMemberSql(target, link.link)} AND ${within ? clearedSql(within) : 'true'})`;
  return `(FROM ${linkedSql(relation, link)} linker ANTI JOIN ${objects} object
    ON ${pointsAtSql(link, target, 'linker', 'object')})`;
}

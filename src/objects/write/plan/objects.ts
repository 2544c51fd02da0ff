// What an object is, from a row that has the claim of each source side by side. To join those few claims is quicker
// than to group them.
import { sqlText } from '../../../engine/index.js';
import type { Ontology } from '../../ontology/ontology.js';
import { EDIT_SOURCE, trustOrderOf } from '../../ontology/sources.js';
import { combinedSql } from '../../store/clearance.js';
import { fromColumn } from '../../store/format.js';
import { type Hierarchy, isMemberSql, nullSql, type PropertyColumn } from '../../store/hierarchy.js';

/** By source, the SQL of a column of its claim, which is NULL where it has none. */
export type SideBySide = ReadonlyMap<string, (column: string) => string>;

const ontologiesOf = (claims: SideBySide): string[] => [
  ...[...claims].flatMap(([source, columnOf]) => (source === EDIT_SOURCE ? [] : columnOf('ontology'))),
  'NULL::VARCHAR',
];

/** The most special ontology that any source claims the object as. NULL where none claims it. */
export function classSql({ members }: Hierarchy, claims: SideBySide): string {
  const ontologies = ontologiesOf(claims).join(', ');
  if (members.length === 1) return `coalesce(${ontologies})`;
  const cases = members
    .toSorted((left, right) => right.ancestry.length - left.ancestry.length || (left.name < right.name ? 1 : -1))
    .map(({ name }) => `WHEN ${sqlText(name)} IN (${ontologies}) THEN ${sqlText(name)}`);
  return `CASE ${cases.join(' ')} END`;
}

export const claimedAsSql = (claims: SideBySide): string => `[${ontologiesOf(claims).join(', ')}]`;

// The rest read the result of `classSql` as `class`.

export function markingSql(claims: SideBySide): string {
  const all = [...[...claims.values()].map((columnOf) => columnOf('marking')), 'NULL::VARCHAR'].join(', ');
  return `CASE WHEN class IS NULL THEN NULL WHEN least(${all}) = greatest(${all}) THEN coalesce(${all})
    ELSE ${combinedSql(`[concat_ws(',', ${all})]`)} END`;
}

/** The edit if there is one, else the first value that is not NULL in the order of trust. */
export function winnerSql(hierarchy: Hierarchy, property: PropertyColumn, claims: SideBySide): string {
  const { column, declaredBy, type } = property;
  const edit = claims.get(EDIT_SOURCE);
  function valueIn(member: Ontology): string {
    const trusted = trustOrderOf(member, property).flatMap((source) => claims.get(source)?.(column) ?? []);
    const first = `coalesce(${[...trusted, nullSql(type)].join(', ')})`;
    return edit ? `if(${edit(fromColumn(column))} IS NOT NULL, ${edit(column)}, ${first})` : first;
  }
  const having = hierarchy.members.filter(({ ancestry }) => ancestry.includes(declaredBy));
  // The order of trust may differ from one member of the hierarchy to another.
  const cases =
    new Set(having.map(valueIn)).size === 1
      ? [`WHEN ${isMemberSql(hierarchy, declaredBy, 'class')} THEN ${valueIn(having[0])}`]
      : having.map((member) => `WHEN class = ${sqlText(member.name)} THEN ${valueIn(member)}`);
  return `CASE ${cases.join(' ')} END`;
}

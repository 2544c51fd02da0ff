import { sqlText } from '../../engine/index.js';
import type { Ontology } from '../ontology/ontology.js';
import { currentColumn, type Layout } from '../store/catalog.js';
import { fromColumn } from '../store/format.js';
import { propertiesOf } from '../store/hierarchy.js';
import { type ChangeGroup, type CountedChangeSet, isNewVersion, newVersionsSql } from './plan/change-set.js';
import { claimColumn } from './plan/resolve.js';

function memberStatements(set: CountedChangeSet, member: Ontology, number: number): string[] {
  const { hierarchy, sql, groups, isMixed } = set;
  const layout = hierarchy.catalog.layouts.get(member.name) as Layout;
  const [table, name] = [`store.${layout.table}`, sqlText(member.name)];
  const pairs = propertiesOf(hierarchy, member).map((property) => ({
    stored: currentColumn(layout, property.name)?.column as string,
    brought: property.column,
    isKey: hierarchy.key.includes(property),
  }));
  const sameKey = pairs
    .filter(({ isKey }) => isKey)
    .map(({ stored, brought }) => `old.${stored} = new.${brought}`)
    .join(' AND ');
  const ifAny = (isNeeded: (group: ChangeGroup) => boolean, statement: string): string[] =>
    groups.some(isNeeded) ? [statement] : [];
  // With one source, the version and the claim are one row.
  const withdraws = isMixed ? '' : `, withdrawn = CASE WHEN NOT old.removed THEN ${number} END`;
  const claimed = pairs.map(
    ({ stored, brought }) => `${claimColumn(brought)} AS ${stored}, ${fromColumn(brought)} AS ${fromColumn(stored)}`,
  );
  return [
    ...ifAny(
      (group) => isNewVersion(group) && group.oldOntology === member.name,
      `UPDATE ${table} old SET until = ${number}${withdraws} FROM ${newVersionsSql(set)} new
        WHERE old.until IS NULL AND new.old_ontology = ${name} AND ${sameKey}`,
    ),
    ...ifAny(
      ({ oldClaim }) => isMixed && oldClaim === member.name,
      `UPDATE ${table} old SET withdrawn = ${number} FROM ${sql} new
        WHERE old.withdrawn IS NULL AND old.source = new.source AND new.old_claim = ${name} AND ${sameKey}`,
    ),
    ...ifAny(
      ({ claim }) => claim === member.name,
      `INSERT INTO ${table} BY NAME SELECT ${number} AS since, CASE WHEN NOT is_version THEN ${number} END AS until,
        false AS removed, claim_marking AS marking, file, line, source, coalesce(written, ${number}) AS written, node, trail,
        ${claimed.join(', ')} FROM ${sql} WHERE claim_ontology = ${name}`,
    ),
    ...ifAny(
      (group) => isNewVersion(group) && !group.isVersion && group.ontology === member.name,
      `INSERT INTO ${table} BY NAME SELECT ${number} AS since, change = 'removed' AS removed, marking, file, line,
        ${pairs.map(({ stored, brought }) => `${brought} AS ${stored}`).join(', ')}
        FROM ${newVersionsSql(set)} WHERE NOT is_version AND ontology = ${name}`,
    ),
  ];
}

/** Ends the old versions and claims of a change set, and inserts the new ones, as those of the run `number`. */
export const rowStatements = (set: CountedChangeSet, number: number): string[] =>
  set.hierarchy.members.flatMap((member) => memberStatements(set, member, number));

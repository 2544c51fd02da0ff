import { sqlText } from '../../engine/index.js';
import type { Ontology } from '../ontology/ontology.js';
import { currentColumn, type Layout } from '../store/catalog.js';
import { fromColumn } from '../store/format.js';
import { propertiesOf } from '../store/hierarchy.js';
import { trailColumnsSql } from '../store/trail-columns.js';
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
  const keys = pairs.filter(({ isKey }) => isKey);
  const [storedKey, broughtKey] = [
    keys.map(({ stored }) => stored).join(', '),
    keys.map(({ brought }) => brought).join(', '),
  ];
  const ifAny = (isNeeded: (group: ChangeGroup) => boolean, statement: string): string[] =>
    groups.some(isNeeded) ? [statement] : [];
  // With one source, the version and the claim are one row.
  const withdraws = isMixed ? '' : `, withdrawn = CASE WHEN NOT removed THEN ${number} END`;
  const claimed = pairs.map(
    ({ stored, brought }) => `${claimColumn(brought)} AS ${stored}, ${fromColumn(brought)} AS ${fromColumn(stored)}`,
  );
  // Not UPDATE … FROM, for which DuckDB holds every changed row's id in memory that it cannot spill.
  return [
    ...ifAny(
      (group) => isNewVersion(group) && group.oldOntology === member.name,
      `UPDATE ${table} SET until = ${number}${withdraws} WHERE until IS NULL
        AND (${storedKey}) IN (SELECT ${broughtKey} FROM ${newVersionsSql(set)} WHERE old_ontology = ${name})`,
    ),
    ...ifAny(
      ({ oldClaim }) => isMixed && oldClaim === member.name,
      `UPDATE ${table} SET withdrawn = ${number} WHERE withdrawn IS NULL
        AND (source, ${storedKey}) IN (SELECT source, ${broughtKey} FROM ${sql} WHERE old_claim = ${name})`,
    ),
    ...ifAny(
      ({ claim }) => claim === member.name,
      `INSERT INTO ${table} BY NAME SELECT ${number} AS since, CASE WHEN NOT is_version THEN ${number} END AS until,
        false AS removed, claim_marking AS marking, file, line, source, coalesce(written, ${number}) AS written, node,
        ${trailColumnsSql(layout)}, ${claimed.join(', ')} FROM ${sql} WHERE claim_ontology = ${name}`,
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

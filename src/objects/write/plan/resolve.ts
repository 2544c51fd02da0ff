// From changed claims, as `claims.ts` gives them, to change sets: what their objects become.
import { sqlText } from '../../../engine/index.js';
import type { Ontology } from '../../ontology/ontology.js';
import { EDIT_SOURCE, trustOrderOf } from '../../ontology/sources.js';
import { combinedSql, sqlList } from '../../store/clearance.js';
import { fromColumn } from '../../store/format.js';
import {
  columnsSql,
  fromColumnsSql,
  hasTables,
  type Hierarchy,
  isMemberSql,
  type PropertyColumn,
  rowsSql,
  sameKeySql,
  unionSql,
} from '../../store/hierarchy.js';
import type { Session } from '../../store/session.js';

export const claimColumn = (column: string): string => `claim_${column}`;

const IS_EDIT = `source = '${EDIT_SOURCE}'`;

/** The columns of a change set that are about the claim. */
function claimPartSql({ properties }: Hierarchy): string {
  const values = properties.map(({ column }) => `claim.${column} AS ${claimColumn(column)}`);
  return `claim.ordinal, claim.file, claim.line, claim.trail, claim.node, claim.source, claim.written, claim.keeps_values,
    claim.ontology AS claim_ontology, claim.marking AS claim_marking, claim.old_claim, claim.old_marking AS old_claim_marking,
    ${values.join(', ')}, ${fromColumnsSql(properties, 'claim')}`;
}

/** Whether every object of the hierarchy is just this source's claim. */
export async function hasOnly({ database }: Session, hierarchy: Hierarchy, source: string): Promise<boolean> {
  if (!hasTables(hierarchy)) return true;
  const rows = rowsSql(hierarchy);
  const others = await database.rows(`
    SELECT 1 FROM ${rows} WHERE source <> ${sqlText(source)} AND withdrawn IS NULL
    UNION ALL SELECT 1 FROM ${rows} WHERE source IS NULL AND until IS NULL AND NOT removed LIMIT 1`);
  return others.length === 0;
}

/** Where there is one source and no edit, an object is its claim, and nothing has to be worked out. */
export const soleClaimsSql = (hierarchy: Hierarchy, claims: string): string => `(
  SELECT ${claimPartSql(hierarchy)}, coalesce(ontology, old_ontology) AS ontology, coalesce(marking, old_marking) AS marking,
    ${columnsSql(hierarchy.properties)}, old_ontology, old_marking, false AS is_repeat, claim.ontology IS NOT NULL AS is_version,
    CASE WHEN claim.ontology IS NULL THEN 'removed' WHEN old_claim IS NULL THEN 'added' ELSE 'changed' END AS change,
    [old_claim] AS claimed_as
  FROM ${claims} claim)`;

/** An expression that may differ from one member of the hierarchy to another. */
function byMemberSql({ members }: Hierarchy, column: string, sqlOf: (member: Ontology) => string): string {
  if (new Set(members.map(sqlOf)).size === 1) return sqlOf(members[0]);
  return `CASE ${column} ${members.map((member) => `WHEN ${sqlText(member.name)} THEN ${sqlOf(member)}`).join(' ')} END`;
}

/** The edit if there is one, else the first value that is not NULL in the order of trust. */
function winnerSql(hierarchy: Hierarchy, property: PropertyColumn): string {
  const { column, declaredBy } = property;
  const order = byMemberSql(
    hierarchy,
    'class',
    (member) => `list_value${sqlList([EDIT_SOURCE, ...trustOrderOf(member, property)])}`,
  );
  const counts = `CASE WHEN ${IS_EDIT} THEN ${fromColumn(column)} IS NOT NULL ELSE ${column} IS NOT NULL END`;
  return `arg_min_null(${column}, list_position(${order}, source)) FILTER (${counts} AND ${isMemberSql(hierarchy, declaredBy, 'class')})`;
}

/** One row for each object that a source claims. It is of the most special ontology that any claims it as. */
function objectsSql(hierarchy: Hierarchy, claims: string): string {
  const { key, properties, members } = hierarchy;
  const depth = byMemberSql(hierarchy, 'ontology', ({ ancestry }) => String(ancestry.length));
  const classOf =
    members.length === 1
      ? 'ontology'
      : `arg_max(ontology, (${depth}, ontology)) FILTER (NOT ${IS_EDIT}) OVER (PARTITION BY ${columnsSql(key)})`;
  const values = properties
    .filter((one) => !key.includes(one))
    .map((one) => `${winnerSql(hierarchy, one)} AS ${one.column}`);
  return `(
    SELECT ${[columnsSql(key), ...values].join(', ')}, any_value(class) AS ontology,
      if(min(marking) = max(marking), min(marking), ${combinedSql("[string_agg(marking, ',')]")}) AS marking,
      ${members.length === 1 ? '[any_value(class)]' : `list(ontology) FILTER (NOT ${IS_EDIT})`} AS claimed_as
    FROM (SELECT *, ${classOf} AS class FROM ${claims}) GROUP BY ${columnsSql(key)} HAVING bool_or(NOT ${IS_EDIT}))`;
}

/** The standing claims and the latest versions of the objects that these claims are about. */
export async function contextOf(session: Session, hierarchy: Hierarchy, claims: readonly string[]): Promise<string> {
  const keys = unionSql(claims.map((sql) => `SELECT ${columnsSql(hierarchy.key)} FROM ${sql}`));
  const live = `(FROM ${rowsSql(hierarchy)} WHERE until IS NULL OR source IS NOT NULL AND withdrawn IS NULL)`;
  const query = `SELECT * EXCLUDE (file, line, node, trail) FROM ${live} live SEMI JOIN ${keys} touched ON ${sameKeySql(hierarchy, 'live', 'touched')}`;
  return (await session.save(query)).sql;
}

/**
 * One query for the change sets of `claims`, which are all that a run changes in the hierarchy. Its column `part` is the
 * index in `claims`. `context` is their `contextOf`.
 */
export function resolutionSql(hierarchy: Hierarchy, claims: readonly string[], context: string): string {
  const { key, properties } = hierarchy;
  const columns = `source, ontology, marking, ${columnsSql(properties)}, ${fromColumnsSql(properties)}`;
  const standing = `(
    SELECT ${columns} FROM (FROM ${context} WHERE source IS NOT NULL AND withdrawn IS NULL) kept
    ANTI JOIN changed ON ${sameKeySql(hierarchy, 'kept', 'changed')} AND kept.source = changed.source
    UNION ALL SELECT ${columns} FROM changed WHERE ontology IS NOT NULL)`;
  const others = properties.filter((property) => !key.includes(property));
  const isLike = (alias: string): string =>
    ['ontology', 'marking', ...others.map(({ column }) => column)]
      .map((column) => `new.${column} IS NOT DISTINCT FROM ${alias}.${column}`)
      .join(' AND ');
  return `
    WITH changed AS ${unionSql(claims.map((sql, part) => `SELECT ${part} AS part, * FROM ${sql}`))}
    SELECT part, ${claimPartSql(hierarchy)}, ${properties.map((one) => `${key.includes(one) ? 'claim' : 'new'}.${one.column}`).join(', ')},
      coalesce(new.ontology, old.ontology) AS ontology, coalesce(new.marking, old.marking) AS marking,
      old.ontology AS old_ontology, old.marking AS old_marking, new.claimed_as,
      CASE WHEN new.ontology IS NULL THEN if(NOT old.removed, 'removed', 'unchanged')
        WHEN old.removed IS NOT FALSE THEN 'added' WHEN ${isLike('old')} THEN 'unchanged' ELSE 'changed' END AS change,
      row_number() OVER (PARTITION BY ${columnsSql(key, 'claim')} ORDER BY part, claim.source) > 1 AS is_repeat,
      change <> 'unchanged' AND NOT is_repeat AND claim.ontology IS NOT NULL AND NOT claim.${IS_EDIT} AND ${isLike('claim')} AS is_version
    FROM changed claim LEFT JOIN ${objectsSql(hierarchy, standing)} new ON ${sameKeySql(hierarchy, 'claim', 'new')}
    LEFT JOIN (FROM ${context} WHERE until IS NULL) old ON ${sameKeySql(hierarchy, 'claim', 'old')}`;
}

/** The change set of claims that are all there is to a run, such as an edit. Nothing if there are none. */
export async function resolvedSql(session: Session, hierarchy: Hierarchy, query: string): Promise<string | undefined> {
  const { sql, rows } = await session.save(query);
  if (rows === 0) return undefined;
  return (await session.save(resolutionSql(hierarchy, [sql], await contextOf(session, hierarchy, [sql])))).sql;
}

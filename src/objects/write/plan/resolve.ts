// From changed claims, as `claims.ts` gives them, to change sets: what their objects become.
import { sqlText } from '../../../engine/index.js';
import { EDIT_SOURCE } from '../../ontology/sources.js';
import {
  columnsSql,
  fromColumnsSql,
  hasTables,
  type Hierarchy,
  rowsSql,
  sameKeySql,
  unionSql,
} from '../../store/hierarchy.js';
import type { Session } from '../../store/session.js';
import { type Lot, lotsOf } from './lots.js';
import { claimedAsSql, classSql, markingSql, type SideBySide, winnerSql } from './objects.js';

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

/** The sources whose claims a run changes. None has two for one key. Null stands for rows that change no claim. */
type Changing = readonly (string | null)[];

/** Joins a row `claim` of `changed` with the claim that each source has on its object afterwards. */
function sideBySide(
  hierarchy: Hierarchy,
  changed: string,
  changing: Changing,
  { context, sources }: Lot,
): { joins: string[]; claims: SideBySide } {
  const { properties } = hierarchy;
  const columns = `ontology, marking, ${columnsSql(properties)}, ${fromColumnsSql(properties)}`;
  const joins: string[] = [];
  const claims = new Map<string, (column: string) => string>();
  for (const source of new Set([...sources, ...changing.filter((one) => one !== null)])) {
    if (changing.length === 1 && changing[0] === source) {
      claims.set(source, (column) => `CASE WHEN claim.ontology IS NOT NULL THEN claim.${column} END`);
      continue;
    }
    const isOwn = `source = ${sqlText(source)}`;
    const [kept, own] = [`(FROM ${context} WHERE ${isOwn} AND withdrawn IS NULL)`, `(FROM ${changed} WHERE ${isOwn})`];
    const standing = changing.includes(source)
      ? `(SELECT ${columns} FROM ${kept} kept ANTI JOIN ${own} own ON ${sameKeySql(hierarchy, 'kept', 'own')}
          UNION ALL SELECT ${columns} FROM ${own} WHERE ontology IS NOT NULL)`
      : kept;
    const alias = `source_${joins.length}`;
    joins.push(`LEFT JOIN ${standing} ${alias} ON ${sameKeySql(hierarchy, 'claim', alias)}`);
    claims.set(source, (column) => `${alias}.${column}`);
  }
  return { joins, claims };
}

/** One query for the change sets of a lot. Its column `part` tells them apart. */
export function resolutionSql(hierarchy: Hierarchy, lot: Lot, changing: Changing): string {
  const { key, properties } = hierarchy;
  const changed = unionSql([...lot.parts].map(([part, sql]) => `SELECT ${part} AS part, * FROM ${sql}`));
  const { joins, claims } = sideBySide(hierarchy, changed, changing, lot);
  const others = properties.filter((property) => !key.includes(property));
  const isLike = (alias: string): string =>
    ['ontology', 'marking', ...others.map(({ column }) => column)]
      .map((column) => `new_${column} IS NOT DISTINCT FROM ${alias}_${column}`)
      .join(' AND ');
  const isRepeat = `row_number() OVER (PARTITION BY ${columnsSql(key, 'claim')} ORDER BY part, claim.source) > 1`;
  const joined = [
    `part, ${claimPartSql(hierarchy)}, ${columnsSql(key, 'claim')}`,
    `${changing.length > 1 ? isRepeat : 'false'} AS is_repeat, ${claimedAsSql(claims)} AS claimed_as`,
    ...['removed', 'ontology', 'marking', ...others.map(({ column }) => column)].map(
      (one) => `old.${one} AS old_${one}`,
    ),
    `${classSql(hierarchy, claims)} AS class, class AS new_ontology, ${markingSql(claims)} AS new_marking`,
    ...others.map((one) => `${winnerSql(hierarchy, one, claims)} AS new_${one.column}`),
  ];
  const passing = others.flatMap(({ column }) => [`old_${column}`, `new_${column}`]);
  const resolved = [
    `* EXCLUDE (${['class', 'old_removed', 'new_ontology', 'new_marking', ...passing].join(', ')})`,
    ...others.map(({ column }) => `new_${column} AS ${column}`),
    'coalesce(new_ontology, old_ontology) AS ontology, coalesce(new_marking, old_marking) AS marking',
    `CASE WHEN new_ontology IS NULL THEN if(NOT old_removed, 'removed', 'unchanged')
      WHEN old_removed IS NOT FALSE THEN 'added' WHEN ${isLike('old')} THEN 'unchanged' ELSE 'changed' END AS change`,
    `change <> 'unchanged' AND NOT is_repeat AND claim_ontology IS NOT NULL AND NOT ${IS_EDIT} AND ${isLike('claim')} AS is_version`,
  ];
  return `
    SELECT ${resolved.join(', ')} FROM (
      SELECT ${joined.join(', ')} FROM ${changed} claim ${joins.join(' ')}
      LEFT JOIN (FROM ${lot.context} WHERE until IS NULL) old ON ${sameKeySql(hierarchy, 'claim', 'old')})`;
}

/** Gives a query for the saved rows. DuckDB would guess that the changed claims are few, and hold all their columns once for each join. */
export async function savedResolution(session: Session, query: string): Promise<string> {
  await session.database.run("SET disabled_optimizers = 'build_side_probe_side'");
  const { sql } = await session.save(query).finally(() => session.database.native.run('RESET disabled_optimizers'));
  return `FROM ${sql}`;
}

/** The change set of claims that are all there is to a run, such as an edit. Nothing if there are none. */
export async function resolvedSql(session: Session, hierarchy: Hierarchy, query: string): Promise<string | undefined> {
  const saved = await session.save(query);
  if (saved.rows === 0) return undefined;
  const changing = (
    await session.database.rows(`SELECT DISTINCT source FROM ${saved.sql} ORDER BY 1`)
  ).flat() as string[];
  const files: string[] = [];
  for (const lot of await lotsOf(session, hierarchy, [saved], changing.length === 1)) {
    files.push(await savedResolution(session, resolutionSql(hierarchy, lot, changing)));
  }
  return unionSql(files);
}

// How a write changes the claims of its source. Each query here gives a row for each claim that changes:
//
//   ordinal, file, line, trail, node   the staged row, if there is one
//   source, written                    `written` is NULL for this run
//   ontology, marking, s0, s0_from…    the new claim. Its `ontology` is NULL where the claim is only withdrawn
//   old_claim                          the ontology of the claim that it ends, if any
//   old_ontology, old_marking          of that claim, or else of the object's removal
//   keeps_values                       some value of the old claim lives on in the new one
import { sqlText } from '../../../engine/index.js';
import { PUBLIC } from '../../ontology/ontology.js';
import { fromColumn } from '../../store/format.js';
import {
  columnsSql,
  hasTables,
  type Hierarchy,
  isMemberSql,
  nullSql,
  propertiesOf,
  type PropertyColumn,
  rowsSql,
  sameKeySql,
  standingSql,
  unionSql,
} from '../../store/hierarchy.js';
import { incomingSql, type StagedWrite } from './staged-write.js';

/** The SQL of those columns. What is left out is NULL. */
export interface ClaimColumns {
  readonly ordinal?: string;
  readonly file?: string;
  readonly line?: string;
  readonly trail?: string;
  readonly node?: string;
  readonly source?: string;
  readonly written?: string;
  readonly ontology?: string;
  readonly marking?: string;
  readonly oldClaim?: string;
  readonly oldOntology?: string;
  readonly oldMarking?: string;
  readonly keepsValues?: string;
  /** The alias of the relation that has the key. */
  readonly keyOf: string;
  value?(property: PropertyColumn): string;
  from?(property: PropertyColumn): string;
}

export function claimColumnsSql({ properties, key }: Hierarchy, given: ClaimColumns): string {
  const text = (sql = 'NULL'): string => `(${sql})::VARCHAR`;
  const values = properties.map((property) => {
    const { column, type } = property;
    const value = key.includes(property) ? `${given.keyOf}.${column}` : (given.value?.(property) ?? nullSql(type));
    return `${value} AS ${column}, (${given.from?.(property) ?? 'NULL'})::INTEGER AS ${fromColumn(column)}`;
  });
  return `(${given.ordinal ?? 0})::BIGINT AS ordinal, ${text(given.file)} AS file, (${given.line ?? 'NULL'})::BIGINT AS line,
    ${text(given.trail)} AS trail, ${text(given.node)} AS node, ${text(given.source)} AS source,
    (${given.written ?? 'NULL'})::INTEGER AS written, ${text(given.ontology)} AS ontology, ${text(given.marking)} AS marking,
    ${text(given.oldClaim)} AS old_claim, ${text(given.oldOntology ?? given.oldClaim)} AS old_ontology,
    ${text(given.oldMarking)} AS old_marking, ${given.keepsValues ?? 'false'} AS keeps_values, ${values.join(', ')}`;
}

const standingOf = (hierarchy: Hierarchy, source: string): string =>
  `(FROM ${standingSql(hierarchy)} WHERE source = ${sqlText(source)})`;

/** Writing a Place over a stored Cinema (which extends it) leaves it a Cinema, and keeps the values only Cinemas have. */
export function broughtClaimsSql(hierarchy: Hierarchy, write: StagedWrite): string {
  const own = propertiesOf(hierarchy, write.ontology);
  const isMerge = write.mode === 'merge';
  const value = (property: PropertyColumn): string => {
    const [brought, kept] = [`new.${property.column}`, `old.${property.column}`];
    return own.includes(property) ? (isMerge ? `coalesce(${brought}, ${kept})` : brought) : kept;
  };
  const isKept = (property: PropertyColumn): string => {
    const { column } = property;
    if (hierarchy.key.includes(property) || (own.includes(property) && !isMerge)) return 'false';
    return `(old.${column} IS NOT NULL${own.includes(property) ? ` AND new.${column} IS NULL` : ''})`;
  };
  const isMember = `(NOT old.removed AND ${isMemberSql(hierarchy, write.ontology.name, 'old.ontology')})`;
  const keptMarking = `CASE WHEN ${isMember} OR old.marking <> '${PUBLIC}' THEN old.marking END`;
  const marking = `coalesce(new.marking, ${keptMarking}, ${sqlText(write.ontology.marking)})`;
  const differences = own.map((property) => `${value(property)} IS DISTINCT FROM old.${property.column}`);
  const isChange = [`${isMember} IS NOT TRUE`, `${marking} <> old.marking`, ...differences].join(' OR ');
  const columns = claimColumnsSql(hierarchy, {
    ordinal: 'new.ordinal',
    file: 'new.file',
    line: 'new.line',
    trail: 'new.trail',
    node: sqlText(write.node),
    source: sqlText(write.source),
    ontology: `CASE WHEN ${isMember} THEN old.ontology ELSE ${sqlText(write.ontology.name)} END`,
    marking,
    oldClaim: 'CASE WHEN NOT old.removed THEN old.ontology END',
    oldOntology: 'old.ontology',
    oldMarking: 'old.marking',
    keepsValues: `(${hierarchy.properties.map(isKept).join(' OR ')})`,
    keyOf: 'new',
    value,
    from: (property) =>
      `CASE WHEN ${isKept(property)} THEN coalesce(old.${fromColumn(property.column)}, old.written) END`,
  });
  // A removal holds the object's marking for the day that it comes back.
  const old = `(FROM ${rowsSql(hierarchy)}
    WHERE source = ${sqlText(write.source)} AND withdrawn IS NULL OR removed AND until IS NULL)`;
  return `
    SELECT ${columns} FROM ${incomingSql(hierarchy, write)} new LEFT JOIN ${old} old ON ${sameKeySql(hierarchy, 'new', 'old')}
    ${hasTables(hierarchy) ? `WHERE ${isChange}` : ''}`;
}

const keysSql = (hierarchy: Hierarchy, writes: readonly StagedWrite[]): string =>
  unionSql(writes.map((write) => `SELECT ${columnsSql(hierarchy.key)} FROM ${incomingSql(hierarchy, write)}`));

const WITHDRAWAL = { source: 'old.source', oldClaim: 'old.ontology', oldMarking: 'old.marking', keyOf: 'old' };

/** For `replace`: the source's claims of exactly this ontology whose keys none of its `writes` has. */
export const leftOutClaimsSql = (hierarchy: Hierarchy, write: StagedWrite, writes: readonly StagedWrite[]): string => `
  SELECT ${claimColumnsSql(hierarchy, WITHDRAWAL)} FROM ${standingOf(hierarchy, write.source)} old
  ANTI JOIN ${keysSql(hierarchy, writes)} new ON ${sameKeySql(hierarchy, 'new', 'old')}
  WHERE old.ontology = ${sqlText(write.ontology.name)}`;

/** For `remove`. A key may be named twice, also by one of the `earlier` writes that remove. */
export function removedClaimsSql(hierarchy: Hierarchy, write: StagedWrite, earlier: readonly StagedWrite[]): string {
  const columns = claimColumnsSql(hierarchy, {
    ...WITHDRAWAL,
    ordinal: 'new.ordinal',
    file: 'new.file',
    line: 'new.line',
  });
  const isTaken = earlier.map(
    (other) => `${isMemberSql(hierarchy, other.ontology.name, 'old.ontology')}
      AND EXISTS (FROM ${keysSql(hierarchy, [other])} other WHERE ${sameKeySql(hierarchy, 'other', 'old')})`,
  );
  return `
    SELECT ${columns} FROM ${incomingSql(hierarchy, write)} new
    JOIN ${standingOf(hierarchy, write.source)} old ON ${sameKeySql(hierarchy, 'new', 'old')}
    WHERE ${isMemberSql(hierarchy, write.ontology.name, 'old.ontology')} AND NOT (${isTaken.join(' OR ') || 'false'})
    QUALIFY row_number() OVER (PARTITION BY ${columnsSql(hierarchy.key, 'new')} ORDER BY new.ordinal) = 1`;
}

/** No claim changes, but the objects that have several are worked out again. */
export const contestedSql = (hierarchy: Hierarchy): string => `
  SELECT ${claimColumnsSql(hierarchy, { keyOf: 'contested' })}
  FROM (SELECT ${columnsSql(hierarchy.key)} FROM ${standingSql(hierarchy)} GROUP BY ALL HAVING count(*) > 1) contested`;

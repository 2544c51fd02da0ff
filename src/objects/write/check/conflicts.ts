import { type Connection, sqlText } from '../../../engine/index.js';
import { membersOf, PUBLIC } from '../../ontology/ontology.js';
import { takesPartialRows } from '../../ontology/validate.js';
import { coversSql, isLowerSql, sqlList } from '../../store/clearance.js';
import {
  columnsSql,
  hasTables,
  type Hierarchy,
  isMemberSql,
  keyTextSql,
  latestSql,
  propertiesOf,
  unionSql,
} from '../../store/hierarchy.js';
import { fromColumn } from '../../store/format.js';
import type { Session } from '../../store/session.js';
import { isStagedSet, type StagedSet, type WriteChangeSet, withSavedResolutions } from '../plan/diff.js';
import { claimColumn } from '../plan/resolve.js';
import { acceptedSql, incomingSql, type StagedWrite, writesTo } from '../plan/staged-write.js';
import { danglingSql, type Link, linksOf, pointsAtSql, targetOf } from './links.js';
import { withoutRejections } from './rejections.js';

const REJECT = 'INSERT INTO rejections (write_id, ordinal, file, line, error, link)';

/** More keys are searched for repeats in several passes, which is quicker than spilling and keeps memory flat. */
const KEYS_IN_A_PASS = 3_000_000;

const quotedSql = (value: string): string => `to_json(left(${value}::VARCHAR, 120))::VARCHAR`;

/** Joins text with the SQL expressions in it. */
const messageSql = (texts: TemplateStringsArray, ...values: string[]): string =>
  `concat(${texts.flatMap((text, index) => [sqlText(text), ...values.slice(index, index + 1)]).join(', ')})`;

/** Of one source's rows that share a key, all but the first are rejected, unless all remove it. Earlier writes come first. */
async function rejectRepeatedKeys(
  database: Connection,
  hierarchy: Hierarchy,
  writes: readonly StagedWrite[],
): Promise<void> {
  const key = columnsSql(hierarchy.key);
  const rows = unionSql(
    writes.map(
      (
        write,
        rank,
      ) => `SELECT ${write.id} AS write_id, ordinal, (${rank}::BIGINT << 40) + ordinal AS rank, file, line, ${key},
        ${write.mode === 'remove'} AS removes
        FROM ${acceptedSql(incomingSql(hierarchy, write), write)}`,
    ),
  );
  const error = messageSql`the key ${quotedSql(keyTextSql(hierarchy))} is repeated; it was first at ${'first_origin'}`;
  const passes = Math.ceil(writes.reduce((sum, { staged }) => sum + staged.rows, 0) / KEYS_IN_A_PASS);
  for (let pass = 0; pass < passes; pass++) {
    // Hashes find the candidates in less time and memory than keys, which then decide among those.
    const candidates = `(FROM (SELECT hash(${key}) AS repeated FROM ${rows})
      SELECT repeated WHERE (repeated >> 20) % ${passes} = ${pass} GROUP BY repeated HAVING count(*) > 1)`;
    await database.run(`
      ${REJECT} SELECT write_id, ordinal, file, line, ${error}, NULL FROM (
        SELECT *, first_value(file || ':' || line) OVER earlier AS first_origin, row_number() OVER earlier AS repeat,
          first_value(removes) OVER earlier AND removes AS is_harmless
        FROM ${rows} SEMI JOIN ${candidates} ON hash(${key}) = repeated
        WINDOW earlier AS (PARTITION BY ${key} ORDER BY rank))
      WHERE repeat > 1 AND NOT is_harmless`);
  }
}

/** A condition on a row of a change set, and the error if it holds. */
type Fault = readonly [condition: string, error: string];

/** They are about the source's own claim. The labels of other claims hold for the object whatever this one says. */
function markingFaults({ hierarchy, write: { declassify, staged, mode } }: StagedSet): Fault[] {
  if (declassify || mode === 'remove') return [];
  const key = quotedSql(keyTextSql(hierarchy));
  // A row that replaces every value may swap one label for another. Stored values that survive keep their labels.
  const lowered: Fault = [
    `${isLowerSql('claim_marking', 'old_claim_marking')} OR keeps_values AND NOT ${coversSql('claim_marking', 'old_claim_marking')}`,
    messageSql`the object ${key} is marked ${'old_claim_marking'}, and making it ${'claim_marking'} needs "declassify": true`,
  ];
  const leaked: Fault = [
    `NOT ${coversSql('claim_marking', 'labels')}`,
    messageSql`the row with the key ${key} would be stored as ${'claim_marking'}, but was made from rows marked ${'labels'}; give it a _marking with every such label, or set "declassify": true`,
  ];
  return [...(hasTables(hierarchy) ? [lowered] : []), ...(staged.labels ? [leaked] : [])];
}

function faultsOf(set: StagedSet): Fault[] {
  const { hierarchy, write } = set;
  const { name, ancestry } = write.ontology;
  const key = quotedSql(keyTextSql(hierarchy));
  const kin = [...ancestry, ...membersOf(hierarchy.members, name).map((member) => member.name)];
  const stranger = `list_filter(claimed_as, lambda name: name NOT IN ${sqlList(kin)})[1]`;
  const taken: Fault = [
    `claim_ontology IS NOT NULL AND ${stranger} IS NOT NULL`,
    messageSql`the key ${key} belongs to an object of ${stranger}; keys are unique within ${sqlText(hierarchy.root)} and all that extends it`,
  ];
  const others = write.ontology.sources ? 'another source' : 'a stored object';
  const missing = propertiesOf(hierarchy, write.ontology)
    .filter((property) => property.required && !hierarchy.key.includes(property))
    .filter(() => set.isMixed || takesPartialRows(write.ontology, write.mode))
    .map(({ column, name: property, declaredBy }): Fault => [
      `change <> 'removed' AND ${isMemberSql(hierarchy, declaredBy)} AND (${column} IS NULL OR ${column}::VARCHAR = '')`,
      write.mode === 'remove'
        ? messageSql`property "${sqlText(property)}" of ${sqlText(name)}: it is required, and no other source has it for the key ${key}`
        : messageSql`property "${sqlText(property)}" of ${sqlText(name)}: it is required, and neither the row nor ${sqlText(others)} with the key ${key} has it`,
    ]);
  const mayBeTaken = hierarchy.members.length > 1 && (hasTables(hierarchy) || set.isMixed);
  return [...(mayBeTaken ? [taken] : []), ...missing, ...markingFaults(set)];
}

async function rejectFaults(database: Connection, set: StagedSet): Promise<number> {
  const faults = faultsOf(set);
  if (faults.length === 0) return 0;
  const error = `CASE ${faults.map(([condition, message]) => `WHEN ${condition} THEN ${message}`).join(' ')} END`;
  const { labels } = set.write.staged;
  return database.run(`
    ${REJECT} SELECT ${set.write.id}, ordinal, file, line, ${error} AS error, NULL
    FROM ${set.sql} ${labels ? `LEFT JOIN ${labels} USING (ordinal)` : ''} WHERE error IS NOT NULL`);
}

/** The key and `file:line` of each rejected row of the hierarchy. */
function rejectedKeysSql(hierarchy: Hierarchy, writes: readonly StagedWrite[]): string {
  const key = columnsSql(hierarchy.key);
  const rows = writesTo(hierarchy, writes).map(
    (write) => `SELECT ${key}, file || ':' || line AS origin FROM ${incomingSql(hierarchy, write)}
      SEMI JOIN (SELECT ordinal FROM rejections WHERE write_id = ${write.id}) USING (ordinal)`,
  );
  return unionSql([...rows, `SELECT ${key}, '' AS origin FROM ${latestSql(hierarchy)} WHERE false`]);
}

/** For the row `claim` of a change set: whether the object's link is the claim's own, and not an edit or another source's. */
const isClaimedSql = ({ column }: Link): string => `claim.${column} IS NOT DISTINCT FROM claim.${claimColumn(column)}`;

function rejectDangling(
  database: Connection,
  set: StagedSet,
  link: Link,
  sets: readonly WriteChangeSet[],
): Promise<number> {
  const [property, ontology, linked] = [link.name, set.ontology, link.link].map(sqlText);
  const target = targetOf(set.hierarchy, link);
  const rejected = rejectedKeysSql(
    target,
    sets.filter(isStagedSet).map(({ write }) => write),
  );
  const reason = `coalesce('whose own row at ' || origin || ' is a bad row', 'and no ' || ${linked} || ' has that key')`;
  // Rejects carry only their row's labels, so a value that comes from the store is shown only if it needs none.
  const isBrought = `${isClaimedSql(link)} AND ${fromColumn(link.column)} IS NULL`;
  const isShown = `${isBrought} OR marking = '${PUBLIC}' AND coalesce(old_marking, marking) = '${PUBLIC}'`;
  const subject = `if(${isClaimedSql(link)}, 'it', 'with this row an edit or another source decides it, and that')`;
  const named = `if(${isShown}, ${quotedSql('target')}, 'a withheld key')`;
  const error = messageSql`property "${property}" of ${ontology}: ${subject} links to ${named}, ${reason}`;
  return database.run(`
    ${REJECT} SELECT ${set.write.id}, ordinal, file, line, min(${error}), ${property}
    FROM ${danglingSql(set.hierarchy, set.sql, link, sets)} claim
    LEFT JOIN ${rejected} rejected ON ${pointsAtSql(link, target, 'claim', 'rejected')} GROUP BY ordinal, file, line`);
}

/** The sets of each source in each hierarchy. */
function groupsOf(sets: readonly StagedSet[]): StagedSet[][] {
  const nameOf = ({ hierarchy, write }: StagedSet): string => `${hierarchy.root} ${write.source}`;
  return [...new Set(sets.map(nameOf))].map((name) => sets.filter((set) => nameOf(set) === name));
}

/**
 * Adds to `rejections` the rows that are valid alone, but conflict with other rows or with the store. Gives the sets, of
 * which the mixed ones are saved without those rows.
 */
export async function rejectConflicts(
  session: Session,
  diffed: readonly WriteChangeSet[],
  canCheck: (link: Link) => boolean,
): Promise<WriteChangeSet[]> {
  const { database } = session;
  const staged = withoutRejections(diffed).filter(isStagedSet);
  for (const sameSource of groupsOf(staged)) {
    await rejectRepeatedKeys(
      database,
      sameSource[0].hierarchy,
      sameSource.map(({ write }) => write),
    );
  }
  for (const set of staged.filter(({ isMixed }) => !isMixed)) await rejectFaults(database, set);
  let saved = await withSavedResolutions(session, diffed);
  /** Runs a check on each staged set, and gives how many rows went. */
  async function rejectBy(check: (set: StagedSet, sets: WriteChangeSet[]) => Promise<number>): Promise<number> {
    let total = 0;
    for (const index of saved.keys()) {
      const sets = withoutRejections(saved);
      const set = sets[index];
      const rejected = isStagedSet(set) ? await check(set, sets) : 0;
      if (rejected > 0 && set.isMixed) saved = await withSavedResolutions(session, diffed);
      total += rejected;
    }
    return total;
  }
  const rejectLinks = (holds: 'own' | 'any'): Promise<number> =>
    rejectBy(async (set, sets) => {
      if (holds === 'any' && !set.isMixed) return 0;
      let rejected = 0;
      for (const link of linksOf(propertiesOf(set.hierarchy, set.write.ontology)).filter(canCheck)) {
        const rows = set.isMixed ? acceptedSql(set.sql, set.write) : set.sql;
        const sql = holds === 'own' && set.isMixed ? `(FROM ${rows} claim WHERE ${isClaimedSql(link)})` : rows;
        rejected += await rejectDangling(database, { ...set, sql }, link, sets);
      }
      return rejected;
    });
  // Rejecting a row breaks the links to it, and takes its values from other sources' rows, so repeat until no more go.
  for (let rejected = 1; rejected > 0;) {
    rejected = await rejectBy(async (set) => (set.isMixed ? rejectFaults(database, set) : 0));
    rejected += await rejectLinks('own');
    // The row that brings a broken link goes first. Only then is one to blame that lets another source's count.
    rejected ||= await rejectLinks('any');
  }
  return saved;
}

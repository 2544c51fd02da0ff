import { Failure } from '../../core/diagnostics/problems.js';
import { sqlText } from '../../engine/index.js';
import { requireStored } from '../ontology/ontology.js';
import { EDIT_SOURCE, trustOrderOf } from '../ontology/sources.js';
import { requireRun } from '../read/runs.js';
import { type Clearance, isLowerSql } from '../store/clearance.js';
import { fromColumn } from '../store/format.js';
import {
  claimsSql,
  columnsSql,
  hasTables,
  hierarchiesOf,
  type Hierarchy,
  latestSql,
  sameKeySql,
  standingSql,
} from '../store/hierarchy.js';
import type { StorePlan } from '../store/plan.js';
import { countOf, type Session } from '../store/session.js';
import { breachIn, checkIntegrity, checkLinksIn } from './check/integrity.js';
import { type Commit, commitOf, type RunRecord } from './commit.js';
import { countChanges, type CountedChangeSet, newVersionsSql } from './plan/change-set.js';
import { claimColumnsSql } from './plan/claims.js';
import { describeChanges } from './plan/describe.js';
import { resolvedSql } from './plan/resolve.js';
import { refusePruned } from '../read/erasures.js';

export interface RollbackOptions {
  /** Also undoes what later runs did to the same claims, and restores values that today's rules refuse. */
  readonly force?: boolean;
  /** What becomes of a marked object that was PUBLIC before the run. By default the rollback is refused. */
  readonly markings?: 'declassify' | 'keep';
  readonly clearance: Clearance;
}

/** Either side may be no claim at all. An edit to NULL differs from none. */
const differsSql = ({ properties }: Hierarchy, left: string, right: string): string =>
  [
    `${left}.ontology IS DISTINCT FROM ${right}.ontology`,
    ...properties.map(({ column }) => `${left}.${column} IS DISTINCT FROM ${right}.${column}`),
    ...properties.map(
      ({ column }) =>
        `touched.source = '${EDIT_SOURCE}' AND (${left}.${fromColumn(column)} IS NULL) <> (${right}.${fromColumn(column)} IS NULL)`,
    ),
  ].join(' OR ');

const sameClaimSql = (hierarchy: Hierarchy, alias: string): string =>
  `${sameKeySql(hierarchy, 'touched', alias)} AND touched.source = ${alias}.source`;

/** For each claim that the run `touched`: what it `wrote`, what stood `before`, what stands `now`, and the `latest` version. */
function touchedSql(hierarchy: Hierarchy, number: number): string {
  const claims = claimsSql(hierarchy);
  return `
    (SELECT DISTINCT ${columnsSql(hierarchy.key)}, source FROM ${claims} WHERE since = ${number} OR withdrawn = ${number}) touched
    LEFT JOIN (FROM ${claims} WHERE since = ${number}) wrote ON ${sameClaimSql(hierarchy, 'wrote')}
    LEFT JOIN (FROM ${claims} WHERE withdrawn = ${number}) before ON ${sameClaimSql(hierarchy, 'before')}
    LEFT JOIN ${standingSql(hierarchy)} now ON ${sameClaimSql(hierarchy, 'now')}
    JOIN ${latestSql(hierarchy)} latest ON ${sameKeySql(hierarchy, 'touched', 'latest')}`;
}

function restoredMarkingSql({ markings }: RollbackOptions): string {
  const own = 'coalesce(now.marking, latest.marking)';
  return markings === 'keep' ? `if(${isLowerSql('before.marking', own)}, ${own}, before.marking)` : 'before.marking';
}

const isUndoneSql = (hierarchy: Hierarchy, options: RollbackOptions): string =>
  `(${differsSql(hierarchy, 'before', 'now')} OR ${restoredMarkingSql(options)} <> now.marking)`;

function restoringSql(hierarchy: Hierarchy, number: number, options: RollbackOptions): string {
  const columns = claimColumnsSql(hierarchy, {
    file: 'before.file',
    line: 'before.line',
    trail: 'before.trail',
    node: 'before.node',
    source: 'touched.source',
    written: 'before.written',
    ontology: 'before.ontology',
    marking: restoredMarkingSql(options),
    oldClaim: 'now.ontology',
    oldMarking: 'now.marking',
    keyOf: 'touched',
    value: ({ column }) => `before.${column}`,
    from: ({ column }) => `before.${fromColumn(column)}`,
  });
  return `SELECT ${columns} FROM ${touchedSql(hierarchy, number)} WHERE ${isUndoneSql(hierarchy, options)}`;
}

/** Fails if a later run changed one of the same claims, unless the claim is back to how this run found or left it. */
async function refuseLaterChanges(
  { database }: Session,
  hierarchy: Hierarchy,
  number: number,
  options: RollbackOptions,
): Promise<void> {
  const changed = `(SELECT touched.* FROM ${touchedSql(hierarchy, number)}
    WHERE ${isUndoneSql(hierarchy, options)} AND (${differsSql(hierarchy, 'wrote', 'now')} OR wrote.marking <> now.marking))`;
  const later = await database.rows(`
    SELECT run FROM store.runs WHERE number IN (
      SELECT max(coalesce(withdrawn, since)) FROM ${claimsSql(hierarchy)} claim JOIN ${changed} touched ON ${sameClaimSql(hierarchy, 'claim')}
      GROUP BY ${columnsSql(hierarchy.key, 'claim')}, claim.source)
    ORDER BY number DESC`);
  if (later.length === 0) return;
  throw new Failure(
    'later-changes',
    `later runs have changed the same objects of ${hierarchy.root}: ${later.flat().join(', ')}`,
    {
      hint: 'roll those back first, in this order, or give --force to undo their changes to these objects too',
    },
  );
}

async function refuseLowering(
  session: Session,
  { root }: Hierarchy,
  sql: string,
  { markings }: RollbackOptions,
): Promise<void> {
  const lowered = await countOf(session, `${newVersionsSql({ sql })} WHERE ${isLowerSql('marking', 'old_marking')}`);
  if (lowered === 0 || markings === 'declassify') return;
  const hint =
    markings === 'keep'
      ? 'their labels rest on claims that the rollback takes back, so only --declassify lets it go on'
      : 'give --keep-markings to restore their values only, or --declassify to restore their markings too';
  throw new Failure('declassify', `the rollback would take labels off marked objects of ${root} (${lowered})`, {
    hint,
  });
}

/** The changes that undo the run `number` within one hierarchy. */
async function setsOf(
  session: Session,
  hierarchy: Hierarchy,
  number: number,
  options: RollbackOptions,
): Promise<CountedChangeSet[]> {
  const changes = await resolvedSql(session, hierarchy, restoringSql(hierarchy, number, options));
  if (changes === undefined) return [];
  if (!options.force) await refuseLaterChanges(session, hierarchy, number, options);
  await refuseLowering(session, hierarchy, changes, options);
  const sets: CountedChangeSet[] = [];
  for (const { name } of hierarchy.members) {
    const sql = `(FROM ${changes} WHERE ontology = ${sqlText(name)})`;
    const set = await countChanges(session.database, { hierarchy, ontology: name, sql, isMixed: true });
    const breach = options.force ? undefined : await breachIn(session, set, options.clearance);
    const hint = 'a rollback restores objects, not definitions; give --force to restore them as they were';
    if (breach) throw new Failure('ontology-change', breach, { hint });
    if (set.groups.length > 0) sets.push(set);
  }
  await refuseStrangers(session, hierarchy, changes);
  return sets;
}

/** A restored claim must have a place in the order of trust, and be of a kind with the others. */
async function refuseStrangers({ database }: Session, { members, root }: Hierarchy, changes: string): Promise<void> {
  const rows = await database.rows(
    `SELECT DISTINCT ontology, source, list_distinct(claimed_as) FROM ${changes} WHERE claim_ontology IS NOT NULL`,
  );
  for (const [name, source, claimedAs] of rows as [string, string, string[] | null][]) {
    const ontology = requireStored(members, name);
    if (source !== EDIT_SOURCE && !trustOrderOf(ontology).includes(source)) {
      const hint = 'a rollback restores objects, not definitions; list that source again in a run first';
      throw new Failure('ontology-change', `"${source}" is no longer a source of ${name}`, { hint });
    }
    const other = claimedAs?.find((claimed) => !ontology.ancestry.includes(claimed));
    if (other === undefined) continue;
    const message = `a key would belong to both ${name} and ${other}; keys are unique within ${root} and all that extends it`;
    throw new Failure('later-changes', message, { hint: 'roll back the later run that took the key first' });
  }
}

/** Plans the claims that put back what the run `undoes` changed. Changes nothing. `folder` is the workspace's. */
export async function planRollback(
  session: Session,
  record: RunRecord & { readonly undoes: string },
  folder: string,
  options: RollbackOptions,
): Promise<{ commit: Commit; plans: StorePlan[] }> {
  const { catalog, database } = session;
  const { clearance } = options;
  const { number } = await requireRun(session, record.undoes);
  refusePruned(session.catalog, number - 1, `a rollback of run ${record.undoes}`);
  const sets: CountedChangeSet[] = [];
  for (const hierarchy of hierarchiesOf(catalog).filter(hasTables))
    sets.push(...(await setsOf(session, hierarchy, number, options)));
  const outcome = { catalog, sets, clearance };
  await checkIntegrity(session, outcome);
  for (const set of sets) await checkLinksIn(session, set, outcome);
  const plans: StorePlan[] = [];
  for (const set of sets) plans.push(await describeChanges(database, set.ontology, [set], { clearance }));
  const migration = { catalog, statements: [] };
  return { plans, commit: commitOf({ record, migration, sets, plans, files: [], folder }) };
}

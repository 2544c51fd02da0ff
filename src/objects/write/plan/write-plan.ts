import type { Ontologies } from '../../ontology/ontology.js';
import type { Clearance } from '../../store/clearance.js';
import type { StorePlan } from '../../store/plan.js';
import { countOf, type Session } from '../../store/session.js';
import { rejectConflicts } from '../check/conflicts.js';
import type { Link } from '../check/links.js';
import { brokenLinksOf, withoutRejections } from '../check/rejections.js';
import { columnsSql, hierarchyOf, unionSql } from '../../store/hierarchy.js';
import { countChanges, type CountedChangeSet, sumOf } from './change-set.js';
import { describeChanges } from './describe.js';
import { diffWithStore, type WriteChangeSet } from './diff.js';
import { acceptedSql, incomingSql, type StagedWrite } from './staged-write.js';
import type { Migration } from './migration.js';

export interface PlanOptions {
  /** Whether every object that the link may point at has been staged by now. */
  readonly canCheck: (link: Link) => boolean;
  /** The graph's own definitions. */
  readonly defined: Ontologies;
  readonly clearance: Clearance;
  readonly withSamples: boolean;
}

/** What some writes would do to the store as it is now. */
export interface WritePlan {
  readonly migration: Migration;
  readonly sets: readonly (WriteChangeSet & CountedChangeSet)[];
  /** By the id of a write, the number of its rows in `rejections`. */
  readonly rejected: ReadonlyMap<number, number>;
  /** The summary for the user, by ontology. */
  readonly plans: readonly StorePlan[];
}

const acceptedRows = (writes: readonly StagedWrite[], rejected: WritePlan['rejected']): number =>
  writes.reduce((sum, { id, staged }) => sum + staged.rows - (rejected.get(id) ?? 0), 0);

/** What a node's writes do to the objects that they are about, whether or not another node's do the same. */
export function countsOfWrites({ sets, rejected }: WritePlan, writes: readonly StagedWrite[]): Record<string, number> {
  const own = sets.filter(({ write }) => write && writes.includes(write));
  const groups = own.flatMap((set) => set.groups);
  const [added, changed, removed] = (['added', 'changed', 'removed'] as const).map((change) => sumOf(groups, change));
  const staged = own.filter(({ isStaged }) => isStaged).flatMap((set) => set.groups);
  const accepted = acceptedRows(writes, rejected);
  const withdrawn = sumOf(groups.filter(({ claim, change }) => claim === null && change !== 'removed'));
  const isRemoval = writes.some(({ mode }) => mode === 'remove');
  const unchanged = (isRemoval ? sumOf(staged) : accepted) - sumOf(staged) + sumOf(staged, 'unchanged');
  return {
    added,
    changed,
    unchanged,
    removed,
    ...(withdrawn > 0 && { withdrawn }),
    ...(isRemoval && { absent: accepted - sumOf(staged) }),
  };
}

/** How many objects the writes to one ontology bring and leave as they are. Sources that bring the same one count once. */
async function unchangedObjects(
  session: Session,
  { migration, sets, rejected }: Omit<WritePlan, 'plans'>,
  all: readonly StagedWrite[],
): Promise<number> {
  const writes = all.filter(({ mode }) => mode !== 'remove');
  const own = sets.filter(({ write, isStaged }) => isStaged && write && writes.includes(write));
  if (own.length === 0) return 0;
  const hierarchy = hierarchyOf(migration.catalog, writes[0].ontology);
  const family = sets.filter((set) => set.hierarchy.root === hierarchy.root);
  // One source brings no key twice.
  if (family.every(({ write }) => write?.source === writes[0].source)) {
    const groups = own.flatMap((set) => set.groups);
    return acceptedRows(writes, rejected) - sumOf(groups) + sumOf(groups, 'unchanged');
  }
  const key = columnsSql(hierarchy.key);
  const brought = writes.map((write) => `SELECT ${key} FROM ${acceptedSql(incomingSql(hierarchy, write), write)}`);
  const changed = family.map(({ sql }) => `SELECT ${key} FROM ${sql} WHERE change <> 'unchanged'`);
  return countOf(session, `(FROM ${unionSql(brought)} EXCEPT FROM ${unionSql(changed)})`);
}

/** Compares the writes with the store, and adds their conflicting rows to `rejections`. The store is not changed. */
export async function planWrites(
  session: Session,
  writes: readonly StagedWrite[],
  options: PlanOptions,
): Promise<WritePlan> {
  const { database } = session;
  const { migration, sets: diffed } = await diffWithStore(session, writes, options.defined);
  const checked = await rejectConflicts(session, diffed, options.canCheck);
  const counted = await database.rows('SELECT write_id, count(*) FROM rejections GROUP BY write_id');
  const rejected = new Map(counted as [number, number][]);
  const sets: (WriteChangeSet & CountedChangeSet)[] = [];
  for (const set of checked) {
    const [kept] = set.write && rejected.has(set.write.id) ? withoutRejections([set]) : [set];
    sets.push(await countChanges(database, kept));
  }
  const plans: StorePlan[] = [];
  for (const ontology of new Set([
    ...writes.map((write) => write.ontology.name),
    ...migration.changes.keys(),
    ...sets.map((set) => set.ontology),
  ])) {
    const own = writes.filter((write) => write.ontology.name === ontology);
    const ownSets = sets.filter((set) => set.ontology === ontology);
    plans.push({
      ...(await describeChanges(database, ontology, ownSets, options)),
      unchanged: await unchangedObjects(session, { migration, sets, rejected }, own),
      brokenLinks: await brokenLinksOf(session, own),
      definition: migration.changes.get(ontology) ?? [],
    });
  }
  return { migration, sets, rejected, plans };
}

/** The plan's change sets, reading only files: a commit may be replayed after the `rejections` table is gone. */
export async function savedSets(session: Session, { sets, rejected }: WritePlan): Promise<CountedChangeSet[]> {
  const saved: CountedChangeSet[] = [];
  for (const set of sets) {
    const { sql } =
      !set.isMixed && set.write && rejected.has(set.write.id) ? await session.save(`FROM ${set.sql}`) : set;
    saved.push({ ...set, sql });
  }
  return saved;
}

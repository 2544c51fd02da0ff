import { Failure } from '../../../core/diagnostics/problems.js';
import { findOntology, type Ontologies } from '../../ontology/ontology.js';
import { trustOrderOf } from '../../ontology/sources.js';
import { catalogJson } from '../../store/catalog.js';
import { hasTables, hierarchiesOf, type Hierarchy, unionSql } from '../../store/hierarchy.js';
import type { Saved, Session } from '../../store/session.js';
import type { ChangeSet } from './change-set.js';
import { broughtClaimsSql, contestedSql, leftOutClaimsSql, removedClaimsSql } from './claims.js';
import { lotsOf } from './lots.js';
import { type Migration, planMigration } from './migration.js';
import { hasOnly, resolutionSql, savedResolution, soleClaimsSql } from './resolve.js';
import { acceptedSql, type StagedWrite, writesTo } from './staged-write.js';

/** A change set, and the write that it comes from. One that follows from a new order of trust has none. */
export interface WriteChangeSet extends ChangeSet {
  readonly write?: StagedWrite;
  /** Each of its rows is a staged one, which can be rejected. The claims that `replace` withdraws are not. */
  readonly isStaged: boolean;
  /** Of a mixed set: the queries that it shares with the others of its hierarchy, and its part of their rows. */
  readonly resolution?: { readonly queries: readonly string[]; readonly part: number };
}

export type StagedSet = WriteChangeSet & { readonly write: StagedWrite };

export const isStagedSet = (set: WriteChangeSet): set is StagedSet => set.isStaged;

interface ClaimSet extends Omit<WriteChangeSet, 'isMixed'> {
  /** Unless `sql` reads the staged files. */
  readonly saved?: Saved;
}

const partSql = (queries: readonly string[], part: number): string =>
  `(FROM ${unionSql(queries)} WHERE part = ${part})`;

/** Whether the stored objects were worked out by another order than the one that now holds. */
function hasNewTrust({ catalog: stored }: Session, { members }: Hierarchy): boolean {
  return members.some((member) => {
    const before = findOntology(stored.ontologies, member.name);
    if (!before || !member.sources) return false;
    return member.properties.some((property) => {
      const names = [property.name, ...(property.renamedFrom ?? [])];
      const earlier = trustOrderOf(
        before,
        before.properties.find(({ name }) => names.includes(name)),
      );
      const now = trustOrderOf(member, property);
      return (
        now.filter((source) => earlier.includes(source)).join() !==
        earlier.filter((source) => now.includes(source)).join()
      );
    });
  });
}

async function claimSetsOf(
  session: Session,
  hierarchy: Hierarchy,
  writes: readonly StagedWrite[],
): Promise<ClaimSet[]> {
  // With nothing stored yet, a query reads only staged files.
  async function saved(query: string): Promise<Pick<ClaimSet, 'sql' | 'saved'>> {
    const file = hasTables(hierarchy) ? await session.save(query) : undefined;
    return { sql: file?.sql ?? `(${query})`, saved: file };
  }
  const sets: ClaimSet[] = [];
  for (const write of writes) {
    const ontology = write.ontology.name;
    const ofSource = writes.filter(({ source }) => source === write.source);
    const earlier = ofSource.slice(0, ofSource.indexOf(write)).filter(({ mode }) => mode === write.mode);
    const query =
      write.mode === 'remove' ? removedClaimsSql(hierarchy, write, earlier) : broughtClaimsSql(hierarchy, write);
    sets.push({ hierarchy, ontology, write, isStaged: true, ...(await saved(query)) });
    const replaces = write.mode === 'replace' && earlier.every((other) => other.ontology.name !== ontology);
    if (!replaces || !hasTables(hierarchy)) continue;
    sets.push({
      hierarchy,
      ontology,
      write,
      isStaged: false,
      ...(await saved(leftOutClaimsSql(hierarchy, write, ofSource))),
    });
  }
  if (hasNewTrust(session, hierarchy)) {
    sets.push({ hierarchy, ontology: hierarchy.root, isStaged: false, ...(await saved(contestedSql(hierarchy))) });
  }
  return sets;
}

async function changeSetsOf(
  session: Session,
  hierarchy: Hierarchy,
  writes: readonly StagedWrite[],
): Promise<WriteChangeSet[]> {
  const sets = await claimSetsOf(session, hierarchy, writes);
  if (sets.length === 0) return [];
  const sources = [...new Set(sets.map(({ write }) => write?.source ?? null))];
  const [source] = sources;
  if (source !== null && sources.length === 1 && (await hasOnly(session, hierarchy, source))) {
    return sets.map((set) => ({ ...set, isMixed: false, sql: soleClaimsSql(hierarchy, set.sql) }));
  }
  const files: Saved[] = [];
  for (const { sql, saved } of sets) files.push(saved ?? (await session.save(`FROM ${sql}`)));
  const queries = (await lotsOf(session, hierarchy, files, sources.length === 1)).map((lot) => {
    // A rejected row must not count towards the object of another.
    const parts = [...lot.parts].map(([part, sql]): [number, string] => {
      const { write, isStaged } = sets[part];
      return [part, write && isStaged ? acceptedSql(sql, write) : sql];
    });
    return resolutionSql(hierarchy, { ...lot, parts: new Map(parts) }, sources);
  });
  return sets.map((set, part) => ({
    ...set,
    isMixed: true,
    sql: partSql(queries, part),
    resolution: { queries, part },
  }));
}

/** The sets, with the mixed ones worked out into files. Those are out of date once another of their rows is rejected. */
export async function withSavedResolutions(
  session: Session,
  sets: readonly WriteChangeSet[],
): Promise<WriteChangeSet[]> {
  const saved = new Map<string, string>();
  for (const query of new Set(sets.flatMap(({ resolution }) => resolution?.queries ?? []))) {
    saved.set(query, await savedResolution(session, query));
  }
  return sets.map((set) => {
    const files = set.resolution?.queries.map((query) => saved.get(query) as string);
    return set.resolution && files ? { ...set, sql: partSql(files, set.resolution.part) } : set;
  });
}

/** Finds what the staged rows add, change and remove. */
export async function diffWithStore(
  session: Session,
  writes: readonly StagedWrite[],
  defined: Ontologies,
): Promise<{ migration: Migration; sets: WriteChangeSet[] }> {
  const written = writes.map(({ ontology }) => ontology.name);
  const migration = await planMigration(session, defined, written);
  for (const { ontology } of writes) {
    const { name } = ontology;
    if (catalogJson(findOntology(migration.catalog.ontologies, name) ?? {}) === catalogJson(ontology)) continue;
    const hint = `put the file of ${name} in the graph's ontology folder, and run again`;
    throw new Failure('ontology-change', `the definition of ${name} has changed since this run read it`, { hint });
  }
  const sets: WriteChangeSet[] = [];
  for (const hierarchy of hierarchiesOf(migration.catalog)) {
    sets.push(...(await changeSetsOf(session, hierarchy, writesTo(hierarchy, writes))));
  }
  return { migration, sets };
}

import { findOntology } from '../ontology/ontology.js';
import { type Clearance, clearedSql, isCleared } from '../store/clearance.js';
import { columnsSql, hierarchyOf, sameKeySql, versionsSql } from '../store/hierarchy.js';
import type { Session } from '../store/session.js';

/** A `redacted` file lacks the rows of forgotten objects. A `forgotten` or `pruned` one is gone. */
export type FileState = 'whole' | 'redacted' | 'forgotten' | 'pruned';

export interface IngestedFile {
  readonly run: string;
  readonly ontology: string;
  /** The name by which the run read it, which is also the `file` of its objects' versions. */
  readonly name: string;
  readonly state: FileState;
  /** Of the store's copy, if it has one. */
  readonly sha256: string | null;
  readonly size: number | null;
  /** The labels that the clearance lacks for reading it. */
  readonly needs: readonly string[];
}

/** For objects now marked outside the clearance: that marking, a run when they had another, and their latest run. */
async function laterMarkings(
  session: Session,
  name: string,
  clearance: Clearance,
): Promise<[string, number, number][]> {
  const ontology = findOntology(session.catalog.ontologies, name);
  if (!ontology) return [];
  const hierarchy = hierarchyOf(session.catalog, ontology);
  const versions = `(SELECT since, until, marking, ${columnsSql(hierarchy.key)} FROM ${versionsSql(hierarchy)})`;
  // A pruned object may be older than its first version.
  const existed = `if(earlier.since <= ${session.catalog.horizon?.number ?? 0}, 0, earlier.since)`;
  const rows = await session.database.rows(`
    SELECT DISTINCT marked.marking, ${existed}, marked.since
    FROM ${versions} marked JOIN ${versions} earlier ON ${sameKeySql(hierarchy, 'marked', 'earlier')}
    WHERE marked.until IS NULL AND NOT ${clearedSql(clearance, 'marked.marking')}
      AND earlier.since < marked.since AND earlier.marking <> marked.marking`);
  return rows as [string, number, number][];
}

/**
 * Oldest first. A file needs the labels that its objects had then, in any run that ingested the same bytes. It also
 * needs those that they have now; since its keys are not kept, any object that existed by then counts.
 */
export async function listFiles(session: Session, clearance: Clearance): Promise<IngestedFile[]> {
  if (session.catalog.last === 0) return [];
  const rows = (await session.database.rows(`
    SELECT number, run, ontology, name, sha256, size, markings, coalesce(state, 'whole')
    FROM store.files JOIN store.runs USING (number) LEFT JOIN store.erased_files USING (number, name)
    ORDER BY number, name`)) as [number, string, string, string, string | null, number | null, string[], FileState][];
  const later = new Map<string, [string, number, number][]>();
  const needs = new Map<string | null, Set<string>>();
  for (const [number, , ontology, , sha256, , markings] of rows) {
    if (sha256 === null) continue;
    if (!later.has(ontology)) later.set(ontology, await laterMarkings(session, ontology, clearance));
    const since = later.get(ontology)?.filter(([, existed, marked]) => existed <= number && number < marked) ?? [];
    const labels = [...markings, ...since.map(([marking]) => marking)]
      .flatMap((marking) => marking.split(','))
      .filter((label) => !isCleared(label, clearance));
    needs.set(sha256, new Set([...(needs.get(sha256) ?? []), ...labels]));
  }
  return rows.map(([, run, ontology, name, sha256, size, , state]) => ({
    run,
    ontology,
    name,
    state,
    sha256,
    size,
    needs: [...(needs.get(sha256) ?? [])].sort(),
  }));
}

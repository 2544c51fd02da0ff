import { Mistake } from '../../core/diagnostics/problems.js';
import type { Counts } from '../store/plan.js';
import type { ReadSession } from '../store/session.js';

export interface StoredRun {
  readonly number: number;
  readonly run: string;
  readonly time: bigint;
  /** Null for a rollback and for an edit. */
  readonly graph: string | null;
  readonly undoes: string | null;
  readonly editor: string | null;
  readonly counts: readonly (Counts & { readonly ontology: string })[];
}

/** The runs that wrote to the store, oldest first. */
export async function listRuns({ database, catalog }: ReadSession): Promise<StoredRun[]> {
  if (catalog.last === 0) return [];
  const rows = await database.rows(
    'SELECT number, run, time, graph, undoes, editor FROM store.runs LEFT JOIN store.edits USING (number) ORDER BY number',
  );
  const counts = rows.map((): object[] => []);
  const counted = await database.rows('FROM store.counts ORDER BY ALL');
  for (const [number, ontology, added, changed, unchanged, removed] of counted) {
    counts[(number as number) - 1].push({ ontology, added, changed, unchanged, removed });
  }
  return rows.map(
    ([number, run, time, graph, undoes, editor], index) =>
      ({ number, run, time, graph, undoes, editor, counts: counts[index] }) as StoredRun,
  );
}

export async function requireRun(session: ReadSession, run: string): Promise<StoredRun> {
  const runs = await listRuns(session);
  const found = runs.find((stored) => stored.run === run);
  if (found) return found;
  throw new Mistake('unknown-run', `no run "${run}" has written to the store`, {
    hint: '"finishline store list" shows the runs that have',
  });
}

import { Failure } from '../../core/diagnostics/problems.js';
import type { Catalog } from '../store/catalog.js';
import type { ReadSession } from '../store/session.js';

export interface Erasure {
  readonly time: bigint;
  /** Of the object that was forgotten. Null for a prune. */
  readonly ontology: string | null;
  /** The run before which a prune erased. */
  readonly before: string | null;
  readonly versions: number;
}

/** Oldest first. Nothing says which object was forgotten. */
export async function listErasures({ database, catalog }: ReadSession): Promise<Erasure[]> {
  if (catalog.last === 0) return [];
  const rows = await database.rows(`
    SELECT erasure.time, ontology, run, versions FROM store.erasures erasure LEFT JOIN store.runs ON number = before
    ORDER BY erasure.time`);
  return rows.map(([time, ontology, before, versions]) => ({ time, ontology, before, versions }) as Erasure);
}

/** Fails unless the objects are still known as they were after the run of that number. `need` says what asks. */
export function refusePruned({ horizon }: Catalog, number: number, need: string): void {
  if (horizon === undefined || number >= horizon.number) return;
  throw new Failure('pruned', `${need} needs versions that have been pruned`, {
    hint: `the store knows its objects as run ${horizon.run} left them, and what later runs did`,
  });
}

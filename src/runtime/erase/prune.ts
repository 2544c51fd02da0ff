import { planPrune } from '../../objects/erase/prune.js';
import { requireRun } from '../../objects/read/runs.js';
import { readStore } from '../../objects/store/workspace.js';
import { erase, type ErasureRequest } from './erasing.js';

export interface Pruned {
  readonly versions: number;
  /** The names of the kept files that go. */
  readonly files: readonly string[];
}

/** Erases the versions and claims that had ended by that run, and the earlier kept files that no other one came from. */
export async function prune(run: string, request: ErasureRequest): Promise<Pruned> {
  // Before the locks, which would create a home folder that was only misspelt.
  const { number: before } = await readStore(request.home, (session) => requireRun(session, run), request.signal);
  return erase(request, async (workspace) => {
    const { tables, versions, files } = await workspace.withStore((session) => planPrune(session, before));
    const names = new Map(files.map(({ ingestion }) => [ingestion.sha256, ingestion.name]));
    const record = versions + files.length > 0 ? { before, versions } : undefined;
    return { record, tables, files, steps: [], outcome: { versions, files: [...names.values()] } };
  });
}

import { requireRun } from '../../objects/read/runs.js';
import type { StorePlan } from '../../objects/store/plan.js';
import { withWorkspace } from '../../objects/store/workspace.js';
import { applyCommit } from '../../objects/write/commit.js';
import { planRollback, type RollbackOptions } from '../../objects/write/rollback.js';
import { withStoreLock } from './store-lock.js';

export interface RollbackRequest extends RollbackOptions {
  readonly home: string;
  /** The id that the rollback gets as a run of its own. */
  readonly run: string;
  readonly dryRun?: boolean;
  readonly signal?: AbortSignal;
}

/** Undoes a run's changes to objects, in one transaction. Gives no plans, and records nothing, if there are none left. */
export function rollBack(undoes: string, request: RollbackRequest): Promise<readonly StorePlan[]> {
  const { home, run, dryRun, signal } = request;
  return withWorkspace(home, signal, async (workspace) => {
    // Before the lock, which would create a home folder that was only misspelt.
    await workspace.withStore((session) => requireRun(session, undoes));
    return withStoreLock(home, signal, async () => {
      const record = { run, undoes, time: BigInt(Date.now()) * 1000n };
      const { commit, plans } = await workspace.withStore((session) =>
        planRollback(session, record, workspace.folder, request),
      );
      if (!dryRun && plans.length > 0) await applyCommit(commit, home);
      return plans;
    });
  });
}

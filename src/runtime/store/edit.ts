import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { Mistake } from '../../core/diagnostics/problems.js';
import { requireStored } from '../../objects/ontology/ontology.js';
import { databaseFileOf } from '../../objects/store/format.js';
import { withWorkspace } from '../../objects/store/workspace.js';
import { applyCommit } from '../../objects/write/commit.js';
import { type Edit, planEdit, type PlannedEdit } from '../../objects/write/edit.js';
import { newRunId } from '../services/services.js';
import { withStoreLock } from './store-lock.js';

const LONGEST_REASON = 2000;

export interface EditRequest extends Edit {
  readonly home: string;
  /** Who makes it. */
  readonly editor: string;
  readonly reason: string;
  readonly dryRun?: boolean;
  readonly signal?: AbortSignal;
}

export interface EditResult extends Omit<PlannedEdit, 'commit'> {
  /** Null where there was nothing to change. */
  readonly run: string | null;
}

/** The editor, where nobody is named. A container's user may have a number and no name. */
export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return `user ${process.getuid?.()}`;
  }
}

/** Corrects one object, as a run of its own. */
export async function editObject(name: string, key: readonly string[], request: EditRequest): Promise<EditResult> {
  const { home, editor, reason, dryRun, signal } = request;
  if (reason.trim() === '' || reason.length > LONGEST_REASON || /\0/.test(reason + editor) || !reason.isWellFormed()) {
    throw new Mistake('bad-edit', `an edit needs a reason, as text of at most ${LONGEST_REASON} characters`);
  }
  // Before the lock, which would create a home folder that was only misspelt.
  if (!existsSync(databaseFileOf(home))) requireStored([], name);
  return withWorkspace(home, signal, (workspace) =>
    withStoreLock(home, signal, async () => {
      const record = { run: newRunId(), time: BigInt(Date.now()) * 1000n, edit: { editor, reason } };
      const { commit, ...result } = await workspace.withStore((session) =>
        planEdit(session, { name, key }, request, { record, folder: workspace.folder }),
      );
      if (commit && !dryRun) await applyCommit(commit, home);
      return { ...result, run: commit ? record.run : null };
    }),
  );
}

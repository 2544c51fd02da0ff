// Every command comes through here, so the rest of the folder is loaded only when there is something to do.
import { readdirSync } from 'node:fs';
import { makeHomePrivate } from '../services/private-home.js';
import type { FinishOptions } from './commit.js';
import type { Append } from './journal.js';
import { workFolderOf } from './layout.js';
import type { LoadConnectors } from './parts.js';
import { recoverErasure } from '../erase/index.js';

/**
 * Takes the locks, validates, checks, writes the journal and carries it out. A Failure with the code `commit-pending`
 * leaves a journal for the next command; any other leaves everything as it was.
 */
export async function finish(options: FinishOptions): Promise<void> {
  const { crossFinishLine } = await import('./commit.js');
  await crossFinishLine(options);
}

function hasRuns(home: string): boolean {
  try {
    return readdirSync(workFolderOf(home)).length > 0;
  } catch {
    return false;
  }
}

/** Asked before `recover`, so that `finish` can keep a rerun from adding these rows again. */
export const pendingAppends = async (home: string): Promise<readonly Append[]> =>
  hasRuns(home) ? (await import('./repeated-appends.js')).interruptedAppends(home) : [];

/** Completes the commits of killed runs and removes what they left. Gives lines that tell the user so. */
export async function recover(home: string, load: LoadConnectors): Promise<readonly string[]> {
  await makeHomePrivate(home);
  const erased = await recoverErasure(home);
  if (!hasRuns(home)) return erased;
  const { recoverRuns } = await import('./recovery.js');
  return [...erased, ...(await recoverRuns(home, load))];
}

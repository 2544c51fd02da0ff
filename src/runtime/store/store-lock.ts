import { Failure } from '../../core/diagnostics/problems.js';
import { withHomeLocks } from '../commit/locks.js';
import { pendingCommits } from '../commit/recovery.js';

/** For a change that is one transaction, and so needs no journal. No run commits to the store meanwhile. */
export const withStoreLock = <Result>(
  home: string,
  signal: AbortSignal | undefined,
  use: () => Promise<Result>,
): Promise<Result> =>
  withHomeLocks(home, ['store'], signal, async () => {
    if ((await pendingCommits(home, ['store'])).length === 0) return use();
    throw new Failure('commit-pending', 'an earlier run has not completed its commit', {
      hint: 'try again once it has',
    });
  });

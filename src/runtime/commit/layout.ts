// Each run has a folder in the home's `work`, and beside it a file that is locked for as long as the run lives.
import path from 'node:path';

export const LOCK_ENDING = '.lock';

export const workFolderOf = (home: string): string => path.join(home, 'work');

export const runFolderOf = (home: string, run: string): string => path.join(workFolderOf(home), run);

export const lifeLockOf = (runFolder: string): string => runFolder + LOCK_ENDING;

export const journalOf = (runFolder: string): string => path.join(runFolder, 'journal.json');

export const leftoversOf = (runFolder: string): string => path.join(runFolder, 'leftovers');

/** Beside its report's place, a run leaves a mark of how far it has got, in case it never writes that report. */
export const markOf = (home: string, run: string, ending: '.started' | '.committed' | typeof LOCK_ENDING): string =>
  path.join(home, 'reports', run + ending);

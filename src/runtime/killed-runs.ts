// A run that is killed writes no report. Its mark becomes one, which says whether it committed.
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Diagnostic } from '../core/diagnostics/problems.js';
import { type Release, tryAcquire } from '../core/disk/lock-file.js';
import { namesIn, statIfPresent } from '../core/disk/operations.js';
import { makePrivateFolder, PRIVATE_FILE } from '../core/disk/private-files.js';
import { journalOf, LOCK_ENDING, markOf, runFolderOf } from './commit/layout.js';
import { outboxOf } from './outbox/layout.js';
import { type LoggedRun, logRun, reportsFolderOf } from './run-log.js';

const MARKS = ['.started', '.committed'] as const;

const outcomes = {
  before: {
    severity: 'error',
    code: 'killed',
    message: 'the run was killed before its commit, so it changed no file, table or object',
    hint: 'requests that it sent are not known',
  },
  after: {
    severity: 'warning',
    code: 'killed',
    message: 'the run was killed once its commit had begun, and the commit has been completed',
    hint: 'its counts are not known; `finishline store changes` shows what it did to objects',
  },
  delivering: {
    severity: 'error',
    code: 'undelivered',
    message: 'the run was committed, and was killed before it had delivered all its rows',
    hint: '`finishline deliver` or the next run sends the rest',
  },
  pending: {
    severity: 'error',
    code: 'commit-pending',
    message: 'the run was killed during its commit, which is not complete yet',
    hint: 'the next finishline command in this home completes it',
  },
} satisfies Record<string, Diagnostic>;

async function removeMarks(home: string, run: string): Promise<void> {
  for (const ending of MARKS) await fs.rm(markOf(home, run, ending), { force: true });
}

async function reportKilled(home: string, run: string): Promise<void> {
  // The journal first: a commit that is completed meanwhile has renamed the mark by the time that its journal goes.
  const isPending = (await statIfPresent(journalOf(runFolderOf(home, run)))) !== undefined;
  const hasBegun = (await statIfPresent(markOf(home, run, '.committed'))) !== undefined;
  const text = await fs.readFile(markOf(home, run, hasBegun ? '.committed' : '.started'), 'utf8');
  const { file, report } = JSON.parse(text) as LoggedRun;
  const isDelivering = (await namesIn(outboxOf(home))).some((name) => name.startsWith(run));
  const outcome = isPending ? 'pending' : isDelivering ? 'delivering' : hasBegun ? 'after' : 'before';
  const cause = outcome === 'delivering' ? 'delivery' : 'run';
  const verdict = outcome === 'after' ? ({ status: 'succeeded' } as const) : ({ cause } as const);
  await logRun(home, { file, report: { ...report, ...verdict, diagnostics: [outcomes[outcome]] } }, []);
  if (!isPending) await removeMarks(home, run);
}

/** Gives each run that has died a report. Never fails. */
export async function reportKilledRuns(home: string): Promise<void> {
  const names = await namesIn(reportsFolderOf(home)).catch(() => []);
  const marked = names.filter((name) => [...MARKS, LOCK_ENDING].some((ending) => name.endsWith(ending)));
  for (const run of new Set(marked.map((name) => path.parse(name).name))) {
    const release = await tryAcquire(markOf(home, run, LOCK_ENDING)).catch(() => undefined);
    if (!release) continue;
    // A mark that is missing or cut short was still being written, before the run did anything.
    await reportKilled(home, run).catch(() => removeMarks(home, run).catch(() => undefined));
    await release();
  }
}

/** `logged` is the report so far. Gives what to call before the real report is written. Never fails. */
export async function markStarted(home: string, logged: LoggedRun): Promise<Release> {
  const { run, mode } = logged.report;
  let release: Release | undefined;
  try {
    await reportKilledRuns(home);
    if (mode !== 'run') await fs.access(home);
    await makePrivateFolder(reportsFolderOf(home));
    release = await tryAcquire(markOf(home, run, LOCK_ENDING));
    await fs.writeFile(markOf(home, run, '.started'), JSON.stringify(logged), { mode: PRIVATE_FILE });
  } catch {
    // The run must not depend on the log.
  }
  return async () => {
    await removeMarks(home, run).catch(() => undefined);
    await release?.();
  };
}

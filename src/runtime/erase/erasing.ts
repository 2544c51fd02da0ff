import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { Failure } from '../../core/diagnostics/problems.js';
import { acquire, isHeld, type Release } from '../../core/disk/lock-file.js';
import { namesIn, onDisk } from '../../core/disk/operations.js';
import { makePrivateFolder } from '../../core/disk/private-files.js';
import { waitForLock } from '../../core/disk/waiting.js';
import { type ErasureRecord, rewriteStore } from '../../objects/erase/rewrite.js';
import { type FileChange, fileRewrite, listIngestions } from '../../objects/erase/kept-files.js';
import { filesFolderOf } from '../../objects/store/format.js';
import { Workspace, withWorkspace } from '../../objects/store/workspace.js';
import { runFoldersIn } from '../commit/journal.js';
import { LOCK_ENDING, workFolderOf } from '../commit/layout.js';
import type { LoadConnectors } from '../commit/parts.js';
import { recoverRuns } from '../commit/recovery.js';
import { reportKilledRuns } from '../killed-runs.js';
import { reportsFolderOf } from '../run-log.js';
import { withStoreLock } from '../store/store-lock.js';
import { erasingFolderOf, erasingLockOf } from './layout.js';
import { settleErasure, type Step, writeSteps } from './steps.js';

const PATIENCE_MINUTES = 10;

export interface ErasureRequest {
  readonly home: string;
  /** For completing the commits of killed runs first. */
  readonly load: LoadConnectors;
  readonly dryRun?: boolean;
  readonly signal?: AbortSignal;
}

/** All that an erasure changes. Its staged files lie in the workspace. */
export interface Erasing<Outcome> {
  readonly outcome: Outcome;
  /** Undefined where there is nothing to erase. */
  readonly record?: Omit<ErasureRecord, 'id'>;
  readonly tables: readonly [string, string][];
  readonly files: readonly FileChange[];
  readonly steps: readonly Step[];
}

async function liveRunIn(home: string): Promise<string | undefined> {
  for (const folder of [reportsFolderOf(home), workFolderOf(home)]) {
    for (const name of (await namesIn(folder)).filter((each) => each.endsWith(LOCK_ENDING))) {
      if (await isHeld(path.join(folder, name))) return path.basename(name, LOCK_ENDING);
    }
  }
  return undefined;
}

/** A run that is going on may hold the object, and would write it back. One that starts later sees the folder, and waits. */
function whenNothingRuns({ home, signal }: ErasureRequest): Promise<Release> {
  const isBusy = (error: unknown): boolean => error instanceof Failure && error.code === 'store-busy';
  const wait = { patience: PATIENCE_MINUTES * 60_000, longestPause: 500, signal, isBusy };
  return waitForLock(workFolderOf(home), wait, async () => {
    const release = await acquire(erasingLockOf(home), signal);
    try {
      await settleErasure(home);
      await makePrivateFolder(erasingFolderOf(home));
      const run = await liveRunIn(home);
      if (run === undefined) return release;
      await settleErasure(home);
      throw new Failure('store-busy', `runs have kept the home busy for ${PATIENCE_MINUTES} minutes, lately ${run}`, {
        hint: 'try again once they have ended',
      });
    } catch (error) {
      await release();
      throw error;
    }
  });
}

async function clearDeadRuns({ home, load }: ErasureRequest): Promise<void> {
  const lines = await recoverRuns(home, load);
  await reportKilledRuns(home);
  for (const folder of await runFoldersIn(home)) {
    if (await isHeld(folder + LOCK_ENDING)) continue;
    throw new Failure(
      'commit-pending',
      `run ${path.basename(folder)} has not completed its commit, and may hold rows`,
      {
        hint: lines.at(-1) ?? 'try again once it has',
      },
    );
  }
}

/** Also those that a commit moved in before it was given up. */
async function unusedKeptFiles(home: string, workspace: Workspace, changes: readonly FileChange[]): Promise<Step[]> {
  const used = new Set((await workspace.withStore(listIngestions)).map(({ sha256 }) => sha256));
  for (const { ingestion } of changes) used.delete(ingestion.sha256);
  for (const { content } of changes) if (content) used.add(content.sha256);
  const unused = (await namesIn(filesFolderOf(home))).filter((name) => !used.has(name));
  return unused.map((name) => ({ kind: 'remove', file: path.relative(home, path.join(filesFolderOf(home), name)) }));
}

/** Works out an erasure and carries it out. A kill leaves the home as it was, or for the next command to complete. */
export async function erase<Outcome>(
  request: ErasureRequest,
  plan: (workspace: Workspace) => Promise<Erasing<Outcome>>,
): Promise<Outcome> {
  const { home, dryRun, signal } = request;
  if (dryRun) return withWorkspace(home, signal, async (workspace) => (await plan(workspace)).outcome);
  const release = await onDisk('write', home, () => whenNothingRuns(request));
  try {
    await clearDeadRuns(request);
    return await withStoreLock(home, signal, async () => {
      // In the home, so that what a kill leaves of it is found and removed.
      const workspace = await Workspace.open(home, erasingFolderOf(home), signal);
      try {
        const { outcome, record, tables, files, steps } = await plan(workspace);
        if (!record) return outcome;
        const id = randomUUID();
        const rewrite = new Map([...tables, ...(await workspace.withStore((session) => fileRewrite(session, files)))]);
        await onDisk('write', home, async () => {
          await writeSteps(home, { id, steps: [...steps, ...(await unusedKeptFiles(home, workspace, files))] });
          await rewriteStore(home, workspace, rewrite, { ...record, id });
        });
        return outcome;
      } finally {
        workspace.database.close();
      }
    });
  } finally {
    await settleErasure(home).finally(release);
  }
}

import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode } from '../../data/problems.js';
import { diskFailure, onDisk, STAGING_PREFIX } from './disk.js';
import { acquire, type Release } from './lock-file.js';

/** Nobody can replace a file in such a folder, and validation says so better than a lock could. */
const UNWRITABLE = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'EROFS'];

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** The lock files of those names that are paths, in the one order in which they are taken. */
export async function lockFilesOf(names: readonly string[]): Promise<string[]> {
  const files = new Set<string>();
  for (const name of names.filter((name) => path.isAbsolute(name))) {
    const folder = await fs.realpath(path.dirname(name)).catch(() => path.dirname(name));
    // On some file systems, names that differ in case are one file.
    files.add(path.join(folder, `${STAGING_PREFIX}${digestOf(path.basename(name).toLowerCase())}.lock`));
  }
  return [...files].sort();
}

/** Keeps out every other commit of this home, whatever it changes. It is taken before any path's lock. */
export async function withHomeLock<Result>(
  home: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const release = await onDisk('write', home, async () => {
    await fs.mkdir(home, { recursive: true });
    return acquire(path.join(home, 'commit.lock'), signal);
  });
  return work().finally(release);
}

/** A path's lock lies beside it, where the runs of other homes find it too. */
export async function withPathLocks<Result>(
  names: readonly string[],
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const releases: Release[] = [];
  try {
    for (const file of await lockFilesOf(names)) {
      try {
        releases.push(await acquire(file, signal));
      } catch (error) {
        if (!UNWRITABLE.includes(errorCode(error) ?? '')) throw diskFailure('write', path.dirname(file), error);
      }
    }
    return await work();
  } finally {
    for (const release of releases) await release();
  }
}

/** Runs `work` while no other run commits to this home, or to one of the paths in `names`. */
export const withLocks = <Result>(
  home: string,
  names: readonly string[],
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> => withHomeLock(home, signal, () => withPathLocks(names, signal, work));

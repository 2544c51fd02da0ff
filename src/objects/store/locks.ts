// DuckDB lets many processes read a file, or one write it. These locks decide whose turn it is. They are the kernel's,
// so they end with a killed process, and unlike DuckDB's own they also hold between the threads and uses of one process.
//
// A reader locks the database file as shared, and only then looks whether a writer waits. A writer says that it waits,
// and only then opens the file, which DuckDB cannot while that lock is there. So at least one of them sees the other.
import { constants, existsSync, statSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { Failure, messageOf } from '../../core/diagnostics/problems.js';
import { acquire, isHeld, type Release, tryLock } from '../../core/disk/lock-file.js';
import { ifMissing, onDisk } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import { waitForLock } from '../../core/disk/waiting.js';
import { databaseFileOf, storeFolderOf } from './format.js';

const PATIENCE_MINUTES = 10;

/** Short, so that a reader finds the gap between one commit and the next. */
const LONGEST_PAUSE_MILLISECONDS = 8;

const lockOf = (home: string, name: 'writer' | 'writer-waits' | 'served'): string =>
  path.join(storeFolderOf(home), `${name}.lock`);

/** Repeats `attempt` for as long as it fails on a lock of the database file. */
export const whileBusy = <Result>(
  home: string,
  attempt: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> =>
  waitForLock(
    databaseFileOf(home),
    {
      signal,
      patience: PATIENCE_MINUTES * 60_000,
      longestPause: LONGEST_PAUSE_MILLISECONDS,
      isBusy: (error) => /conflicting lock|could not set lock|used by another process/i.test(messageOf(error)),
      giveUp: (error) =>
        new Failure('store-busy', `the store has been busy for ${PATIENCE_MINUTES} minutes: ${messageOf(error)}`, {
          hint: 'close the program that holds it open',
        }),
    },
    attempt,
  );

export async function isWriterWaiting(home: string): Promise<boolean> {
  const file = lockOf(home, 'writer-waits');
  return existsSync(file) && isHeld(file);
}

/** Keeps writers from changing the database file. They may still put another in its place. */
export interface ReadHold {
  isReplaced(): boolean;
  readonly release: Release;
}

async function tryHold(home: string): Promise<ReadHold> {
  const file = databaseFileOf(home);
  const busy = (): Error => new Error('a writer holds a conflicting lock');
  // Also before the file is opened, since closing it would end DuckDB's lock for a writer in this process.
  if (await isWriterWaiting(home)) throw busy();
  const handle = await onDisk('read', file, () => fs.open(file, 'r'));
  try {
    if (!(await tryLock(handle, true)) || (await isWriterWaiting(home))) throw busy();
    const { ino } = await handle.stat({ bigint: true });
    return {
      isReplaced: () => statSync(file, { bigint: true, throwIfNoEntry: false })?.ino !== ino,
      release: () => handle.close().catch(() => undefined),
    };
  } catch (error) {
    await handle.close();
    throw error;
  }
}

export const holdForReading = (home: string, signal?: AbortSignal): Promise<ReadHold> =>
  whileBusy(home, () => tryHold(home), signal);

async function holding<Result>(file: string, use: () => Promise<Result>): Promise<Result> {
  const release = await onDisk('write', file, () => acquire(file));
  return use().finally(release);
}

export const asOnlyWriter = <Result>(home: string, use: () => Promise<Result>): Promise<Result> =>
  holding(lockOf(home, 'writer'), use);

/** Until `use` ends no reader comes in, and those that keep the store attached let go. For the only writer. */
export const askingReadersToLeave = <Result>(home: string, use: () => Promise<Result>): Promise<Result> =>
  holding(lockOf(home, 'writer-waits'), use);

/** Tells writers that requests may come at any moment. Undefined where it cannot, as in a folder that is read-only. */
export async function markServed(home: string): Promise<Release | undefined> {
  const flags = constants.O_RDONLY | constants.O_CREAT | constants.O_NOFOLLOW;
  const handle = await fs.open(lockOf(home, 'served'), flags, PRIVATE_FILE).catch(() => undefined);
  if (handle && (await tryLock(handle, true))) return () => handle.close().catch(() => undefined);
  await handle?.close();
  return undefined;
}

export async function isServed(home: string): Promise<boolean> {
  const handle = await fs.open(lockOf(home, 'served'), 'r+').catch(ifMissing);
  return handle !== undefined && !(await tryLock(handle, false).finally(() => handle.close()));
}

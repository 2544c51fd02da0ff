// The locks are the kernel's. They belong to an open file and not to a process id, so they end with their process and
// hold between the runs of one process and between containers that share a folder.
import { constants } from 'node:fs';
import fs, { type FileHandle } from 'node:fs/promises';
import { Failure } from '../diagnostics/problems.js';
import { waitForLock } from './waiting.js';
import { ifMissing, statIfPresent } from './operations.js';

/** Never fails. */
export type Release = () => Promise<void>;

/** Long, because the holder may be loading a large table, and the run that gives up loses its work. */
const PATIENCE_MS = 60 * 60_000;

/** The lock lasts until the handle is closed. */
export async function tryLock(handle: FileHandle, shared: boolean): Promise<boolean> {
  const { default: extensions } = await import('fs-native-extensions');
  return extensions.tryLock(handle.fd, { shared });
}

/** Takes the lock unless somebody has it. Releasing it removes the file. */
export async function tryAcquire(file: string): Promise<Release | undefined> {
  const handle = await fs.open(file, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW);
  let isOurs = false;
  try {
    // The other users of a shared folder must be able to wait for it too.
    await handle.chmod(0o666).catch(() => undefined);
    // A lock on a file that its last holder has removed meanwhile keeps nobody out.
    isOurs = (await tryLock(handle, false)) && (await handle.stat()).ino === (await statIfPresent(file))?.ino;
  } finally {
    if (!isOurs) await handle.close();
  }
  if (!isOurs) return undefined;
  return async () => {
    await fs.unlink(file).catch(() => undefined);
    await handle.close().catch(() => undefined);
  };
}

export function acquire(file: string, signal?: AbortSignal, patience = PATIENCE_MS): Promise<Release> {
  return waitForLock(file, { patience, signal, isBusy: (error) => error instanceof Failure }, async () => {
    const release = await tryAcquire(file);
    if (release) return release;
    throw new Failure('lock-busy', `another run has held ${file} for ${Math.ceil(patience / 60_000)} minutes`, {
      hint: 'wait for that run or stop it, and run again',
    });
  });
}

export async function isHeld(file: string): Promise<boolean> {
  const handle = await fs.open(file, 'r').catch(ifMissing);
  return handle !== undefined && !(await tryLock(handle, true).finally(() => handle.close()));
}

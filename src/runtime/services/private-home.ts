import path from 'node:path';
import { makePrivate } from '../../core/disk/private-files.js';

/** Not `cluster`, which workers may reach as other users. */
const PRIVATE_FOLDERS = ['access', 'erasing', 'http-cache', 'outbox', 'rejects', 'reports', 'state', 'store', 'work'];

/** Closes what lies open in a home, as after a copy. Never fails: a folder may be missing, or on a read-only disk. */
export async function makeHomePrivate(home: string): Promise<void> {
  await Promise.allSettled(PRIVATE_FOLDERS.map((name) => makePrivate(path.join(home, name))));
}

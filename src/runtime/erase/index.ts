import { existsSync } from 'node:fs';
import { erasingFolderOf } from './layout.js';

/** Completes a forget or a prune that was killed, and gives lines that say so. One that is going on is left alone. */
export const recoverErasure = async (home: string): Promise<string[]> =>
  existsSync(erasingFolderOf(home)) ? (await import('./steps.js')).recoverIfDead(home) : [];

/** For a run that has just left its mark: from then on an erasure waits for it, and it waits for one that has begun. */
export async function awaitErasure(home: string, signal: AbortSignal): Promise<void> {
  if (existsSync(erasingFolderOf(home))) await (await import('./steps.js')).waitAndRecover(home, signal);
}

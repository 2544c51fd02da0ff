// An erasure has happened from the moment that the new database, which holds its id, is in place. Its steps are written
// down before that, and carried out after. None holds a key or a value, and each can be repeated.
import fs from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../../core/diagnostics/problems.js';
import { acquire, tryAcquire } from '../../core/disk/lock-file.js';
import { flush, ifMissing, reasonOf, statIfPresent } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import { sqlText } from '../../engine/index.js';
import { countOf, replacingStore } from '../../objects/store/session.js';
import { readStore } from '../../objects/store/workspace.js';
import { forgetNumbers, type NumbersStep } from './key-numbers.js';
import { erasingFolderOf, erasingLockOf } from './layout.js';
import { forgetRequests, type RequestsStep } from './requests.js';

/** Paths are relative to the home, which may be moved before the next command. */
export type Step =
  | { readonly kind: 'move'; readonly staged: string; readonly file: string }
  | { readonly kind: 'remove'; readonly file: string }
  | NumbersStep
  | RequestsStep;

interface Plan {
  readonly id: string;
  readonly steps: readonly Step[];
}

const planOf = (home: string): string => path.join(erasingFolderOf(home), 'steps.json');

export async function writeSteps(home: string, plan: Plan): Promise<void> {
  const draft = `${planOf(home)}.new`;
  for (const step of plan.steps) if (step.kind === 'move') await flush(path.join(home, step.staged));
  await fs.writeFile(draft, JSON.stringify(plan), { mode: PRIVATE_FILE });
  await flush(draft);
  await fs.rename(draft, planOf(home));
  for (const folder of [erasingFolderOf(home), home]) await flush(folder);
}

async function carryOut(home: string, step: Step): Promise<void> {
  const file = path.join(home, step.file);
  if (step.kind === 'numbers') await forgetNumbers(file, step, path.join(erasingFolderOf(home), 'state'));
  else if (step.kind === 'requests') await forgetRequests(file, step);
  else if (step.kind === 'remove') await fs.rm(file, { recursive: true, force: true });
  else await fs.rename(path.join(home, step.staged), file).catch(ifMissing);
  await flush(path.dirname(file)).catch(ifMissing);
}

/** Under the erasure's lock. Carries out the steps if the store has taken it, and clears up. Tells whether it had. */
export async function settleErasure(home: string): Promise<boolean> {
  const text = await fs.readFile(planOf(home), 'utf8').catch(ifMissing);
  const plan = text === undefined ? undefined : (JSON.parse(text) as Plan);
  const isTaken =
    plan !== undefined &&
    (await readStore(home, async (session) =>
      session.catalog.last === 0 ? 0 : countOf(session, `store.erasures WHERE id = ${sqlText(plan.id)}`),
    )) > 0;
  try {
    if (isTaken) for (const step of plan.steps) await carryOut(home, step);
    // This removes a database that was half written.
    else if (plan) await replacingStore(home, async () => false);
    await fs.rm(planOf(home), { force: true });
    await fs.rm(erasingFolderOf(home), { recursive: true, force: true });
  } catch (error) {
    throw new Failure('erasure-pending', `the erasure in ${home} is not complete: ${reasonOf(error)}`, {
      hint: 'remove the cause, and the next finishline command in this home completes it',
    });
  }
  return isTaken;
}

/** Never fails, like the rest of recovery. */
export async function recoverIfDead(home: string): Promise<string[]> {
  try {
    const release = await tryAcquire(erasingLockOf(home));
    if (!release) return [];
    const wasDecided = (await statIfPresent(planOf(home))) !== undefined;
    if (await settleErasure(home).finally(release)) return ['completed an interrupted forget or prune'];
    return wasDecided ? ['an interrupted forget or prune has changed nothing; give the command again'] : [];
  } catch (error) {
    return [error instanceof Failure ? `${error.message}; ${error.details.hint}` : reasonOf(error)];
  }
}

export async function waitAndRecover(home: string, signal: AbortSignal): Promise<void> {
  const release = await acquire(erasingLockOf(home), signal);
  await settleErasure(home).finally(release);
}

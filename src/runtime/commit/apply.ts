import fs from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../../core/diagnostics/problems.js';
import { revealedJson } from '../services/secrets.js';
import type { CommitStep } from '../services/service.js';
import { flush, reasonOf, statIfPresent } from '../../core/disk/operations.js';
import { journalOf, leftoversOf, markOf } from './layout.js';
import { type Connectors, partNamed } from './parts.js';

export const inCommitOrder = (steps: readonly CommitStep[], connectors: Connectors): CommitStep[] =>
  steps.toSorted((left, right) => partNamed(connectors, left.kind).order - partNamed(connectors, right.kind).order);

/** What a part's functions get. A node's step is wrapped in `own`, so that it may have any keys. */
export const unwrapped = (step: CommitStep): unknown => revealedJson(step.own ?? step);

export function pendingFailure(runFolder: string, cause: unknown): Failure {
  return new Failure('commit-pending', `the commit of run ${path.basename(runFolder)} is pending: ${reasonOf(cause)}`, {
    hint:
      'its rows are kept: remove the cause, and the next finishline command in this home completes it. ' +
      `To give up what it has not written yet, delete ${journalOf(runFolder)}`,
  });
}

/** Carries out a journal's steps and removes it, under its locks. Gives lines for the user. */
export async function applyJournal(
  home: string,
  runFolder: string,
  steps: readonly CommitStep[],
  connectors: Connectors,
): Promise<string[]> {
  const run = path.basename(runFolder);
  await fs.rename(markOf(home, run, '.started'), markOf(home, run, '.committed')).catch(() => undefined);
  const lines: string[] = [];
  for (const [index, step] of steps.entries()) {
    // Repeating a step is safe, but needs its server and its password again.
    const done = path.join(runFolder, `done-${index}`);
    if (await statIfPresent(done)) continue;
    const line = await partNamed(connectors, step.kind).apply(unwrapped(step), { ...connectors, home });
    if (typeof line === 'string') lines.push(line);
    await fs.writeFile(done, '').catch(() => undefined);
  }
  if (await statIfPresent(leftoversOf(runFolder))) await fs.unlink(leftoversOf(runFolder));
  await fs.unlink(journalOf(runFolder));
  // A journal that came back after a power cut would find its staged files gone.
  await flush(runFolder).catch(() => undefined);
  return lines;
}

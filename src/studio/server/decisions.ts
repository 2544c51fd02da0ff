import fs from 'node:fs';
import { messageOf, Mistake } from '../../core/diagnostics/problems.js';
import { withDecision } from '../../core/table/decision-file.js';
import { createQueue } from '../../objects/store/queue.js';
import type { Decision } from '../protocol.js';
import { projectPathOf, readProjectFile, saveProjectFile } from './project-files.js';

const isCsvName = (name: string): boolean => /\.[ct]sv$/i.test(name);

/** Gives the function that writes an answer. It changes no CSV file but one that has the columns of decisions. */
export function decider(folder: string): (decision: Decision) => Promise<void> {
  const inTurn = createQueue();
  return ({ file, pair = { left: '', right: '', same: '' }, isOneList }) =>
    inTurn(async () => {
      const exists = fs.existsSync(projectPathOf(folder, file, isCsvName));
      const saved = exists ? readProjectFile(folder, file, isCsvName) : undefined;
      const text = await withDecision(saved?.text ?? '', pair, isOneList).catch((error: unknown) => {
        throw new Mistake('bad-decisions', `${file} is no file of decisions: ${messageOf(error)}`);
      });
      if (text !== saved?.text) saveProjectFile(folder, file, { text, version: saved?.version }, isCsvName);
    });
}

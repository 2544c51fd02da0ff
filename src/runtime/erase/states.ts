// What nodes keep from run to run. Lasting numbers can lose an entry. A cursor cannot move without repeating or missing
// rows, and nothing is known of what a plugin keeps. `onlyNew` has only digests of whole files.
import path from 'node:path';
import { findName } from '../../core/diagnostics/names.js';
import type { Subject } from '../../objects/erase/subject.js';
import { isCursor, parseCursor } from '../../sdk/cursor/cursor.js';
import { realPathOf } from '../files/paths.js';
import { type KeptState, statesIn } from '../files/state-edits.js';
import { graphFolderOf } from '../files/state-files.js';
import { judgeNumbers, numbersIn, type NumbersStep } from './key-numbers.js';
import type { Left } from './left.js';

function leftIn({ name, text }: KeptState, { hierarchy, mentions }: Subject): Left[] {
  const reset = `\`finishline state reset ${/^[\w./#-]+$/.test(name) ? name : JSON.stringify(name)}\` removes it`;
  if (!isCursor(text)) {
    const remedy = `${reset}, and the node then starts afresh`;
    return mentions.surelyIn(text) ? [{ what: `the state ${name}, which mentions it`, remedy }] : [];
  }
  const { column, from, last, waiting } = parseCursor(text);
  const keyNames = hierarchy.key.map((part) => part.name);
  const isOwn = (value?: string): boolean =>
    value !== undefined && (mentions.surelyIn(value) || value === mentions.key[findName(keyNames, column)]);
  const remedy = `it moves on with the next newer row; or ${reset}, and the next run gives every row again`;
  return [from, last, waiting?.value].some(isOwn)
    ? [{ what: `the cursor ${name}, which stands at its "${column}"`, remedy }]
    : [];
}

export async function planStates(given: string, subject: Subject): Promise<{ steps: NumbersStep[]; left: Left[] }> {
  const home = await realPathOf(given);
  const [steps, left]: [NumbersStep[], Left[]] = [[], []];
  const folders = subject.graphs.map((graph) => graphFolderOf(home, graph));
  for (const state of await statesIn(home, await realPathOf(process.cwd()))) {
    const { file, key: slot, text } = state;
    const saved = numbersIn(text);
    if (!saved) left.push(...leftIn(state, subject));
    // A state with a name has no slot, and may be any graph's.
    const judged = saved && judgeNumbers(saved, subject, slot === '' || folders.includes(path.dirname(file)));
    if (judged && judged.dropped.length + judged.hidden.length > 0) {
      steps.push({ kind: 'numbers', file: path.relative(home, file), slot, ...judged });
    }
  }
  return { steps, left };
}

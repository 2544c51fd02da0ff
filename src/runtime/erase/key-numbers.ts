// The lasting numbers of `InsertKey`, as its key-numbers.ts saves them. Nothing says which ontology they are for, and an
// entry that is dropped by mistake would renumber another thing. So a doubtful one is only hidden, behind the digest
// by which `InsertKey` knows a secret key.
import fs from 'node:fs/promises';
import path from 'node:path';
import { digestOf } from '../../core/disk/digests.js';
import { flush, ifMissing } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import { isTelling } from '../../objects/erase/mentions.js';
import type { Subject } from '../../objects/erase/subject.js';
import { formatStateFile, graphFolderOf, parseStateFile, stateFilesIn } from '../files/state-files.js';

const DIGEST = '\0sha256:';

interface SavedNumbers {
  readonly keys: readonly string[];
  readonly numbers: readonly number[];
}

export interface NumbersStep {
  readonly kind: 'numbers';
  readonly file: string;
  readonly slot: string;
  readonly dropped: readonly number[];
  readonly hidden: readonly number[];
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function numbersIn(text: string): SavedNumbers | undefined {
  const saved = parsed(text) as Partial<SavedNumbers> | null | undefined;
  return Array.isArray(saved?.keys) && Array.isArray(saved.numbers) ? (saved as SavedNumbers) : undefined;
}

function judge(
  { keys, numbers }: SavedNumbers,
  { texts, mentions }: Subject,
  mayBeItsOwn: boolean,
): [number[], number[]] {
  const [dropped, hidden]: number[][] = [[], []];
  const unique = new Set(mentions.values);
  keys.forEach((key, index) => {
    const number = numbers[index];
    const list = key.startsWith('["') || key.startsWith('[null') ? parsed(key) : undefined;
    const parts = Array.isArray(list) ? (list as (string | null)[]).filter((part) => part !== null) : [key];
    const hasKey = mentions.key.every((part) => parts.includes(part));
    const isAbout = hasKey || parts.some((part) => unique.has(part)) || mentions.surelyIn(key);
    const isItsNumber = mentions.key.includes(String(number));
    if (!isAbout && !(isItsNumber && mayBeItsOwn)) return;
    // A value that is no key, or a key that is a small number, may be that of a town as well as of the object.
    const isKnownByKey = hasKey && (parts.some(isTelling) || (texts.has(String(number)) && /\D/.test(parts.join(''))));
    const isKnownByNumber = isItsNumber && parts.join() !== String(number);
    const isSure = parts.every((part) => texts.has(part)) && (isKnownByNumber || (isKnownByKey && mayBeItsOwn));
    (isSure ? dropped : hidden).push(number);
  });
  return [dropped, hidden];
}

/** `others` are the files in which a node of another kind keeps a text that mentions the subject. */
export async function planNumbers(home: string, subject: Subject): Promise<{ steps: NumbersStep[]; others: string[] }> {
  const [steps, others]: [NumbersStep[], string[]] = [[], []];
  const folders = subject.graphs.map((graph) => graphFolderOf(home, graph));
  for (const file of await stateFilesIn(home)) {
    const { graphs } = parseStateFile(await fs.readFile(file, 'utf8'), file);
    for (const [slot, text] of Object.entries(graphs)) {
      const saved = numbersIn(text);
      if (!saved && subject.mentions.surelyIn(text)) others.push(file);
      // A state with a name has no slot, and may be any graph's.
      const [dropped, hidden] = saved
        ? judge(saved, subject, slot === '' || folders.includes(path.dirname(file)))
        : [[], []];
      if (dropped.length + hidden.length > 0)
        steps.push({ kind: 'numbers', file: path.relative(home, file), slot, dropped, hidden });
    }
  }
  return { steps, others };
}

/** `draft` is a free path on the same disk. */
export async function forgetNumbers(
  file: string,
  { slot, dropped, hidden }: NumbersStep,
  draft: string,
): Promise<void> {
  const state = parseStateFile(await fs.readFile(file, 'utf8').catch(ifMissing), file);
  const saved = numbersIn(state.graphs[slot] ?? '');
  if (!saved) return;
  const stays = (_: unknown, index: number): boolean => !dropped.includes(saved.numbers[index]);
  const keys = saved.keys.map((key, index) =>
    hidden.includes(saved.numbers[index]) && !key.startsWith(DIGEST) ? DIGEST + digestOf(key) : key,
  );
  state.graphs[slot] = JSON.stringify({ ...saved, keys: keys.filter(stays), numbers: saved.numbers.filter(stays) });
  await fs.writeFile(draft, formatStateFile(state), { mode: PRIVATE_FILE });
  await flush(draft);
  await fs.rename(draft, file);
}

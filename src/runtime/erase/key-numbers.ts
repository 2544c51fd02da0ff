// The lasting numbers of `InsertKey`, as its key-numbers.ts saves them, and those of the entities of `Match` and
// `FindDuplicates`, as entity-numbers.ts does. Nothing says which ontology they are for, and an entry that is dropped by
// mistake would renumber another thing. So a doubtful one is only hidden, behind the digest by which its action knows a
// secret key.
import fs from 'node:fs/promises';
import { tryParseJson } from '../../core/json/try-parse.js';
import { digestOf } from '../../core/disk/digests.js';
import { flush, ifMissing } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import { isTelling } from '../../objects/erase/mentions.js';
import type { Subject } from '../../objects/erase/subject.js';
import { formatStateFile, parseStateFile } from '../files/state-files.js';

export interface SavedNumbers {
  readonly format: unknown;
  readonly keys: readonly string[];
  readonly numbers: readonly number[];
}

/** Entries are given by their places in a list of `count`. */
export interface NumbersStep {
  readonly kind: 'numbers';
  readonly file: string;
  readonly slot: string;
  readonly count: number;
  readonly dropped: readonly number[];
  readonly hidden: readonly number[];
}

/** How an action writes a key in its list. */
interface Spelling {
  /** Undefined for one that is hidden. */
  keyOf(entry: string): string | undefined;
  hide(entry: string): string;
}

const DIGEST = '\0sha256:';

const SPELLINGS = new Map<unknown, Spelling>([
  [1, { keyOf: (entry) => (entry.startsWith(DIGEST) ? undefined : entry), hide: (entry) => DIGEST + digestOf(entry) }],
  // These start with the number of their input.
  [
    'entities 1',
    {
      keyOf: (entry) => (entry[1] === '#' ? undefined : entry.slice(2)),
      hide: (entry) => `${entry[0]}#${digestOf(entry.slice(2))}`,
    },
  ],
]);

export function numbersIn(text: string): SavedNumbers | undefined {
  const saved = tryParseJson(text) as Partial<SavedNumbers> | null | undefined;
  const isKnown = SPELLINGS.has(saved?.format) && Array.isArray(saved?.keys) && Array.isArray(saved.numbers);
  return isKnown ? (saved as SavedNumbers) : undefined;
}

/** `mayBeItsOwn` is for the state of a graph that may have written the subject. */
export function judgeNumbers(
  { format, keys, numbers }: SavedNumbers,
  { texts, mentions }: Subject,
  mayBeItsOwn: boolean,
): Pick<NumbersStep, 'count' | 'dropped' | 'hidden'> {
  const spelling = SPELLINGS.get(format) as Spelling;
  const unique = new Set(mentions.values);
  // The keys of one entity share a number, and all of them name the same person.
  const [suspect, sure, surePlaces] = [new Set<number>(), new Set<number>(), new Set<number>()];
  keys.forEach((entry, place) => {
    const [key = '', number] = [spelling.keyOf(entry), numbers[place]];
    const list = key.startsWith('["') || key.startsWith('[null') ? tryParseJson(key) : undefined;
    const parts = Array.isArray(list) ? (list as (string | null)[]).filter((part) => part !== null) : [key];
    const hasKey = mentions.key.every((part) => parts.includes(part));
    const isItsNumber = mentions.key.includes(String(number));
    const isAbout = hasKey || parts.some((part) => unique.has(part)) || mentions.surelyIn(key);
    const hasItsValues = key !== '' && parts.every((part) => texts.has(part));
    if (!isAbout && !(mayBeItsOwn && (isItsNumber || (hasItsValues && texts.has(String(number)))))) return;
    suspect.add(number);
    if (!hasItsValues) return;
    // A value that is no key, or a key that is a small number, may be that of a town as well as of the object.
    const isKnownByKey = hasKey && (parts.some(isTelling) || (texts.has(String(number)) && /\D/.test(parts.join(''))));
    if (isItsNumber && parts.join() !== String(number)) sure.add(number);
    else if (isKnownByKey && mayBeItsOwn) surePlaces.add(place);
  });
  const places = [...keys.keys()].filter((place) => suspect.has(numbers[place]));
  const isDropped = (place: number): boolean => sure.has(numbers[place]) || surePlaces.has(place);
  const hidden = places.filter((place) => !isDropped(place) && spelling.keyOf(keys[place]) !== undefined);
  return { count: keys.length, dropped: places.filter(isDropped), hidden };
}

/** `draft` is a free path on the same disk. */
export async function forgetNumbers(file: string, step: NumbersStep, draft: string): Promise<void> {
  const { slot, count, dropped, hidden } = step;
  const state = parseStateFile(await fs.readFile(file, 'utf8').catch(ifMissing), file);
  const saved = numbersIn(state.graphs[slot] ?? '');
  // With fewer entries, this has been done already.
  if (saved?.keys.length !== count) return;
  const spelling = SPELLINGS.get(saved.format) as Spelling;
  const stays = (_: unknown, place: number): boolean => !dropped.includes(place);
  const keys = saved.keys.map((entry, place) =>
    hidden.includes(place) && spelling.keyOf(entry) !== undefined ? spelling.hide(entry) : entry,
  );
  state.graphs[slot] = JSON.stringify({ ...saved, keys: keys.filter(stays), numbers: saved.numbers.filter(stays) });
  await fs.writeFile(draft, formatStateFile(state), { mode: PRIVATE_FILE });
  await flush(draft);
  await fs.rename(draft, file);
}

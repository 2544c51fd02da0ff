import type { SavedFile } from '../../protocol.js';

const MOST_STEPS = 500;
const PAUSE_MILLISECONDS = 1500;

/** What stands in a field and cannot go into the file as it is, such as half of a JSON value. */
export interface Unfinished {
  /** What the user knows the field by. */
  readonly label: string;
  readonly typed: string;
  readonly reason: string;
}

/** A file's text while it is edited. */
export interface History {
  /** What the edits started from. */
  readonly saved: SavedFile;
  /** The file, where it has changed under unsaved edits. */
  readonly conflict?: SavedFile;
  readonly text: string;
  readonly past: readonly string[];
  readonly future: readonly string[];
  readonly typing?: { readonly field: string; readonly time: number };
  /** The text from before a field was emptied. What is typed there next goes back to its place, among its comments. */
  readonly emptied?: { readonly field: string; readonly text: string };
  /** The edits that were given up for the file's text. */
  readonly abandoned?: History;
  /** By field. */
  readonly unfinished: Readonly<Record<string, Unfinished>>;
}

export const opened = (saved: SavedFile): History => ({
  saved,
  text: saved.text,
  past: [],
  future: [],
  unfinished: {},
});

export const hasEdits = ({ text, saved }: History): boolean => text !== saved.text;

export const isUnsaved = (history: History): boolean => hasEdits(history) || Object.keys(history.unfinished).length > 0;

export const canUndo = ({ past, abandoned }: History): boolean => past.length > 0 || abandoned !== undefined;

const showing = (history: History, text: string): History => ({
  ...history,
  text,
  typing: undefined,
  emptied: undefined,
});

/** Typing in one `field` without a pause is one step. */
export function edited(history: History, text: string, field?: string, time = Date.now()): History {
  if (text === history.text) return history;
  const { typing, past } = history;
  const goesOn = typing !== undefined && typing.field === field && time - typing.time < PAUSE_MILLISECONDS;
  return {
    ...showing(history, text),
    past: goesOn ? past : [...past.slice(1 - MOST_STEPS), history.text],
    future: [],
    typing: field === undefined ? undefined : { field, time },
  };
}

export type Change = (text: string) => string;

export function changed(history: History, change: Change, field?: string): History {
  const { emptied, text } = history;
  return edited(history, change(emptied && emptied.field === field ? emptied.text : text), field);
}

/** A change that takes the field's value out of the text. */
export function emptied(history: History, change: Change, field: string): History {
  const result = edited(history, change(history.text), field);
  return result === history ? history : { ...result, emptied: { field, text: history.text } };
}

export function withUnfinished(history: History, field: string, entry?: Unfinished): History {
  if (!entry && !Object.hasOwn(history.unfinished, field)) return history;
  const others = Object.entries(history.unfinished).filter(([key]) => key !== field);
  return { ...history, unfinished: Object.fromEntries(entry ? [...others, [field, entry]] : others) };
}

export function undone(history: History): History {
  const { past, future, text, abandoned, saved, conflict } = history;
  // They still rest on an older file, so they come back with the conflict, and cannot be saved over it.
  if (past.length === 0) return abandoned ? { ...abandoned, conflict: conflict ?? saved } : history;
  return { ...showing(history, past[past.length - 1]), past: past.slice(0, -1), future: [text, ...future] };
}

export function redone(history: History): History {
  const { past, future, text } = history;
  if (future.length === 0) return history;
  return { ...showing(history, future[0]), past: [...past, text], future: future.slice(1) };
}

/** Takes the file's text. The steps before it go, since undoing one would also undo what was changed outside. */
export const reloaded = (history: History, saved: SavedFile): History => ({
  ...opened(saved),
  abandoned: hasEdits(history) && history.conflict ? history : undefined,
});

/** Follows the file, unless that would drop unsaved edits. */
export function withFile(history: History, file: SavedFile): History {
  if (file.version === history.saved.version) return history.conflict ? { ...history, conflict: undefined } : history;
  if (file.text === history.text) return { ...history, saved: file, conflict: undefined };
  return isUnsaved(history) ? { ...history, conflict: file } : opened(file);
}

import type { SavedGraph } from '../../protocol.js';

const MOST_STEPS = 500;
const PAUSE_MILLISECONDS = 1500;

/** A graph's text while it is edited. */
export interface History {
  /** What the edits started from. */
  readonly saved: SavedGraph;
  /** The file, where it has changed under unsaved edits. */
  readonly conflict?: SavedGraph;
  readonly text: string;
  readonly past: readonly string[];
  readonly future: readonly string[];
  readonly typing?: { readonly field: string; readonly time: number };
}

export const opened = (saved: SavedGraph): History => ({ saved, text: saved.text, past: [], future: [] });

export const isUnsaved = ({ text, saved }: History): boolean => text !== saved.text;

/** Typing in one `field` without a pause is one step. */
export function edited(history: History, text: string, field?: string, time = Date.now()): History {
  if (text === history.text) return history;
  const { typing, past } = history;
  const goesOn = typing !== undefined && typing.field === field && time - typing.time < PAUSE_MILLISECONDS;
  return {
    ...history,
    text,
    past: goesOn ? past : [...past.slice(1 - MOST_STEPS), history.text],
    future: [],
    typing: field === undefined ? undefined : { field, time },
  };
}

export function undone(history: History): History {
  const { past, future, text } = history;
  if (past.length === 0) return history;
  return {
    ...history,
    text: past[past.length - 1],
    past: past.slice(0, -1),
    future: [text, ...future],
    typing: undefined,
  };
}

export function redone(history: History): History {
  const { past, future, text } = history;
  if (future.length === 0) return history;
  return { ...history, text: future[0], past: [...past, text], future: future.slice(1), typing: undefined };
}

/** Takes the file's text. Undo brings back what it replaces. */
export const reloaded = (history: History, saved: SavedGraph): History => ({
  ...edited(history, saved.text),
  saved,
  conflict: undefined,
});

/** Follows the file, unless that would drop unsaved edits. */
export function withFile(history: History, file: SavedGraph): History {
  if (file.version === history.saved.version) return history.conflict ? { ...history, conflict: undefined } : history;
  return isUnsaved(history) && file.text !== history.text ? { ...history, conflict: file } : reloaded(history, file);
}

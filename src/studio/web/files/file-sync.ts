// Keeps the texts that the page holds in step with their files.
import { call, diagnosticOf } from '../app/calls.js';
import { type PageSession, put } from '../app/session.js';
import { hasEdits, type History, opened, withFile } from '../document/history.js';

type Drafts = PageSession['drafts'];

let queue: Promise<unknown> = Promise.resolve();

/** One at a time, or a reading that began before a save could be taken for a change on disk. */
function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const done = queue.then(work);
  queue = done.catch(() => undefined);
  return done;
}

export function changeFile(drafts: Drafts, file: string, step: (history: History) => History): void {
  const history = drafts.get().get(file);
  const result = history && step(history);
  if (result && result !== history) put(drafts, file, result);
}

async function read(drafts: Drafts, file: string): Promise<void> {
  const saved = await call('read', { file });
  if (drafts.get().has(file)) changeFile(drafts, file, (history) => withFile(history, saved));
  else put(drafts, file, opened(saved));
}

export const readFile = (drafts: Drafts, file: string): Promise<void> => inTurn(() => read(drafts, file));

/** Gives the text that the file then holds. `isNew` writes it where there is no file, or none any more. */
export const saveFile = (drafts: Drafts, file: string, isNew = false): Promise<string> =>
  inTurn(async () => {
    const history = drafts.get().get(file) ?? opened({ text: '', version: '' });
    if (!hasEdits(history) && !isNew) return history.text;
    try {
      const saved = await call('save', {
        file,
        text: history.text,
        version: isNew ? undefined : history.saved.version,
      });
      put(drafts, file, { ...(drafts.get().get(file) ?? history), saved, conflict: undefined, typing: undefined });
      return saved.text;
    } catch (thrown) {
      if (diagnosticOf(thrown).code === 'changed-on-disk') await read(drafts, file);
      throw thrown;
    }
  });

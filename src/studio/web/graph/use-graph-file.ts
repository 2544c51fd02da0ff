import { useCallback, useEffect, useRef, useState } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { call, diagnosticOf } from '../app/calls.js';
import { put, useProject, useSession } from '../app/session.js';
import { useStore } from '../app/store.js';
import { type History, isUnsaved, opened, withFile } from '../document/history.js';

export interface GraphFile {
  readonly history?: History;
  /** Why it could not be read, or saved. */
  readonly error?: Diagnostic;
  change(step: (history: History) => History): void;
  /** Gives the text that the file then holds, or nothing if it could not be saved. */
  save(): Promise<string | undefined>;
}

/** One graph's text, kept in step with the file. */
export function useGraphFile(file: string): GraphFile {
  const { drafts } = useSession();
  const stamp = useProject().graphs.find((graph) => graph.file === file)?.stamp;
  const [error, setError] = useState<Diagnostic>();
  const queue = useRef<Promise<unknown>>(Promise.resolve());

  const change = useCallback(
    (step: (history: History) => History) => {
      const history = drafts.get().get(file);
      if (history) put(drafts, file, step(history));
    },
    [drafts, file],
  );

  // One at a time, or a reading that began before a save could be taken for a change on disk.
  const inTurn = useCallback(<Result>(work: () => Promise<Result>): Promise<Result | undefined> => {
    const done = queue.current.then(work).catch((thrown: unknown) => void setError(diagnosticOf(thrown)));
    queue.current = done;
    return done;
  }, []);

  const read = useCallback(async () => {
    const saved = await call('read', { file });
    const history = drafts.get().get(file);
    put(drafts, file, history ? withFile(history, saved) : opened(saved));
    setError(undefined);
  }, [drafts, file]);

  useEffect(() => void inTurn(read), [inTurn, read, stamp]);

  async function write(): Promise<string | undefined> {
    const history = drafts.get().get(file);
    if (!history || !isUnsaved(history)) return history?.text;
    try {
      const saved = await call('save', { file, text: history.text, version: history.saved.version });
      change((latest) => ({ ...latest, saved, conflict: undefined, typing: undefined }));
      setError(undefined);
      return saved.text;
    } catch (thrown) {
      if (diagnosticOf(thrown).code !== 'changed-on-disk') throw thrown;
      await read();
      return undefined;
    }
  }

  return { history: useStore(drafts).get(file), error, change, save: () => inTurn(write) };
}

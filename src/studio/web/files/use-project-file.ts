import { useCallback, useEffect, useState } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { diagnosticOf } from '../app/calls.js';
import { useProject, useSession } from '../app/session.js';
import { useStore } from '../app/store.js';
import type { History } from '../document/history.js';
import { changeFile, readFile, saveFile } from './file-sync.js';

export interface ProjectFile {
  readonly file: string;
  readonly history?: History;
  /** Why it could not be read, or saved. */
  readonly error?: Diagnostic;
  change(step: (history: History) => History): void;
  /** Gives the text that the file then holds, or nothing if it could not be saved. `isNew` where there is no file. */
  save(isNew?: boolean): Promise<string | undefined>;
}

/** The text of one graph, ontology, template or query. */
export function useProjectFile(file: string): ProjectFile {
  const { drafts } = useSession();
  const stamp = useProject().stamps.data;
  const [error, setError] = useState<Diagnostic>();

  const watched = useCallback(async <Result>(work: Promise<Result>): Promise<Result | undefined> => {
    try {
      const result = await work;
      setError(undefined);
      return result;
    } catch (thrown) {
      // A conflict is in the history, with its own ways out.
      setError(diagnosticOf(thrown).code === 'changed-on-disk' ? undefined : diagnosticOf(thrown));
      return undefined;
    }
  }, []);

  useEffect(() => void watched(readFile(drafts, file)), [watched, drafts, file, stamp]);

  return {
    file,
    history: useStore(drafts).get(file),
    error,
    change: useCallback((step) => changeFile(drafts, file, step), [drafts, file]),
    save: (isNew) => watched(saveFile(drafts, file, isNew)),
  };
}

import { useState } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { call, diagnosticOf } from '../app/calls.js';
import { redone, undone } from '../document/history.js';
import type { Editor } from './editor.js';
import type { GraphFile } from './use-graph-file.js';
import { useShortcuts } from './use-shortcuts.js';

/** One that is absent cannot be done now. */
export type Commands = Readonly<
  Record<'add' | 'undo' | 'redo' | 'save' | 'plan' | 'run' | 'cancel' | 'refresh', (() => void) | undefined>
>;

interface Options {
  editor: Editor;
  graphFile: GraphFile;
  isIdle: boolean;
  onAdd(): void;
  onStart(): void;
  onRefresh(): void;
}

/** What the toolbar and the keys do, and why the server refused the last of them, if it did. */
export function useCommands(options: Options): { commands: Commands; refusal?: Diagnostic } {
  const { editor, graphFile, isIdle, onAdd, onStart, onRefresh } = options;
  const { draft, tree } = editor;
  const { history } = graphFile;
  const [refusal, setRefusal] = useState<Diagnostic>();

  async function start(isDry: boolean): Promise<void> {
    const text = isDry ? draft.text : await graphFile.save();
    if (text === undefined) return;
    onStart();
    setRefusal(await call('run', { ...draft, text, isDry }).then(() => undefined, diagnosticOf));
  }

  const commands: Commands = {
    add: tree && onAdd,
    undo: history?.past.length ? () => graphFile.change(undone) : undefined,
    redo: history?.future.length ? () => graphFile.change(redone) : undefined,
    save: () => void graphFile.save(),
    plan: isIdle ? () => void start(true) : undefined,
    run: isIdle ? () => void start(false) : undefined,
    cancel: () => void call('cancel', { file: draft.file }).catch((error: unknown) => setRefusal(diagnosticOf(error))),
    refresh: () => void call('renew', {}).finally(onRefresh),
  };
  useShortcuts({
    'mod+k': commands.add,
    'mod+z': () => commands.undo?.(),
    'mod+shift+z': () => commands.redo?.(),
    'mod+y': () => commands.redo?.(),
    'mod+s': commands.save,
    'mod+enter': commands.run,
    'mod+shift+enter': commands.plan,
  });

  return { commands, refusal };
}

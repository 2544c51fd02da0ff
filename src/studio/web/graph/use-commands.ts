import { findNodeAtOffset, getNodePath } from 'jsonc-parser';
import { useState } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { call, diagnosticOf } from '../app/calls.js';
import { useSession } from '../app/session.js';
import { canUndo, type History, redone, undone } from '../document/history.js';
import { textAt } from '../document/outline.js';
import { type Editor, objectTreeOf } from '../files/editor.js';
import { saveFile } from '../files/file-sync.js';
import { type FileCommands, fileShortcuts } from '../files/save-buttons.js';
import type { ProjectFile } from '../files/use-project-file.js';
import { useShortcuts } from '../files/use-shortcuts.js';
import type { LastRun } from './use-last-run.js';

export type Commands = FileCommands &
  Readonly<Record<'add' | 'plan' | 'run' | 'runPlan' | 'cancel' | 'refresh', (() => void) | undefined>>;

interface Options {
  editor: Editor;
  own: ProjectFile;
  run?: LastRun;
  onAdd(): void;
  onStart(): void;
  onRefresh(): void;
}

interface Outcome {
  commands: Commands;
  /** Why the server refused the last command, if it did. */
  refusal?: Diagnostic;
  /** The last command met a field whose text is not in the graph. */
  metUnfinished: boolean;
}

/** The node in which a text first differs from the one before it. */
function changedNode(before: string, after: string): string | undefined {
  let offset = 0;
  while (offset < after.length && before[offset] === after[offset]) offset++;
  const tree = objectTreeOf(after);
  const found = tree && findNodeAtOffset(tree, offset, true);
  return found && textAt(tree, [...getNodePath(found).slice(0, 2), 'id']);
}

/** What the toolbar and the keys do. */
export function useCommands({ editor, own, run, onAdd, onStart, onRefresh }: Options): Outcome {
  const { draft, tree } = editor;
  const { drafts } = useSession();
  const [refusal, setRefusal] = useState<Diagnostic>();
  const [metUnfinished, setMetUnfinished] = useState(false);
  const attempt = (work: () => Promise<unknown>) => (): void =>
    void work()
      .then(() => undefined, diagnosticOf)
      .then(setRefusal);
  // A key may have taken a name in since the page was drawn.
  const latest = (): History => drafts.get().get(draft.file) as History;

  function isFinished(): boolean {
    const hasUnfinished = Object.keys(latest().unfinished).length > 0;
    setMetUnfinished(hasUnfinished);
    return !hasUnfinished;
  }

  async function save(): Promise<string | undefined> {
    for (const file of Object.keys(draft.codeTexts)) await saveFile(drafts, file);
    return own.save();
  }

  async function start(isDry: boolean, plan?: string): Promise<void> {
    if (!isFinished()) return;
    const text = isDry ? latest().text : await save();
    if (text === undefined) return;
    onStart();
    await call('run', { ...draft, text, codeTexts: isDry ? draft.codeTexts : {}, isDry, plan });
  }

  /** Shows where it happens, so that nothing is undone out of sight. */
  function travel(step: (history: History) => History): void {
    const before = latest().text;
    own.change(step);
    editor.select(changedNode(before, latest().text));
  }

  const isIdle = (run?.phase ?? 'ended') === 'ended';
  const plan = run?.isDry && run.report?.status === 'succeeded' && !run.outdatedBy ? run.report.run : undefined;
  const commands: Commands = {
    add: tree && onAdd,
    undo: canUndo(latest()) ? () => travel(undone) : undefined,
    redo: latest().future.length > 0 ? () => travel(redone) : undefined,
    save: attempt(() => save().then(isFinished)),
    plan: isIdle ? attempt(() => start(true)) : undefined,
    run: isIdle ? attempt(() => start(false)) : undefined,
    runPlan: plan === undefined ? undefined : attempt(() => start(false, plan)),
    cancel: attempt(() => call('cancel', { file: draft.file })),
    refresh: () => void call('renew', {}).finally(onRefresh),
  };
  useShortcuts({
    ...fileShortcuts(commands),
    'mod+k': commands.add,
    'mod+enter': commands.run,
    'mod+shift+enter': commands.plan,
  });
  if (metUnfinished && Object.keys(editor.unfinished).length === 0) setMetUnfinished(false);

  return { commands, refusal, metUnfinished };
}

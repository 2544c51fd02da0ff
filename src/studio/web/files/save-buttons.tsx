import { Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, IconButton } from '../controls/button.js';
import { useEditor } from './editor.js';

/** One that is absent cannot be done now. */
export type FileCommands = Readonly<Record<'undo' | 'redo' | 'save', (() => void) | undefined>>;

export const fileShortcuts = ({ undo, redo, save }: FileCommands): Record<string, () => void> => ({
  'mod+z': () => undo?.(),
  'mod+shift+z': () => redo?.(),
  'mod+y': () => redo?.(),
  'mod+s': () => save?.(),
});

export function SaveButtons({ hasEdits, commands }: { hasEdits: boolean; commands: FileCommands }): ReactNode {
  const unfinished = Object.values(useEditor().unfinished).map(({ label, reason }) => `${label}: ${reason}`);
  const isSaved = !hasEdits && unfinished.length === 0;
  return (
    <>
      <IconButton icon={Undo2} label="Undo" disabled={!commands.undo} onClick={commands.undo} />
      <IconButton icon={Redo2} label="Redo" disabled={!commands.redo} onClick={commands.redo} />
      <Button title={unfinished.join('\n') || 'Ctrl+S'} disabled={isSaved} onClick={commands.save}>
        {!isSaved && <span className="dot" />}
        {isSaved ? 'Saved' : hasEdits ? 'Save' : 'Not saved'}
      </Button>
    </>
  );
}

import { ClipboardList, Play, Plus, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LiveRun } from '../../protocol.js';
import { counted, graphName } from '../app/wording.js';
import { Button } from '../controls/button.js';
import { Tabs } from '../controls/tabs.js';
import { hasEdits, type History } from '../document/history.js';
import { useEditor } from '../files/editor.js';
import { SaveButtons } from '../files/save-buttons.js';
import type { Commands } from './use-commands.js';

export type View = 'diagram' | 'source';

interface Props {
  history: History;
  run?: LiveRun;
  view: View;
  commands: Commands;
  onView(view: View): void;
}

const views = [
  { id: 'diagram', label: 'Diagram' },
  { id: 'source', label: 'JSON' },
] as const;

export function Toolbar({ history, run, view, commands, onView }: Props): ReactNode {
  const { file, variables, codeTexts } = useEditor().draft;
  const trials = Object.entries(variables).map(([name, value]) => `${name} = ${value}`);
  const mustSave = hasEdits(history) || Object.keys(codeTexts).length > 0;
  return (
    <header className="toolbar">
      <div className="title">
        <h1 className="clipped">{graphName(file)}</h1>
        <span className="faint clipped">{file}</span>
      </div>
      <Tabs label="View" look="segmented" tabs={views} current={view} onChoose={onView} />
      <Button icon={Plus} title="Ctrl+K" disabled={!commands.add} onClick={commands.add}>
        Add node
      </Button>
      <span className="grow" />
      {trials.length > 0 && (
        <span className="badge warning" title={trials.join('\n')}>
          {counted(trials.length, 'trial value')}
        </span>
      )}
      <SaveButtons hasEdits={mustSave} commands={commands} />
      <span className="divider" />
      {commands.plan ? (
        <Button
          icon={ClipboardList}
          title="Do the work and show what would change, but commit nothing"
          onClick={commands.plan}
        >
          Plan
        </Button>
      ) : (
        <Button icon={Square} variant="danger" onClick={({ detail }) => detail < 2 && commands.cancel?.()}>
          {run?.phase === 'cancelling' ? 'Stop by force' : 'Cancel'}
        </Button>
      )}
      <Button icon={Play} variant="primary" title="Ctrl+Enter" disabled={!commands.run} onClick={commands.run}>
        {mustSave ? 'Save and run' : 'Run'}
      </Button>
    </header>
  );
}

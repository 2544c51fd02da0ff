import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { keysOf } from '../../../core/json/jsonc.js';
import { useCall } from '../app/calls.js';
import { linkTo } from '../app/route.js';
import { useProject } from '../app/session.js';
import { graphName } from '../app/wording.js';
import { ErrorState, Loading } from '../controls/states.js';
import { Tabs } from '../controls/tabs.js';
import { canUndo, hasEdits, type History, redone, undone } from '../document/history.js';
import { nodeAt } from '../document/json-text.js';
import { textAt } from '../document/outline.js';
import { CHECK_DELAY, editing, type Editor, EditorContext, objectTreeOf } from '../files/editor.js';
import { ErrorBanner, FileBanners } from '../files/file-banners.js';
import { type FileCommands, fileShortcuts, SaveButtons } from '../files/save-buttons.js';
import { SourceView } from '../files/source-view.js';
import { type ProjectFile, useProjectFile } from '../files/use-project-file.js';
import { useShortcuts } from '../files/use-shortcuts.js';
import { OntologyForm } from './ontology-form.js';

const views = [
  { id: 'form', label: 'Form' },
  { id: 'source', label: 'JSON' },
] as const;

function useOntologyEditor({ file, change }: ProjectFile, { text, unfinished }: History): Editor {
  const { stamps, ontologies } = useProject();
  const tree = useMemo(() => objectTreeOf(text), [text]);
  const { answer, error } = useCall('checkOntology', { file, text }, { stamp: stamps.data, delay: CHECK_DELAY });
  const properties = tree && nodeAt(tree, ['properties']);
  return {
    draft: { file, text, variables: {}, codeTexts: {} },
    tree,
    unfinished,
    nodes: [],
    analysis: { findings: answer ?? (error ? [error] : []), nodes: [] },
    stamp: stamps.data,
    suggestions: { column: properties ? keysOf(properties) : [], ontology: ontologies.map(({ name }) => name) },
    select() {},
    change,
    edit: editing(change),
  };
}

function OntologyEditor({ own, history, graph }: { own: ProjectFile; history: History; graph?: string }): ReactNode {
  const editor = useOntologyEditor(own, history);
  const [chosenView, setView] = useState<(typeof views)[number]['id']>('form');
  const view = editor.tree ? chosenView : 'source';
  const [problem] = editor.tree && view === 'source' ? editor.analysis.findings : [];
  const commands: FileCommands = {
    undo: canUndo(history) ? () => own.change(undone) : undefined,
    redo: history.future.length > 0 ? () => own.change(redone) : undefined,
    save: () => void own.save(),
  };
  useShortcuts(fileShortcuts(commands));
  return (
    <EditorContext value={editor}>
      <header className="toolbar">
        <div className="title">
          <h1 className="clipped">{(editor.tree && textAt(editor.tree, ['name'])) ?? 'Ontology'}</h1>
          <span className="faint clipped">{own.file}</span>
        </div>
        <Tabs label="View" look="segmented" tabs={views} current={view} onChoose={setView} />
        <span className="grow" />
        <SaveButtons hasEdits={hasEdits(history)} commands={commands} />
        {graph !== undefined && (
          <a className="button" href={linkTo({ graph })} onClick={commands.save}>
            <ArrowLeft /> {hasEdits(history) ? 'Save and go back' : 'Back'} to {graphName(graph)}
          </a>
        )}
      </header>
      <FileBanners of={own} />
      {problem && <ErrorBanner error={problem} />}
      {view === 'form' ? (
        <OntologyForm />
      ) : (
        <SourceView label="The ontology's JSON" onTyping={() => setView('source')} />
      )}
    </EditorContext>
  );
}

export function OntologyPage({ file, graph }: { file: string; graph?: string }): ReactNode {
  const own = useProjectFile(file);
  if (own.history) return <OntologyEditor own={own} history={own.history} graph={graph} />;
  return own.error ? <ErrorState title="This ontology cannot be opened" diagnostic={own.error} /> : <Loading />;
}

import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Finding } from '../../protocol.js';
import { useCall } from '../app/calls.js';
import { goTo } from '../app/route.js';
import { useProject } from '../app/session.js';
import { Splitter } from '../controls/splitter.js';
import { ErrorState, Loading } from '../controls/states.js';
import type { History } from '../document/history.js';
import { actionOf, ownerOf } from '../document/outline.js';
import { EditorContext } from '../files/editor.js';
import { ErrorBanner, FileBanners } from '../files/file-banners.js';
import { SourceView } from '../files/source-view.js';
import { UnfinishedBanner } from '../files/unfinished-banner.js';
import { type ProjectFile, useProjectFile } from '../files/use-project-file.js';
import { GraphForm } from '../forms/graph-form.js';
import { NodeForm } from '../forms/node-form.js';
import { codeParameterOf } from '../forms/parameters.js';
import { Canvas } from './canvas/canvas.js';
import { Palette } from './palette.js';
import { BottomPanel, type PanelTab } from './panel/bottom-panel.js';
import { failureOf } from './panel/node-failure.js';
import type { Trace } from './panel/rows-tab.js';
import { Toolbar, type View } from './toolbar.js';
import { useCommands } from './use-commands.js';
import { useEditorState } from './use-editor-state.js';
import { useLastRun } from './use-last-run.js';

const FORM_WIDTH = 360;
/** For a mapping, a template or a query. */
const WIDE_FORM_WIDTH = 540;

function GraphEditor({ own, history }: { own: ProjectFile; history: History }): ReactNode {
  const { graphs, ontologies } = useProject();
  const [refreshes, setRefreshes] = useState(0);
  const [revealed, setRevealed] = useState<Finding>();
  const editor = useEditorState(own, history, refreshes, revealed);
  const { draft, tree, catalog, selected, stamp } = editor;
  const run = useLastRun(draft);
  const [chosenView, setView] = useState<View>('diagram');
  const [tab, setTab] = useState<PanelTab>('rows');
  const [isAdding, setAdding] = useState(false);
  const [additions, setAdditions] = useState(0);
  const form = useRef<HTMLElement>(null);
  const [chosenTrace, setTrace] = useState<Trace>();
  const [panelHeight, setPanelHeight] = useState(Math.round(innerHeight * 0.38));
  const [chosenWidth, setFormWidth] = useState<number>();

  const isIdle = (run?.phase ?? 'ended') === 'ended';
  const view = tree ? chosenView : 'source';
  const trace = chosenTrace?.node === selected?.id ? chosenTrace : undefined;
  const { answer: lineage } = useCall('lineage', trace && { ...draft, ...trace }, {
    stamp,
    delay: 400,
    subject: JSON.stringify(trace),
  });
  const action = selected && actionOf(catalog, selected);
  const isWide = action && (codeParameterOf(action) !== undefined || 'mapping' in (action.params.properties ?? {}));
  const formWidth = chosenWidth ?? Math.min(isWide ? WIDE_FORM_WIDTH : FORM_WIDTH, Math.round(innerWidth * 0.4));

  const { commands, refusal, metUnfinished } = useCommands({
    editor,
    own,
    run,
    onAdd: () => setAdding(true),
    onStart: () => setTab('run'),
    onRefresh: () => setRefreshes((count) => count + 1),
  });

  useEffect(() => {
    if (additions > 0)
      form.current?.querySelector<HTMLElement>('.field :is(input, select, [contenteditable], .button)')?.focus();
  }, [additions]);

  /** Opens whatever holds the problem: a field, a template, the JSON, an ontology or a subgraph. */
  function show(finding: Finding): void {
    const { file, node, offset } = finding;
    if (node !== undefined) editor.select(ownerOf(node));
    setRevealed({ ...finding });
    if (ontologies.some((ontology) => ontology.file === file)) goTo({ graph: own.file, ontology: file });
    else if (file !== own.file && graphs.some((graph) => graph.file === file)) goTo({ graph: file });
    else if (offset === undefined) setView('diagram');
    else if (node === undefined) setView('source');
  }

  return (
    <EditorContext value={editor}>
      <Toolbar history={history} run={run} view={view} commands={commands} onView={setView} />
      <FileBanners of={own} onCopied={(graph) => goTo({ graph })} />
      {refusal && <ErrorBanner error={refusal} />}
      {metUnfinished && <UnfinishedBanner />}
      <div className="panes">
        <div className="main-pane">
          {view === 'diagram' ? (
            <Canvas
              run={run}
              lineage={lineage}
              onAdd={commands.add}
              onChoose={(id) => (failureOf(run, id) ? setTab('failure') : tab === 'run' && isIdle && setTab('rows'))}
            />
          ) : (
            <SourceView label="The graph's JSON" onTyping={() => setView('source')} />
          )}
          <Splitter label="Height of the lower panel" side="bottom" size={panelHeight} onResize={setPanelHeight} />
          <section className="bottom-panel" aria-label="Results" style={{ height: panelHeight }}>
            <BottomPanel {...{ tab, run, trace, lineage, commands }} onTab={setTab} onTrace={setTrace} onShow={show} />
          </section>
        </div>
        {tree && view === 'diagram' && (
          <>
            <Splitter label="Width of the form" side="right" size={formWidth} onResize={setFormWidth} />
            <aside ref={form} className="side-pane" aria-label="Settings" style={{ width: formWidth }}>
              {selected ? <NodeForm key={selected.path[1]} node={selected} /> : <GraphForm />}
            </aside>
          </>
        )}
      </div>
      {isAdding && <Palette onAdded={() => setAdditions(additions + 1)} onClose={() => setAdding(false)} />}
    </EditorContext>
  );
}

export function GraphPage({ file }: { file: string }): ReactNode {
  const own = useProjectFile(file);
  const { history, error } = own;
  if (history) return <GraphEditor own={own} history={history} />;
  return error ? <ErrorState title="This graph cannot be opened" diagnostic={error} /> : <Loading />;
}

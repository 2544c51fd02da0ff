import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Finding } from '../../protocol.js';
import { useCall } from '../app/calls.js';
import { useSession } from '../app/session.js';
import { useStore } from '../app/store.js';
import { Splitter } from '../controls/splitter.js';
import { ErrorState, Loading } from '../controls/states.js';
import type { History } from '../document/history.js';
import { ownerOf } from '../document/outline.js';
import { GraphForm } from '../forms/graph-form.js';
import { NodeForm } from '../forms/node-form.js';
import { Canvas } from './canvas/canvas.js';
import { EditorContext } from './editor.js';
import { FileBanners } from './file-banners.js';
import { Palette } from './palette.js';
import { BottomPanel, type PanelTab } from './panel/bottom-panel.js';
import type { Trace } from './panel/rows-tab.js';
import { SourceView } from './source-view.js';
import { Toolbar, type View } from './toolbar.js';
import { useCommands } from './use-commands.js';
import { useEditorState } from './use-editor-state.js';
import { type GraphFile, useGraphFile } from './use-graph-file.js';

const FORM_WIDTH = 360;
const MAPPING_WIDTH = 540;

function GraphEditor({
  file,
  history,
  graphFile,
}: {
  file: string;
  history: History;
  graphFile: GraphFile;
}): ReactNode {
  const [refreshes, setRefreshes] = useState(0);
  const editor = useEditorState(file, history, graphFile.change, refreshes);
  const { draft, tree, selected, stamp } = editor;
  const run = useStore(useSession().runs).get(file);
  const [chosenView, setView] = useState<View>('diagram');
  const [tab, setTab] = useState<PanelTab>('rows');
  const [isAdding, setAdding] = useState(false);
  const [reveal, setReveal] = useState<Finding>();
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
  const formWidth = chosenWidth ?? (/^ontology/i.test(selected?.action ?? '') ? MAPPING_WIDTH : FORM_WIDTH);

  const { commands, refusal } = useCommands({
    editor,
    graphFile,
    isIdle,
    onAdd: () => setAdding(true),
    onStart: () => setTab('run'),
    onRefresh: () => setRefreshes((count) => count + 1),
  });

  // A run's counts stand on the lines until the graph is no longer the one that ran.
  const [ran, setRan] = useState({ run, text: draft.text });
  if (ran.run !== run) setRan({ run, text: draft.text });

  useEffect(() => {
    if (additions > 0)
      form.current?.querySelector<HTMLElement>('.field :is(input, select, [contenteditable], .button)')?.focus();
  }, [additions]);

  function show(finding: Finding): void {
    if (finding.node !== undefined) editor.select(ownerOf(finding.node));
    if (finding.offset === undefined || (finding.node !== undefined && view === 'diagram')) return;
    setView('source');
    setReveal({ ...finding });
  }

  return (
    <EditorContext value={editor}>
      <Toolbar history={history} run={run} view={view} commands={commands} onView={setView} />
      <FileBanners history={history} error={graphFile.error ?? refusal} change={graphFile.change} />
      <div className="panes">
        <div className="main-pane">
          {view === 'diagram' ? (
            <Canvas
              run={ran.text === draft.text ? run : undefined}
              lineage={lineage}
              onAdd={commands.add}
              onChoose={() => tab === 'run' && isIdle && setTab('rows')}
            />
          ) : (
            <SourceView reveal={reveal} onTyping={() => setView('source')} />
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
  const graphFile = useGraphFile(file);
  const { history, error } = graphFile;
  if (history) return <GraphEditor file={file} history={history} graphFile={graphFile} />;
  return error ? <ErrorState title="This graph cannot be opened" diagnostic={error} /> : <Loading />;
}

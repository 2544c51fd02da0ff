import { Background, type Connection, Panel, ReactFlow, ReactFlowProvider, useReactFlow } from '@xyflow/react';
import { Plus, Workflow } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { portName } from '../../../../graph/graph.js';
import type { LineageStep } from '../../../protocol.js';
import { Button } from '../../controls/button.js';
import { EmptyState } from '../../controls/states.js';
import { ZoomButtons } from '../../controls/zoom-buttons.js';
import { connect, disconnect, freeInputOf, removeNode, waitFor } from '../../document/graph-edits.js';
import { dependentsOf } from '../../document/outline.js';
import { useEditor } from '../../files/editor.js';
import type { LastRun } from '../use-last-run.js';
import { Card } from './card.js';
import { type CardNode, type LineEdge, useElements } from './elements.js';
import { ChosenEdge, Line } from './line.js';
import { AFTER_SOCKET, ROWS_SOCKET } from './shape.js';
import { LEAST_ZOOM, useFitting } from './use-fitting.js';

interface Props {
  run?: LastRun;
  lineage?: readonly LineageStep[];
  onAdd?(): void;
  onChoose(id: string): void;
}

const nodeTypes = { card: Card };
const edgeTypes = { line: Line };

const Legend = (): ReactNode => (
  <Panel position="bottom-left" className="legend">
    {['rows', 'rejects', 'after'].map((kind) => (
      <span key={kind}>
        <svg width="22" height="4" aria-hidden>
          <path className={`line ${kind}`} d="M0,2 H22" />
        </svg>
        {kind}
      </span>
    ))}
  </Panel>
);

function Diagram({ run, lineage, onChoose }: Props): ReactNode {
  const { nodes, select, edit } = useEditor();
  const [chosenEdge, setChosenEdge] = useState<string>();
  const [notice, setNotice] = useState<string>();
  const { cards, edges, layout } = useElements({ run: run?.outdatedBy ? undefined : run, lineage, chosenEdge });
  const remark =
    notice ??
    (run?.outdatedBy && `The last ${run.isDry ? 'plan' : 'run'} is out of date, so its counts are not shown.`);
  const pane = useRef<HTMLDivElement>(null);
  const { fit, release } = useFitting(pane, layout);
  const { zoomIn, zoomOut } = useReactFlow();

  function choose(id?: string): void {
    setChosenEdge(undefined);
    setNotice(undefined);
    select(id);
    if (id !== undefined) onChoose(id);
  }

  function link({
    source,
    sourceHandle,
    target,
    targetHandle,
  }: Pick<Connection, 'source' | 'sourceHandle' | 'target' | 'targetHandle'>): void {
    if (dependentsOf(nodes, target).has(source)) return;
    const { node, action } = cards.find(({ id }) => id === target)?.data ?? {};
    const input = targetHandle === ROWS_SOCKET ? undefined : (targetHandle ?? undefined);
    const waits = input === AFTER_SOCKET || action?.inputs === 'none';
    const fixed = typeof action?.inputs === 'object' && input === undefined ? action.inputs : undefined;
    const isFull = node && fixed && freeInputOf(node, fixed) === undefined;
    setNotice(
      isFull ? `“${target}” has all its inputs. To replace one, drop the line on ${fixed.join(' or ')}.` : undefined,
    );
    edit((text) =>
      waits
        ? waitFor(text, source, target)
        : connect(text, portName(source, sourceHandle ?? ''), target, action, input),
    );
  }

  /** Keys act on the node or the line that has the focus. */
  function press({ key, target }: KeyboardEvent): void {
    const { id } = (target as HTMLElement).dataset;
    const link = edges.find((edge) => edge.id === id)?.data?.link;
    if (key === 'Escape') choose();
    if (id === undefined) return;
    if (key === 'Enter' || key === ' ') return link ? setChosenEdge(id) : choose(id);
    if (key === 'Delete' || key === 'Backspace') edit((text) => (link ? disconnect(text, link) : removeNode(text, id)));
  }

  return (
    <div className="canvas" ref={pane} onKeyDown={press}>
      <ChosenEdge value={chosenEdge}>
        <ReactFlow<CardNode, LineEdge>
          {...{ nodes: cards, edges, nodeTypes, edgeTypes }}
          minZoom={LEAST_ZOOM}
          nodesDraggable={false}
          elementsSelectable={false}
          deleteKeyCode={null}
          selectionKeyCode={null}
          zoomOnDoubleClick={false}
          connectionRadius={14}
          attributionPosition="top-right"
          isValidConnection={({ source, target }) => !dependentsOf(nodes, target).has(source)}
          onConnect={link}
          onConnectEnd={(event, { fromHandle, isValid }) => {
            // A line may be dropped anywhere on a node.
            const target = (event.target as Element).closest<HTMLElement>('.react-flow__node')?.dataset.id;
            if (isValid || fromHandle?.type !== 'source' || target === undefined) return;
            link({ source: fromHandle.nodeId, sourceHandle: fromHandle.id ?? null, target, targetHandle: null });
          }}
          onNodeClick={(_, { id }) => choose(id)}
          onEdgeClick={(_, { id }) => setChosenEdge(id)}
          onPaneClick={() => choose()}
          onMove={(event) => event && release()}
        >
          <Background gap={20} />
          <Legend />
          {remark && (
            <Panel position="top-left" className="badge warning" role="status">
              {remark}
            </Panel>
          )}
          <Panel position="bottom-right">
            <ZoomButtons
              onFit={fit}
              onZoom={(direction) => {
                release();
                void (direction > 0 ? zoomIn() : zoomOut());
              }}
            />
          </Panel>
        </ReactFlow>
      </ChosenEdge>
    </div>
  );
}

export function Canvas(props: Props): ReactNode {
  if (useEditor().nodes.length > 0) {
    return (
      <ReactFlowProvider>
        <Diagram {...props} />
      </ReactFlowProvider>
    );
  }
  return (
    <EmptyState icon={Workflow} title="This graph has no nodes yet">
      <p>Start with one that reads rows, such as readCSV. Each node that you add then follows the selected one.</p>
      <Button icon={Plus} variant="primary" onClick={props.onAdd}>
        Add the first node
      </Button>
    </EmptyState>
  );
}

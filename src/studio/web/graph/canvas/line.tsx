import { BaseEdge, EdgeLabelRenderer, type EdgeProps } from '@xyflow/react';
import { X } from 'lucide-react';
import { createContext, type ReactNode, use } from 'react';
import { REJECTS_PORT } from '../../../../graph/graph.js';
import { classes, number } from '../../app/wording.js';
import { IconButton } from '../../controls/button.js';
import { disconnect } from '../../document/graph-edits.js';
import { useEditor } from '../../files/editor.js';
import type { LineEdge } from './elements.js';
import { linePath } from './line-path.js';
import { ROWS_SOCKET } from './shape.js';

export const ChosenEdge = createContext<string | undefined>(undefined);

export function Line({ id, sourceX, sourceY, targetX, targetY, targetHandleId, data }: EdgeProps<LineEdge>): ReactNode {
  const { edit } = useEditor();
  const isChosen = use(ChosenEdge) === id;
  if (!data) return null;
  const { link, route, count, isFlowing, isTraced } = data;
  const { path, middle } = linePath({ x: sourceX, y: sourceY }, { x: targetX, y: targetY }, route);
  const kind = link.kind === 'after' ? 'after' : link.port === REJECTS_PORT ? 'rejects' : 'rows';
  const look = classes(kind, isFlowing && 'flowing', isTraced !== undefined && (isTraced ? 'traced' : 'dimmed'));
  const label =
    count === undefined
      ? kind !== 'rows'
        ? kind
        : targetHandleId === ROWS_SOCKET
          ? link.input
          : undefined
      : number(count);
  return (
    <>
      <BaseEdge path={path} className={`line ${look}`} />
      <path className={`arrowhead ${look}`} d={`M${targetX - 4},${targetY} l-7,-4 v8 z`} />
      {(label !== undefined || isChosen) && (
        <EdgeLabelRenderer>
          <div
            className={`line-label nopan ${look}`}
            data-line={`${link.source} ${link.target}`}
            style={{ transform: `translate(-50%, -50%) translate(${middle.x}px, ${middle.y}px)` }}
          >
            {isChosen ? (
              <IconButton icon={X} label="Disconnect" onClick={() => edit((text) => disconnect(text, link))} />
            ) : (
              label
            )}
          </div>
        </EdgeLabelRenderer>
      )}
    </>
  );
}

import { Handle, type NodeProps, Position } from '@xyflow/react';
import { Check, LoaderCircle, Pause, X } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { MAIN_PORT, REJECTS_PORT } from '../../../../graph/graph.js';
import { classes } from '../../app/wording.js';
import { severityIcons } from '../../controls/problem.js';
import { ActionIcon } from '../action-icon.js';
import type { CardNode } from './elements.js';
import { AFTER_SOCKET, ROWS_SOCKET } from './shape.js';

const socketLooks = new Map([
  [AFTER_SOCKET, { className: 'after', title: 'Drop a line here to wait for a node' }],
  [ROWS_SOCKET, { className: 'rows', title: 'Rows come in here' }],
  [MAIN_PORT, { className: 'rows', title: 'Drag from here to another node' }],
  [REJECTS_PORT, { className: 'rejects', title: 'Rejected rows: drag from here to another node' }],
]);

const statusIcons = { running: LoaderCircle, succeeded: Check, failed: X, stopped: Pause } as const;

function Corner({ findings, status }: CardNode['data']): ReactNode {
  const worst =
    findings.find(({ severity }) => severity === 'error') ?? findings.find(({ severity }) => severity === 'warning');
  if (worst) {
    const Icon = severityIcons[worst.severity];
    const problems = findings.filter(({ severity }) => severity !== 'note');
    return (
      <span className={`corner ${worst.severity}`} title={problems.map(({ message }) => message).join('\n')}>
        <Icon aria-label={worst.severity} /> {problems.length}
      </span>
    );
  }
  if (!status || status === 'waiting') return null;
  const Icon = statusIcons[status];
  return (
    <span className={`corner ${status}`} title={status}>
      <Icon aria-label={status} className={classes(status === 'running' && 'spinning')} />
    </span>
  );
}

export function Card({ data }: NodeProps<CardNode>): ReactNode {
  const { node, action, shape, findings, traced, connected } = data;
  const hasError = findings.some(({ severity }) => severity === 'error');
  return (
    <div
      className={classes('card', hasError && 'wrong', traced && (traced.length > 0 ? 'traced' : 'dimmed'))}
      title={node.description}
    >
      <div className="head">
        <ActionIcon action={action} />
        <div className="grow">
          <div className="id clipped">{node.id}</div>
          <div className="faint clipped">{action?.name ?? node.action}</div>
        </div>
      </div>
      <Corner {...data} />
      {traced && traced.length > 0 && <div className="traced-columns clipped">{traced.join(', ')}</div>}
      {shape.sockets.map(({ id, type, y, isLabelled }) => (
        <Fragment key={type + id}>
          <Handle
            id={id}
            type={type}
            position={type === 'source' ? Position.Right : Position.Left}
            style={{ top: y }}
            title={socketLooks.get(id)?.title}
            className={classes(socketLooks.get(id)?.className, connected.includes(id) && 'connected')}
          />
          {isLabelled && (
            <span className={`socket-label ${type}`} style={{ top: y }}>
              {id}
            </span>
          )}
        </Fragment>
      ))}
    </div>
  );
}

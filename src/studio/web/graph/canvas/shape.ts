import { MAIN_PORT, REJECTS_PORT } from '../../../../graph/graph.js';
import type { ActionInfo } from '../../../protocol.js';
import type { Link, OutlineNode } from '../../document/outline.js';

export const NODE_WIDTH = 180;
export const HEAD_HEIGHT = 56;
const PORT_HEIGHT = 18;

export const AFTER_SOCKET = '@after';
export const ROWS_SOCKET = '@rows';

/** A place on a node's edge where lines start or end. */
export interface Socket {
  /** A port, a fixed input's name, or one of the two above. */
  readonly id: string;
  readonly type: 'source' | 'target';
  readonly y: number;
  readonly isLabelled: boolean;
}

export interface Shape {
  readonly height: number;
  readonly sockets: readonly Socket[];
}

/** `links` are the whole graph's: a subgraph's ports are known only from those that use them. */
export function shapeOf(node: OutlineNode, action: ActionInfo | undefined, links: readonly Link[]): Shape {
  const used = links.filter(({ source }) => source === node.id).map(({ port }) => port);
  const ports = [...new Set([...(action?.ports ?? []), ...used])];
  const further = ports.filter((port) => port !== MAIN_PORT && port !== REJECTS_PORT);
  const inputs = typeof action?.inputs === 'object' ? action.inputs : [];
  const rows = Math.max(further.length, inputs.length);
  const plain = (id: string, type: Socket['type'], y: number): Socket => ({ id, type, y, isLabelled: false });
  const labelled = (names: readonly string[], type: Socket['type']): Socket[] =>
    names.map((id, index) => ({ id, type, y: HEAD_HEIGHT + 4 + index * PORT_HEIGHT, isLabelled: true }));
  const hasUnnamedInput = node.links.some(({ kind, input = '' }) => kind === 'from' && !inputs.includes(input));
  const takesRows = hasUnnamedInput || (inputs.length === 0 && action?.inputs !== 'none');
  return {
    height: HEAD_HEIGHT + rows * PORT_HEIGHT,
    sockets: [
      plain(AFTER_SOCKET, 'target', takesRows ? 12 : HEAD_HEIGHT / 2),
      ...(takesRows ? [plain(ROWS_SOCKET, 'target', HEAD_HEIGHT / 2)] : []),
      ...labelled(inputs, 'target'),
      plain(MAIN_PORT, 'source', HEAD_HEIGHT / 2),
      ...(ports.includes(REJECTS_PORT) ? [plain(REJECTS_PORT, 'source', HEAD_HEIGHT - 12)] : []),
      ...labelled(further, 'source'),
    ],
  };
}

export function socketOf({ kind, input }: Link, target: Shape): string {
  if (kind === 'after') return AFTER_SOCKET;
  return target.sockets.find(({ id, type }) => type === 'target' && id === input)?.id ?? ROWS_SOCKET;
}

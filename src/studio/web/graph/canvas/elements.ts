import { type Edge, type Node, Position } from '@xyflow/react';
import { useMemo } from 'react';
import { MAIN_PORT, portName, REJECTS_PORT } from '../../../../graph/graph.js';
import type { ActionInfo, Finding, LineageStep, LiveRun, Report } from '../../../protocol.js';
import { actionOf, type Link, type OutlineNode, ownerOf } from '../../document/outline.js';
import { useEditor } from '../../files/editor.js';
import { type Hop, layOut, type Layout, type Line } from './layout.js';
import { NODE_WIDTH, type Shape, shapeOf, socketOf } from './shape.js';

type NodeReport = Report['nodes'][string];

export type CardNode = Node<{
  node: OutlineNode;
  action?: ActionInfo;
  shape: Shape;
  /** The sockets that have a line. */
  connected: readonly string[];
  findings: readonly Finding[];
  status?: NodeReport['status'];
  /** While a column is traced, this node's columns on the way. */
  traced?: readonly string[];
}>;

export type LineEdge = Edge<{
  link: Link;
  route: readonly Hop[];
  count?: number;
  isFlowing: boolean;
  isTraced?: boolean;
}>;

const countOf = (report: NodeReport, port: string): number | undefined =>
  port === MAIN_PORT ? report.out : port === REJECTS_PORT ? report.rejected : report.counts[port];

interface Overlay {
  readonly run?: LiveRun;
  readonly lineage?: readonly LineageStep[];
  readonly chosenEdge?: string;
}

/** The graph as React Flow takes it. Sizes and sockets are given, so that nothing waits to be measured. */
export function useElements({ run, lineage, chosenEdge }: Overlay): {
  cards: CardNode[];
  edges: LineEdge[];
  layout: Layout;
} {
  const { nodes, catalog, analysis, selected } = useEditor();
  const indexes = new Map(nodes.map(({ id }, index) => [id, index]));
  const links = nodes.flatMap((node) => node.links).filter(({ source }) => indexes.has(source));
  const shapes = nodes.map((node) => shapeOf(node, actionOf(catalog, node), links));
  const lines = links.map(({ source, port, target }): Line => {
    const [from, to] = [source, target].map((id) => indexes.get(id) as number);
    return [from, to, shapes[from].sockets.find(({ id, type }) => type === 'source' && id === port)?.y];
  });
  const structure = JSON.stringify([shapes.map(({ height }) => height), lines]);
  const layout = useMemo(() => layOut(...(JSON.parse(structure) as [number[], Line[]])), [structure]);

  const reports = new Map(Object.entries(run?.nodes ?? {}));
  const stepsOf = (id: string): LineageStep[] | undefined => lineage?.filter(({ node }) => ownerOf(node) === id);

  const cards = nodes.map((node, index): CardNode => {
    const shape = shapes[index];
    const size = { width: NODE_WIDTH, height: shape.height };
    const steps = stepsOf(node.id);
    return {
      id: node.id,
      type: 'card',
      position: layout.positions[index],
      ...size,
      measured: size,
      handles: shape.sockets.map(({ id, type, y }) =>
        type === 'source'
          ? { id, type, position: Position.Right, x: NODE_WIDTH - 0.5, y: y - 0.5 }
          : { id, type, position: Position.Left, x: -0.5, y: y - 0.5 },
      ),
      className: node === selected ? 'chosen' : undefined,
      ariaLabel: `Node ${node.id}`,
      data: {
        node,
        shape,
        connected: [
          ...node.links.map((link) => socketOf(link, shape)),
          ...links.filter(({ source }) => source === node.id).map(({ port }) => port),
        ],
        action: actionOf(catalog, node),
        findings: analysis.findings.filter(
          (finding) => finding.node !== undefined && ownerOf(finding.node) === node.id,
        ),
        status: reports.get(node.id)?.status,
        traced: steps && [...new Set(steps.map(({ column }) => column))],
      },
    };
  });

  const edges = links.map((link, index): LineEdge => {
    const { kind, source, port, target } = link;
    const id = [source, port, target, ...link.path.slice(2)].join(' ');
    const report = kind === 'from' ? reports.get(source) : undefined;
    const carries = kind === 'from' && stepsOf(source)?.some((step) => step.port === port);
    return {
      id,
      type: 'line',
      source,
      sourceHandle: port,
      target,
      targetHandle: socketOf(link, shapes[lines[index][1]]),
      className: id === chosenEdge ? 'chosen' : undefined,
      ariaLabel:
        kind === 'after' ? `${target} waits for ${source}` : `Rows from ${portName(source, port)} to ${target}`,
      data: {
        link,
        route: layout.routes[index],
        count: report && report.status !== 'waiting' ? countOf(report, port) : undefined,
        isFlowing: report?.status === 'running',
        isTraced: lineage && carries === true && stepsOf(target)?.length !== 0,
      },
    };
  });

  return { cards, edges, layout };
}

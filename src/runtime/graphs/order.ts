import { alg, Graph as Digraph } from '@dagrejs/graphlib';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { type Diagnostic, Mistake } from '../../core/diagnostics/problems.js';
import { diagnose } from '../../graph/check/check-context.js';
import type { Graph, GraphNode } from '../../graph/graph.js';
import { secretsOf } from '../services/secrets.js';
import { Meetings, nameOfResource } from './meeting.js';
import { usesOf } from './uses.js';

/** A node reads what another graph writes. */
export interface Need {
  readonly node: GraphNode;
  readonly writer: Graph;
  /** The file, table or objects, for messages. */
  readonly what: string;
}

export interface Turn {
  readonly graph: Graph;
  readonly needs: readonly Need[];
}

interface Edge extends Need {
  readonly reader: Graph;
  readonly isUnsure: boolean;
}

export const fileOf = ({ file, cwd }: Graph): string => labelOf(file, cwd);

async function edgesAmong(graphs: readonly Graph[], signal?: AbortSignal): Promise<Edge[]> {
  const uses = await Promise.all(graphs.map(async (graph) => ({ graph, ...(await usesOf(graph)) })));
  const meetings = new Meetings(signal);
  const edges: Edge[] = [];
  for (const { graph: reader, reads } of uses) {
    for (const { graph: writer, writes } of uses.filter(({ graph }) => graph !== reader)) {
      const { mask } = secretsOf(writer.secrets);
      for (const [read, write] of reads.flatMap((one) => writes.map((other) => [one, other]))) {
        if (!(await meetings.meet(read, write))) continue;
        const what = mask(nameOfResource(write.resource, writer.cwd));
        edges.push({ reader, writer, node: read.node, what, isUnsure: Boolean(read.isUnsure || write.isUnsure) });
      }
    }
  }
  return edges;
}

function cycleAmong(edges: readonly Edge[]): Diagnostic {
  const steps = edges.map(
    ({ reader, what, writer }) => `${fileOf(reader)} reads ${what}, which ${fileOf(writer)} writes`,
  );
  const mistake = new Mistake('cycle', `there is a cycle among the graphs: ${[...new Set(steps)].join('; ')}`, {
    hint: 'none of them can go first; run them one by one, in the order that you mean',
  });
  return diagnose(edges[0], mistake);
}

/** Each graph after those that write what it reads, and otherwise as early as the given order lets it. */
export async function orderGraphs(
  graphs: readonly Graph[],
  signal?: AbortSignal,
): Promise<{ turns: Turn[]; cycles: Diagnostic[] }> {
  const idOf = (graph: Graph): string => String(graphs.indexOf(graph));
  const digraph = new Digraph();
  digraph.setNodes(graphs.map(idOf));
  const all = await edgesAmong(graphs, signal);
  const edges = all.filter(({ isUnsure }) => !isUnsure);
  for (const { writer, reader } of edges) digraph.setEdge(idOf(writer), idOf(reader));
  const cycles = alg
    .findCycles(digraph)
    .map((ids) =>
      cycleAmong(edges.filter(({ reader, writer }) => ids.includes(idOf(reader)) && ids.includes(idOf(writer)))),
    );
  if (cycles.length > 0) return { turns: [], cycles };

  // Of two that exclude each other, the one that keeps the given order stays.
  const goesBack = ({ reader, writer }: Edge): number => Number(graphs.indexOf(writer) > graphs.indexOf(reader));
  for (const edge of all.filter(({ isUnsure }) => isUnsure).sort((left, right) => goesBack(left) - goesBack(right))) {
    if (alg.preorder(digraph, [idOf(edge.reader)]).includes(idOf(edge.writer))) continue;
    digraph.setEdge(idOf(edge.writer), idOf(edge.reader));
    edges.push(edge);
  }
  const turns: Turn[] = [];
  while (digraph.nodeCount() > 0) {
    const graph = graphs[Math.min(...digraph.sources().map(Number))];
    turns.push({ graph, needs: edges.filter(({ reader }) => reader === graph) });
    digraph.removeNode(idOf(graph));
  }
  return { turns, cycles };
}

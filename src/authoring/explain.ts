import { nameHint, namesOf } from '../core/diagnostics/names.js';
import { Mistake } from '../core/diagnostics/problems.js';
import { treeLines } from '../core/text/tree.js';
import { formatType } from '../core/values/types.js';
import type { Checker } from '../graph/check/checker.js';
import { type Graph, MAIN_PORT, type Port, portName, portsOf } from '../graph/graph.js';
import { type Lineage, lineageOf } from '../graph/check/lineage.js';
import { findAction } from '../graph/registry.js';
import { findNode, findPort } from '../graph/plan/slice.js';

interface Column extends Port {
  readonly column: string;
}

/** Takes `NODE.COLUMN` or `NODE.PORT.COLUMN`. A column's own name may hold dots. */
export function findColumn(graph: Graph, target: string): Column {
  const [id, ...rest] = target.split('.');
  const node = findNode(graph, id);
  const action = node && findAction(graph.registry, node.action);
  const ports = [...(action ? portsOf(action) : []), ...Object.keys(node?.outputs ?? {})];
  const port = rest.length > 1 && ports.includes(rest[0]) ? rest.shift() : undefined;
  return { ...findPort(graph, portName(id, port ?? MAIN_PORT)), column: rest.join('.') };
}

export function findLineage(checker: Checker, { node: id, port, column }: Column): Lineage {
  const { prepared, deferred } = checker;
  const node = prepared.get(id);
  if (!node) {
    const cause = [...deferred].find(([other]) => other === id || checker.relationsOf(id).upstream.has(other));
    const hint = cause && `node "${cause[0]}" is the cause: ${cause[1]}`;
    throw new Mistake('deferred', `the columns of "${id}" are not known before the run`, { hint });
  }
  const lineage = lineageOf(prepared, { node: id, port, column });
  if (lineage) return lineage;
  if (column && checker.awaitsColumns({ node: id, port })) {
    throw new Mistake('deferred', `the rows decide whether "${id}" has a column "${column}"`);
  }
  const message = column ? `node "${id}" has no column "${column}"` : `name a column too, as ${id}.COLUMN`;
  throw new Mistake('unknown-column', message, {
    hint: nameHint(column, namesOf(node.ports.get(port) ?? []), 'columns'),
  });
}

const madeAt = (lineage: Lineage): readonly Lineage[] =>
  lineage.isPassedOn ? lineage.from.flatMap(madeAt) : [lineage];

function describe({ node, port, column, type, action, expressions, renames, source, isPassedOn }: Lineage): string {
  const how = [
    ...expressions.map((text) => `= ${text.replace(/\s+/g, ' ')}`),
    ...(renames === undefined ? [] : [`renamed from ${renames}`]),
    ...(source === undefined ? [] : [`from ${source}`]),
    ...(isPassedOn ? ['passed on'] : []),
  ];
  return `${portName(node, port)}.${column} (${formatType(type)}, ${action}) ${how.join('; ')}`.trimEnd();
}

/** A tree, without the nodes that only hand a column on. */
export const formatLineage = (root: Lineage): string[] =>
  treeLines(root, {
    branchesOf: ({ from }) => [...new Set(from.flatMap(madeAt))],
    linesOf: (lineage) => [describe(lineage)],
  });

import { findField, nameHint, namesOf } from '../data/names.js';
import { Mistake } from '../data/problems.js';
import { formatType } from '../data/types.js';
import type { Checker } from '../graph/checker.js';
import { MAIN_PORT, parsePort, portName } from '../graph/graph.js';
import { type Lineage, lineageOf } from '../graph/lineage.js';
import { portsOf } from '../graph/registry.js';

/** Takes `NODE.COLUMN` or `NODE.PORT.COLUMN`. A column's own name may hold dots. */
export function findLineage({ graph, prepared, deferred }: Checker, target: string): Lineage {
  const { node: id, port: rest } = parsePort(target);
  const node = prepared.get(id);
  if (!node) {
    const reason = deferred.get(id);
    if (reason) throw new Mistake('deferred', `the columns of "${id}" are not known before the run: ${reason}`);
    throw new Mistake('unknown-node', `there is no node "${id}"`, {
      hint: nameHint(
        id,
        graph.nodes.map((other) => other.id),
        'nodes',
      ),
    });
  }
  const inner = parsePort(rest);
  const isPort =
    findField(node.plan.schema, rest) < 0 && rest.includes('.') && portsOf(node.action).includes(inner.node);
  const [port, column] = isPort ? [inner.node, inner.port] : [MAIN_PORT, target.includes('.') ? rest : ''];
  const lineage = lineageOf(prepared, { node: id, port, column });
  if (lineage) return lineage;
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

/** A tree, without the nodes that only hand a column on. A branch that was shown already is not repeated. */
export function formatLineage(root: Lineage): string[] {
  const shown = new Set<Lineage>();
  function lines(lineage: Lineage, lead: string, indent: string): string[] {
    const branches = [...new Set(lineage.from.flatMap(madeAt))];
    if (shown.has(lineage) && branches.length > 0) return [`${lead}${describe(lineage)} (see above)`];
    shown.add(lineage);
    return [
      lead + describe(lineage),
      ...branches.flatMap((branch, index) =>
        index < branches.length - 1
          ? lines(branch, `${indent}├─ `, `${indent}│  `)
          : lines(branch, `${indent}└─ `, `${indent}   `),
      ),
    ];
  }
  return lines(root, '', '');
}

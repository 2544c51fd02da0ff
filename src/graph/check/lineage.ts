import { findField } from '../../core/diagnostics/names.js';
import type { DataType, Field } from '../../core/values/types.js';
import type { Derivation } from '../../sdk/action/plan.js';
import { MAIN_PORT, REJECTS_PORT } from '../graph.js';
import type { NodeExpression } from './node-expression.js';
import { type PreparedNode, REJECT_COLUMNS } from './prepare.js';

/** A column where it leaves a node, and what it is made of. Columns that two others share are one object. */
export interface Lineage {
  readonly node: string;
  readonly action: string;
  readonly port: string;
  readonly column: string;
  readonly type: DataType;
  /** The node hands it on as it came, under the same name. */
  readonly isPassedOn: boolean;
  /** The input column that it is, under another name. */
  readonly renames?: string;
  readonly expressions: readonly string[];
  /** The file, table or service behind it. */
  readonly source?: string;
  readonly from: readonly Lineage[];
}

/** Whether a field that an expression reads is one that the node itself computed earlier. */
export const isOwnColumn = ({ plan, spec }: PreparedNode, field: Field): boolean =>
  plan.schema.includes(field) && ![...spec.inputs.values()].some((schema) => schema.includes(field));

/** What the node says of a column that leaves by this port. */
export function declaredDerivation(
  { plan, ports }: PreparedNode,
  port: string,
  column: string,
): Derivation | undefined {
  const hasMainColumns = ports.get(port) === plan.schema && port !== REJECTS_PORT;
  return hasMainColumns && plan.lineage && Object.hasOwn(plan.lineage, column) ? plan.lineage[column] : undefined;
}

/** Nothing when the port has no such column, or could not be checked. */
export function lineageOf(
  nodes: ReadonlyMap<string, PreparedNode>,
  target: { readonly node: string; readonly port: string; readonly column: string },
): Lineage | undefined {
  const known = new Map<string, Lineage | undefined>();

  function ofInputs({ spec }: PreparedNode, column: string, input?: Derivation['input']): Lineage[] {
    const edges = spec.node.inputs.filter(({ name }) => input === undefined || [input].flat().includes(name));
    return edges.flatMap(({ node, port }) => ofColumn(node, port, column) ?? []);
  }

  function ofExpression(
    node: PreparedNode,
    { reads, columns }: NodeExpression,
    input?: Derivation['input'],
  ): Lineage[] {
    const inputs = [...node.spec.inputs.values()];
    const fields = reads?.fields ?? columns.flatMap((index) => inputs[0]?.[index] ?? []);
    const tables = (reads?.lookups ?? []).flatMap((id) => nodes.get(id) ?? []);
    return [
      ...fields.flatMap((field) =>
        isOwnColumn(node, field) ? (ofColumn(node.id, MAIN_PORT, field.name) ?? []) : ofInputs(node, field.name, input),
      ),
      ...tables.flatMap((table) => [...table.usage.columns].flatMap((column) => ofInputs(table, column))),
    ];
  }

  function derivationOf(node: PreparedNode, port: string, column: string): Derivation | undefined {
    if (port === REJECTS_PORT && REJECT_COLUMNS.includes(column)) return { source: 'the rejection of the row' };
    return declaredDerivation(node, port, column);
  }

  function ofColumn(id: string, port: string, name: string): Lineage | undefined {
    const node = nodes.get(id);
    const schema = node?.ports.get(port) ?? [];
    const field = schema[findField(schema, name)];
    if (!node || !field) return undefined;
    const key = JSON.stringify([id, port, field.name]);
    if (known.has(key)) return known.get(key);
    known.set(key, undefined);

    const derivation = derivationOf(node, port, field.name);
    const { copies, columns = [], expressions = [], input, source } = derivation ?? { copies: field.name };
    const copied = copies === undefined ? [] : ofInputs(node, copies, input);
    const isPassedOn = copied.length > 0 && copies === field.name;
    const lineage: Lineage = {
      node: id,
      action: node.action.name,
      port,
      column: field.name,
      type: field.type,
      isPassedOn,
      renames: copied.length > 0 && !isPassedOn ? copies : undefined,
      expressions: expressions.map(({ text }) => text),
      source: source ?? (!derivation && !isPassedOn ? node.plan.source : undefined),
      from: [
        ...new Set([
          ...copied,
          ...expressions.flatMap((expression) => ofExpression(node, expression, input)),
          ...columns.flatMap((column) => ofInputs(node, column, input)),
          ...(derivation?.inputColumns ?? []).flatMap((column) => ofInputs(node, column.name, column.input)),
        ]),
      ],
    };
    known.set(key, lineage);
    return lineage;
  }

  return ofColumn(target.node, target.port, target.column);
}

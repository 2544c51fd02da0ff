import { labelOf } from '../../core/diagnostics/file-label.js';
import { formatType, type Schema } from '../../core/values/types.js';
import type { Checker } from '../../graph/check/checker.js';
import type { GraphNode } from '../../graph/graph.js';
import type { CheckContext } from '../../sdk/action/check-context.js';
import { inspect } from '../../runtime/check.js';
import { columnsOf } from '../cells.js';
import { findingsOf } from '../findings.js';
import { projectNameOf } from '../project-name.js';
import type { Analysis, Draft, ExpressionFacts, NodeFacts } from '../protocol.js';
import { intercepted } from './intercept.js';
import type { TaskContext } from './task.js';

interface Heard {
  readonly variables: readonly string[];
  readonly expressions: ExpressionFacts[];
}

function listening(context: CheckContext, { expressions }: Heard): CheckContext {
  const input = new Set(context.input);
  return {
    ...context,
    expression(param, options) {
      const expression = context.expression(param, options);
      const schema = options?.schema ?? context.input;
      expressions.push({
        param,
        type: formatType(expression.type),
        reads: expression.columns.map((index) => schema[index].name),
        further: columnsOf(schema.filter((field) => !input.has(field))),
      });
      return expression;
    },
  };
}

/** A node with a mistake still has the columns of its inputs, which are what mending it takes. */
function factsOf({ graph, mask }: TaskContext, graphNode: GraphNode, { prepared }: Checker, heard?: Heard): NodeFacts {
  const { id, inputs, document, params } = graphNode;
  const schemaOf = (node: string, port: string): Schema => prepared.get(node)?.ports.get(port) ?? [];
  const fields = inputs.flatMap(({ node, port }) => schemaOf(node, port));
  return {
    id,
    input: columnsOf([...new Map(fields.map((field) => [field.name, field])).values()]),
    inputs: Object.fromEntries(inputs.map(({ name, node, port }) => [name, columnsOf(schemaOf(node, port))])),
    isChecked: prepared.has(id),
    writes: (prepared.get(id)?.outputs ?? []).flatMap(({ kind, target }) =>
      kind === 'stream' ? [] : mask(labelOf(target, graph.cwd)),
    ),
    codeFile: typeof params.file === 'string' ? mask(projectNameOf(params.file, graph.cwd)) : undefined,
    output: columnsOf(prepared.get(id)?.plan.schema ?? []),
    variables: heard?.variables ?? [...document.variables.keys()],
    expressions: heard?.expressions ?? [],
  };
}

export async function analyse(task: TaskContext, { text }: Draft): Promise<Analysis> {
  const { graph, options } = task;
  const heard = new Map<string, Heard>();
  const overheard = intercepted(graph, (prepare, params, context) => {
    const own: Heard = { variables: context.scope().variableNames, expressions: [] };
    heard.set(context.node, own);
    return prepare(params, listening(context, own));
  });
  const { diagnostics, checker } = await inspect(overheard, options);
  return {
    findings: findingsOf(diagnostics, labelOf(graph.file, graph.cwd), text),
    nodes: graph.nodes
      .filter(({ document }) => document.prefix === '')
      .map((node) => factsOf(task, node, checker, heard.get(node.id))),
  };
}

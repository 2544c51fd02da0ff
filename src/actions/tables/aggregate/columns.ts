import {
  type Batch,
  type CheckContext,
  type Code,
  type Expression,
  Failure,
  formatType,
  labelledColumn,
  Mistake,
  NULL_TYPE,
  originOf,
  type ParamPath,
  rowOf,
  type Schema,
  type Scope,
  storedColumns,
  withColumns,
} from '../../../sdk/index.js';
import {
  type AggregateFunction,
  aggregateFunctions,
  aggregateOperand,
  Call,
  checking,
  checkNode,
  type Compiled,
  constant,
  environmentOf,
  expressionOf,
  fewestArguments,
  type Node,
  type NodeOf,
  parseExpression,
  readColumn,
  spanOf,
} from '../../../sdk/language.js';
import { closestName, findField, findName } from '../../../sdk/values.js';
import { describeKey } from '../keys.js';
import type { AggregateCall, Grouping } from './grouping.js';
import type { FinishedGroups } from './open-groups.js';

export interface AggregateColumn {
  readonly name: string;
  /** Computes the column from a group's key and the results of its aggregates. */
  readonly expression: Expression;
  /** The arguments of the aggregates that it uses. They read the input's columns. */
  readonly sources: readonly Expression[];
}

export interface AggregateColumns {
  readonly columns: readonly AggregateColumn[];
  readonly calls: readonly AggregateCall[];
  /** The arguments of all the calls, over the input. */
  readonly args: readonly Expression[];
}

export const aggregateOf = (node: Node): AggregateFunction | undefined =>
  node.kind === 'call' ? aggregateFunctions.get(node.name.toLowerCase()) : undefined;

function refuseNested(node: Node): undefined {
  if (aggregateOf(node))
    throw new Mistake('nested-aggregate', 'an aggregate cannot stand inside another', spanOf(node));
}

/** Over the input. `refuse` throws at what may not stand in an argument. */
export function compileArguments(
  node: NodeOf<'call'>,
  text: string,
  context: CheckContext,
  refuse = refuseNested,
): Expression[] {
  const definition = aggregateOf(node) as AggregateFunction;
  const { parameters, takesNull } = definition;
  const environment = environmentOf(context.scope(), refuse);
  const call = new Call(node, environment, checkNode);
  const fewest = fewestArguments(definition);
  if (call.count < fewest || call.count > parameters.length) {
    const wanted = parameters.length === 1 ? '1 argument' : `${fewest === 1 ? '1 or ' : ''}2 arguments`;
    const hint = node.name.toLowerCase() === 'count' ? 'write count(*), or count(DISTINCT struct(a, b))' : undefined;
    call.fail(`${node.name} takes ${wanted}, not ${call.count}`, undefined, hint, 'wrong-arguments');
  }
  if (node.distinct && takesNull) call.fail(`${node.name} does not take DISTINCT`);
  const countsRows = node.name.toLowerCase() === 'count' && node.args[0].kind === 'star' && !node.distinct;
  if (countsRows) return [];
  const compiled = parameters.slice(0, call.count).map((type, index) => {
    const wanted = typeof type === 'string' ? 'a number' : formatType(type);
    return aggregateOperand(call.argument(index), type) ?? call.refuse(index, wanted);
  });
  return compiled.map((argument) => expressionOf(text, argument, environment));
}

/** Throws at a call of what is no function, but is close to one of these names. */
export function refuseMisspelt(node: Node, { functions }: Scope, names: Iterable<string>): void {
  if (node.kind !== 'call' || functions.has(node.name.toLowerCase())) return;
  const close = closestName(node.name, names);
  const details = { offset: node.offset, length: node.name.length, hint: `did you mean "${close}"?` };
  if (close) throw new Mistake('unknown-function', `there is no function "${node.name}"`, details);
}

/** Compiles each named parameter. Outside an aggregate, a name is a column of `by` or an earlier one of these. */
export function prepareAggregateColumns(
  by: Schema,
  context: CheckContext,
  params: ReadonlyMap<string, ParamPath>,
): AggregateColumns {
  const calls: AggregateCall[] = [];
  const args: Expression[] = [];
  const earlier: (AggregateColumn & { compiled: Compiled })[] = [];

  function callOf(node: NodeOf<'call'>, text: string): AggregateCall {
    const known = calls.find((call) => call.text === text);
    if (known) return known;
    const definition = aggregateOf(node) as AggregateFunction;
    const own = compileArguments(node, text, context);
    const call = {
      text,
      definition,
      fold: checking(node, () => definition.fold(...own.map(({ type }) => type))),
      isDistinct: node.distinct || definition.isDistinct === true,
      args: own.map((argument) => by.length + args.push(argument) - 1),
    };
    calls.push(call);
    return call;
  }

  function compileColumn(name: string, code: Code): void {
    const { text } = code;
    const sources: Expression[] = [];
    const scope = context.scope(by);
    const environment = environmentOf(scope, (node) => {
      if (node.kind === 'call' && aggregateOf(node)) {
        const call = callOf(node, text.slice(node.offset, node.offset + node.length));
        const column = by.length + calls.indexOf(call);
        sources.push(...call.args.map((index) => args[index - by.length]));
        return { type: call.fold.type, evaluate: readColumn(column) };
      }
      refuseMisspelt(node, scope, aggregateFunctions.keys());
      if (node.kind !== 'name' || findField(by, node.name) >= 0) return undefined;
      const earlierNames = earlier.map(({ name }) => name);
      const column = earlier[findName(earlierNames, node.name)];
      sources.push(...(column?.sources ?? []));
      if (column || findField(context.input, node.name) < 0) return column?.compiled;
      throw new Mistake('not-aggregated', `"${node.name}" has a value for each row, not one for the group`, {
        ...spanOf(node),
        hint: `add it to "by", or choose a value, as in first(${text.slice(node.offset, node.offset + node.length)})`,
      });
    });
    let compiled = constant(NULL_TYPE, null);
    try {
      compiled = checkNode(parseExpression(text), environment);
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      code.report(error);
    }
    earlier.push({ name, compiled, sources, expression: expressionOf(text, compiled, environment) });
  }

  for (const [name, param] of params) compileColumn(name, context.code(param));
  return { columns: earlier, calls, args };
}

/** One row for each group, with its key and then the columns. */
export function groupRowsOf(
  { node, by }: Grouping,
  columns: readonly AggregateColumn[],
  { batch, bad }: FinishedGroups,
): Batch {
  const results = columns.map(({ expression }) =>
    labelledColumn(expression.text, batch.length, expression.over(batch), bad),
  );
  for (const [row, error] of bad) {
    const group = by.length > 0 ? `the group of ${describeKey(by, rowOf(batch, row))}` : 'the rows';
    throw new Failure('bad-group', `node "${node}" fails on ${group}, from ${originOf(batch, row)}: ${error}`);
  }
  const schema = [...by, ...columns.map(({ name, expression }) => ({ name, type: expression.type }))];
  return withColumns(batch, schema, [...storedColumns(batch).slice(0, by.length), ...results]);
}

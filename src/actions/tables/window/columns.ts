import {
  type CheckContext,
  type DataType,
  DOUBLE,
  type Expression,
  INT,
  Mistake,
  NULL_TYPE,
} from '../../../sdk/index.js';
import {
  aggregateFunctions,
  Call,
  checking,
  checkNode,
  type Compiled,
  constant,
  environmentOf,
  expressionOf,
  NO_ROW,
  type Node,
  type NodeOf,
  parseExpression,
  readColumn,
  spanOf,
} from '../../../sdk/language.js';
import { findName } from '../../../sdk/values.js';
import { aggregateOf, compileArguments, refuseMisspelt } from '../aggregate/columns.js';
import { countingRows, folding, type Frame, lagging, leading, moving, ranking, type StartWalker } from './walkers.js';

/** A column that takes a walk through the groups. */
export interface Walk {
  readonly text: string;
  readonly type: DataType;
  /** Over the input. */
  readonly args: readonly Expression[];
  readonly start: StartWalker;
  /** Where the columns' expressions read it. */
  readonly index: number;
}

export interface WindowColumn {
  readonly name: string;
  /** Reads the input's columns, and after those the walks and the earlier columns. */
  readonly expression: Expression;
  /** All that it is computed from, for lineage. */
  readonly sources: readonly Expression[];
  /** Where later ones read it. */
  readonly index: number;
}

export interface WindowShape {
  readonly hasOrder: boolean;
  readonly frame: Frame;
  readonly preceding?: number;
}

/** The fewest and the most arguments of each function that only a window has. */
const ARITIES = new Map<string, readonly [number, number]>([
  ...['row_number', 'rank', 'dense_rank', 'percent_rank', 'cume_dist'].map((name) => [name, [0, 0]] as const),
  ['ntile', [1, 1]],
  ['lag', [1, 3]],
  ['lead', [1, 3]],
]);
/** Without an order, these would say that all rows tie. The others go by the order of the input. */
const NEED_ORDER = ['rank', 'dense_rank', 'percent_rank', 'cume_dist'];
const MOST_OFFSET = 1_000_000;

const isWindowCall = (node: Node): boolean =>
  node.kind === 'call' && (ARITIES.has(node.name.toLowerCase()) || aggregateOf(node) !== undefined);

function fixedInteger(call: Call, index: number, least: number, most: number): number {
  const argument = call.integer(index);
  const value = argument.constant ? argument.evaluate(NO_ROW) : null;
  if (typeof value === 'number' && value >= least && value <= most) return value;
  return call.fail(`${call.name} needs a fixed number from ${least} to ${most} here`, index, undefined, 'not-constant');
}

/** The first of the `tiles` have one row more, where the rows do not divide evenly. */
function tileOf(number: number, size: number, tiles: number): number {
  const [small, larger] = [Math.floor(size / tiles), size % tiles];
  const inLarger = larger * (small + 1);
  return number <= inLarger ? Math.ceil(number / (small + 1)) : larger + Math.ceil((number - inLarger) / small);
}

const ofTwo = (type: DataType, first: Compiled, second: Compiled, run: (a: number, b: number) => number): Compiled => ({
  type,
  evaluate: (frame) => run(first.evaluate(frame) as number, second.evaluate(frame) as number),
});

/** Compiles the `columns` parameter. */
export class WindowColumns {
  readonly walks: Walk[] = [];
  readonly columns: WindowColumn[] = [];
  /** Those of the column that is being compiled. */
  private sources: Expression[] = [];

  constructor(
    private readonly shape: WindowShape,
    private readonly context: CheckContext,
  ) {
    for (const name of context.keys(['columns'])) this.add(name, context.code(['columns', name]).text);
  }

  private get nextIndex(): number {
    return this.context.input.length + this.walks.length + this.columns.length;
  }

  private add(name: string, text: string): void {
    this.sources = [];
    const scope = this.context.scope();
    const environment = environmentOf(scope, (node, inner) => {
      if (node.kind === 'call' && isWindowCall(node))
        return this.compileCall(node, text, new Call(node, inner, checkNode));
      refuseMisspelt(node, scope, [...ARITIES.keys(), ...aggregateFunctions.keys()]);
      const earlier = this.earlierColumn(node);
      this.sources.push(...(earlier?.sources ?? []));
      return earlier && { type: earlier.expression.type, evaluate: readColumn(earlier.index) };
    });
    let compiled = constant(NULL_TYPE, null);
    try {
      compiled = checkNode(parseExpression(text), environment);
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      this.context.code(['columns', name]).report(error);
    }
    const expression = expressionOf(text, compiled, environment);
    this.columns.push({ name, expression, sources: [expression, ...this.sources], index: this.nextIndex });
  }

  private earlierColumn(node: Node): WindowColumn | undefined {
    if (node.kind !== 'name') return undefined;
    const names = [...this.columns, ...this.context.input].map(({ name }) => name);
    return this.columns[findName([...new Set(names)], node.name)];
  }

  /** Arguments are computed before any walk. */
  private readonly refuseInArgument = (node: Node): undefined => {
    if (!isWindowCall(node) && !this.earlierColumn(node)) return;
    throw new Mistake('nested-aggregate', 'a window function cannot take what this node computes', {
      ...spanOf(node),
      hint: 'put the outer one in a second Window node',
    });
  };

  private walk(text: string, type: DataType, start: StartWalker, args: readonly Expression[] = []): Compiled {
    let walk = this.walks.find((known) => known.text === text);
    if (!walk) this.walks.push((walk = { text, type, start, args, index: this.nextIndex }));
    this.sources.push(...args);
    return { type, evaluate: readColumn(walk.index) };
  }

  private rowsOf(frame: Frame): Compiled {
    return this.walk(`the ${frame} count`, INT, countingRows(frame));
  }

  private compileCall(node: NodeOf<'call'>, text: string, call: Call): Compiled {
    const name = node.name.toLowerCase();
    const arity = ARITIES.get(name);
    if (!arity) return this.compileAggregate(node, text);
    if (call.count < arity[0] || call.count > arity[1]) {
      const wanted = ['no arguments', '1 argument'][arity[1]] ?? '1 to 3 arguments';
      call.fail(`${node.name} takes ${wanted}, not ${call.count}`, undefined, undefined, 'wrong-arguments');
    }
    if (node.distinct) call.fail(`${node.name} does not take DISTINCT`);
    if (NEED_ORDER.includes(name) && !this.shape.hasOrder) {
      call.fail(`${node.name} needs to know what to rank by`, undefined, 'give this node an "order"', 'no-order');
    }
    const rank = (): Compiled => this.walk('rank()', INT, ranking(false));
    switch (name) {
      case 'row_number':
        return this.rowsOf('running');
      case 'rank':
        return rank();
      case 'dense_rank':
        return this.walk('dense_rank()', INT, ranking(true));
      case 'percent_rank':
        return ofTwo(DOUBLE, rank(), this.rowsOf('group'), (own, size) => (own - 1) / Math.max(1, size - 1));
      case 'cume_dist':
        return ofTwo(DOUBLE, this.rowsOf('ties'), this.rowsOf('group'), (upTo, size) => upTo / size);
      case 'ntile': {
        const tiles = fixedInteger(call, 0, 1, MOST_OFFSET);
        return ofTwo(INT, this.rowsOf('running'), this.rowsOf('group'), (number, size) => tileOf(number, size, tiles));
      }
      default:
        return this.compileNeighbour(node, text, call, name === 'lag');
    }
  }

  private compileNeighbour(node: NodeOf<'call'>, text: string, call: Call, isLag: boolean): Compiled {
    const environment = environmentOf(this.context.scope(), this.refuseInArgument);
    const argument = expressionOf(text, checkNode(node.args[0], environment), environment);
    const offset = call.count > 1 ? fixedInteger(call, 1, 0, MOST_OFFSET) : 1;
    const start = (isLag ? lagging : leading)(offset);
    const found = this.walk(text.slice(node.offset, node.offset + node.length), argument.type, start, [argument]);
    if (call.count < 3) return found;
    const { type, operands } = call.unifiedFrom([found, call.argument(2)], [0, 2]);
    const number = this.rowsOf('running');
    const rowsBeyond = isLag ? undefined : ofTwo(INT, this.rowsOf('group'), number, (size, own) => size - own + 1);
    const { evaluate: reach } = rowsBeyond ?? number;
    return { type, evaluate: (frame) => operands[(reach(frame) as number) > offset ? 0 : 1].evaluate(frame) };
  }

  private compileAggregate(node: NodeOf<'call'>, text: string): Compiled {
    const definition = aggregateOf(node) as NonNullable<ReturnType<typeof aggregateOf>>;
    const args = compileArguments(node, text, this.context, this.refuseInArgument);
    const fold = checking(node, () => definition.fold(...args.map(({ type }) => type)));
    const aggregate = { definition, fold, distinct: node.distinct || definition.isDistinct ? args[0].type : undefined };
    const { frame, preceding } = this.shape;
    const start = preceding === undefined ? folding(aggregate, frame) : moving(aggregate, preceding);
    return this.walk(text.slice(node.offset, node.offset + node.length), fold.type, start, args);
  }
}

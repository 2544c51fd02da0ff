import { keyOf } from '../../data/compare.js';
import { BadValue, Mistake } from '../../data/problems.js';
import { BOOLEAN, JSON_TYPE, formatType, type DataType } from '../../data/types.js';
import type { Value } from '../../data/values.js';
import { spanOf, type NodeOf } from '../ast.js';
import { constant, type Compiled, type Frame } from '../compiled.js';
import { argumentConversionOf, asNumber, convert, looseNumber } from '../conversions.js';
import { bindingOf, readBinding } from './bindings.js';
import { check, type Place } from './place.js';

interface Fold {
  readonly type: DataType;
  start(): unknown;
  add(state: unknown, value: Value, second: Value): unknown;
  finish(state: unknown): Value;
}

/** The aggregate functions, by lower-case name. */
export type Aggregates = ReadonlyMap<
  string,
  {
    readonly parameters: readonly (DataType | 'any' | 'number')[];
    readonly lastIsOptional?: boolean;
    readonly takesNull?: boolean;
    readonly isDistinct?: boolean;
    fold(...types: DataType[]): Fold;
  }
>;

export interface Accumulator {
  /** Takes the values that the arguments have now. */
  add(frame: Frame): void;
  finish(): Value;
}

export interface Aggregation {
  readonly type: DataType;
  start(): Accumulator;
}

/** The integers of a JSON document add up to an integer, with all its digits. */
const JSON_SUM: Fold = {
  type: JSON_TYPE,
  start: () => null,
  add(total: bigint | number | null, value) {
    const number = looseNumber(value);
    if (total === null) return number;
    return typeof total === 'bigint' && typeof number === 'bigint' ? total + number : Number(total) + Number(number);
  },
  finish: (total) => total as Value,
};

export function aggregationOf(call: NodeOf<'call'>, args: readonly Compiled[], { aggregates }: Place): Aggregation {
  const name = call.name.toLowerCase();
  const definition = aggregates.get(name);
  const most = definition?.parameters.length ?? 0;
  if (!definition || args.length > most || args.length < most - Number(definition.lastIsOptional ?? false)) {
    throw new Mistake('wrong-arguments', `${call.name} does not take ${args.length} arguments`, spanOf(call));
  }
  const isJsonSum = name === 'sum' && args[0].type.kind === 'JSON';
  const operands = args.map((argument, at) => {
    const wanted = isJsonSum ? 'any' : definition.parameters[at];
    const operand =
      wanted === 'any'
        ? argument
        : wanted === 'number'
          ? asNumber(argument)
          : convert(argument, wanted, argumentConversionOf);
    if (operand) return operand;
    throw new Mistake('type-mismatch', `${call.name} cannot take ${formatType(argument.type)}`, spanOf(call.args[at]));
  });
  const fold = isJsonSum ? JSON_SUM : definition.fold(...operands.map(({ type }) => type));
  const identify = keyOf(operands[0].type);
  return {
    type: fold.type,
    start() {
      let state = fold.start();
      const seen = call.distinct || definition.isDistinct ? new Set() : undefined;
      return {
        add(frame) {
          const value = operands[0].evaluate(frame);
          if ((value === null && !definition.takesNull) || seen?.has(identify(value))) return;
          seen?.add(identify(value));
          state = fold.add(state, value, operands.at(1)?.evaluate(frame) ?? null);
        },
        finish: () => fold.finish(state),
      };
    },
  };
}

export const argumentsOf = ({ name, args }: NodeOf<'call'>, place: Place): Compiled[] =>
  args.map((node) => (node.kind === 'star' && /^count$/i.test(name) ? constant(BOOLEAN, true) : check(node, place)));

/** Without GROUP BY, an aggregate ranges over the elements of an array, as in `sum(lines.price)`. */
export function overArray(call: NodeOf<'call'>, place: Place): Compiled {
  const [first, ...rest] = argumentsOf(call, place);
  if (!first || !['ARRAY', 'JSON', 'NULL'].includes(first.type.kind)) {
    const hint = 'to range over all the elements, write GROUP BY true';
    throw new Mistake('not-grouped', `${call.name} needs an array, or a GROUP BY before it`, { ...spanOf(call), hint });
  }
  const element = bindingOf(undefined, first.type.kind === 'ARRAY' ? first.type.element : first.type);
  const { type, start } = aggregationOf(call, [readBinding(element), ...rest], place);
  return {
    type,
    evaluate(frame) {
      const [accumulator, values] = [start(), first.evaluate(frame) ?? []];
      if (!Array.isArray(values)) throw new BadValue(`${call.name} needs an array, or a GROUP BY before it`);
      for (element.slot.value of values) accumulator.add(frame);
      return accumulator.finish();
    },
  };
}

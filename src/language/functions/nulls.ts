import { coercionOf } from '../../core/values/cast.js';
import { coalesceWriter, withWriter } from '../expression/text-bytes.js';
import { BadValue } from '../../core/diagnostics/problems.js';
import { BOOLEAN, NULL_TYPE, STRING, formatType } from '../../core/values/types.js';
import { type Compiled, constant, orNull, strict } from '../expression/compiled.js';
import { convert } from '../expression/conversions.js';
import { defineFunction } from './define-function.js';
import { equals, sameValue } from '../operators/comparison.js';
import { choose, is, not } from '../operators/logic.js';

const coalesce = defineFunction({
  signature: 'coalesce(value, ...)',
  summary: 'The first value that is not NULL. Later ones are not computed.',
  examples: [{ expression: "coalesce(NULL, 'unnamed')", result: 'unnamed' }],
  compile(call) {
    const { type, operands } = call.unified();
    const candidates = operands.map(({ evaluate }) => evaluate);
    const first: Compiled = {
      type,
      evaluate(frame) {
        for (let index = 0; index < candidates.length; index++) {
          const value = candidates[index](frame);
          if (value !== null) return value;
        }
        return null;
      },
    };
    return type.kind === 'STRING' ? withWriter(first, coalesceWriter(operands)) : first;
  },
});

export const nullFunctions = [
  coalesce,
  defineFunction({
    signature: 'nvl(value, fallback)',
    aliases: ['ifnull'],
    summary: 'The value, or the fallback where it is NULL.',
    examples: [{ expression: 'nvl(NULL, 12)', result: '12' }],
    compile: coalesce.compile,
  }),
  defineFunction({
    signature: 'nvl2(value, present, absent)',
    summary: 'One result where the value is there, and another where it is NULL.',
    examples: [{ expression: "nvl2(7, 'known', 'unknown')", result: 'known' }],
    compile: (call) => choose(call, [not(is(call.argument(0), null))], [1, 2]),
  }),
  defineFunction({
    signature: 'if(condition, then, otherwise)',
    aliases: ['iif'],
    summary: 'One of two results. A NULL condition counts as false.',
    examples: [{ expression: "if(300 > 500, 'large', 'small')", result: 'small' }],
    compile: (call) => choose(call, [call.argument(0, BOOLEAN)], [1, 2]),
  }),
  defineFunction({
    signature: 'nullif(value, unwanted)',
    summary: 'NULL where the value equals the unwanted one, and else the value.',
    examples: [{ expression: "nullif('n/a', 'n/a')", result: 'NULL' }],
    compile: (call) =>
      call.holding(0, () => {
        const [{ type, evaluate }, unwanted] = [call.argument(0), equals(call, 0, 1).evaluate];
        return { type, evaluate: (frame) => (unwanted(frame) ? null : evaluate(frame)) };
      }),
  }),
  defineFunction({
    signature: 'isnull(value)',
    summary: 'Whether the value is NULL.',
    examples: [{ expression: 'isnull(0)', result: 'false' }],
    compile: (call) => is(call.argument(0), null),
  }),
  defineFunction({
    signature: 'isnotnull(value)',
    summary: 'Whether the value is not NULL.',
    examples: [{ expression: 'isnotnull(0)', result: 'true' }],
    compile: (call) => not(is(call.argument(0), null)),
  }),
  defineFunction({
    signature: 'equal_null(left, right)',
    summary: 'Whether two values are equal or both NULL, as `<=>`.',
    examples: [{ expression: 'equal_null(NULL, NULL)', result: 'true' }],
    compile: sameValue,
  }),
  defineFunction({
    signature: 'try(value)',
    summary: 'NULL where computing the value would make a bad row.',
    examples: [{ expression: "try(to_date('soon'))", result: 'NULL' }],
    compile: (call) => ({ type: call.argument(0).type, evaluate: orNull(call.argument(0).evaluate) }),
  }),
  defineFunction({
    signature: 'raise_error(message)',
    summary: 'Makes the row a bad row, with this message.',
    examples: [{ expression: "if(2 > 1, 'fine', raise_error('out of order'))", result: 'fine' }],
    compile: (call) =>
      strict(NULL_TYPE, call.arguments(STRING), (message: string) => {
        throw new BadValue(message);
      }),
  }),
  defineFunction({
    signature: 'typeof(value)',
    summary: "The name of the value's type.",
    examples: [{ expression: 'typeof(array(1, 0.5))', result: 'ARRAY<DOUBLE>' }],
    compile: (call) => constant(STRING, formatType(call.argument(0).type)),
  }),
  defineFunction({
    signature: 'lookup(id, key)',
    summary: "What the Lookup node with this id holds for the key, or that node's default.",
    examples: [],
    volatile: true,
    compile(call) {
      const id = call.constantText(0, "a Lookup node's id");
      const table = call.at(0, () => call.scope.lookup(id, call.nodes[0].offset));
      const wanted = `a key of type ${formatType(table.keyType)}`;
      const key = call.argument(1);
      const { evaluate } =
        table.keyType.kind === 'NULL'
          ? key
          : (convert(key, table.keyType, coercionOf) ?? call.refuse(1, wanted, 'CAST it'));
      return { type: table.valueType, evaluate: (frame) => table.find(evaluate(frame)) };
    },
  }),
];

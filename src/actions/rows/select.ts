import { z } from 'zod';
import {
  type BadRows,
  type CheckContext,
  computeExpression,
  defineAction,
  Mistake,
  NULL_TYPE,
  param,
  type PurePlan,
  sift,
  storedColumns,
  withColumns,
} from '../../sdk/index.js';

function keepNamed(names: readonly string[], context: CheckContext): PurePlan {
  const indexes = names.map((name, position) => {
    try {
      return context.column(name, ['columns', position]);
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      context.report(error);
      return -1;
    }
  });
  // The name as the graph spells it, so that the output does not change with the case of a file's header.
  const schema = names.map((name, position) => ({ name, type: context.input[indexes[position]]?.type ?? NULL_TYPE }));
  return {
    kind: 'pure',
    tracksOrigins: true,
    trace: 'rows',
    schema,
    reads: 'asked',
    lineage: Object.fromEntries(
      names.map((name, position) => [name, { copies: context.input[indexes[position]]?.name }]),
    ),
    start: () => (batch) => ({
      out: withColumns(
        batch,
        schema,
        indexes.map((index) => storedColumns(batch)[index]),
      ),
    }),
  };
}

function computeNamed(context: CheckContext): PurePlan {
  const outputs = context
    .keys(['columns'])
    .map((name) => ({ name, expression: context.expression(['columns', name]) }));
  const schema = outputs.map(({ name, expression }) => ({ name, type: expression.type }));
  return {
    kind: 'pure',
    tracksOrigins: true,
    trace: 'rows',
    schema,
    reads: 'asked',
    lineage: Object.fromEntries(outputs.map(({ name, expression }) => [name, { expressions: [expression] }])),
    start: () => (batch) => {
      const bad: BadRows = new Map();
      const columns = outputs.map(({ expression }) => computeExpression(expression, batch, bad));
      return sift(batch, withColumns(batch, schema, columns), bad);
    },
  };
}

export const select = defineAction({
  name: 'Select',
  group: 'Rows and columns',
  summary: 'Passes on only the columns that it names or computes, in that order.',
  description: 'Each expression sees the input columns, and not the other results.',
  inputs: 'one',
  rejects: true,
  params: z.object({
    columns: z
      .union([
        z.array(param.column()).min(1),
        z
          .record(z.string().min(1), param.expression())
          .refine((columns) => Object.keys(columns).length > 0, 'must not be empty'),
      ])
      .describe('A list of column names, or the expression of each output column by its name.'),
  }),
  examples: [
    {
      title: 'Keep two columns',
      input: [{ id: 1, name: 'Rex', seats: 120 }],
      params: { columns: ['name', 'id'] },
      output: [{ name: 'Rex', id: 1 }],
    },
    {
      title: 'Compute the output',
      input: [{ name: 'Rex', seats: 120, screens: 2 }],
      params: { columns: { cinema: 'upper(name)', average: 'seats DIV screens' } },
      output: [{ cinema: 'REX', average: 60 }],
    },
  ],
  prepare: ({ columns }, context) => (Array.isArray(columns) ? keepNamed(columns, context) : computeNamed(context)),
});

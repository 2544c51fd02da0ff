import { z } from 'zod';
import {
  type BadRows,
  computeExpression,
  defineAction,
  param,
  sift,
  storedColumns,
  withColumns,
} from '../../sdk/index.js';

export const calculator = defineAction({
  name: 'Calculator',
  group: 'Rows and columns',
  summary: 'Adds or replaces columns, each computed by an expression.',
  description:
    'The columns are computed in order, and each sees the earlier ones. A name that is exactly that of an input column replaces it in its place; any other is added at the end.',
  inputs: 'one',
  rejects: true,
  params: z.object({
    columns: z.record(z.string().min(1), param.expression()).describe('The expression of each column, by its name.'),
  }),
  examples: [
    {
      title: 'Fill a gap, then use the result',
      input: [
        { name: 'Rex', seats: 120 },
        { name: null, seats: 80 },
      ],
      params: { columns: { name: "coalesce(name, 'cinema')", label: "name // ' (' // seats // ')'" } },
      output: [
        { name: 'Rex', seats: 120, label: 'Rex (120)' },
        { name: 'cinema', seats: 80, label: 'cinema (80)' },
      ],
    },
  ],
  prepare(_, context) {
    let schema = context.input;
    const steps = context.keys(['columns']).map((name) => {
      const seen = schema;
      const expression = context.expression(['columns', name], { schema: seen });
      const existing = seen.findIndex((field) => field.name === name);
      const index = existing < 0 ? seen.length : existing;
      schema = seen.toSpliced(index, 1, { name, type: expression.type });
      return { name, seen, expression, index };
    });
    return {
      kind: 'pure',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: Object.fromEntries(steps.map(({ name, expression }) => [name, { expressions: [expression] }])),
      start: () => (batch) => {
        const bad: BadRows = new Map();
        let columns = storedColumns(batch);
        for (const { seen, expression, index } of steps) {
          const values = computeExpression(expression, withColumns(batch, seen, columns), bad);
          columns = columns.toSpliced(index, 1, values);
        }
        return sift(batch, withColumns(batch, schema, columns), bad);
      },
    };
  },
});

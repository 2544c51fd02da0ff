import { z } from 'zod';
import { type BadRows, BOOLEAN, computeColumn, defineAction, filterRows, param, rejectedOf } from '../../sdk/index.js';

export const filter = defineAction({
  name: 'Filter',
  group: 'Rows and columns',
  summary: 'Passes on the rows for which a condition is true.',
  inputs: 'one',
  ports: { unmatched: 'The rows for which it is false or NULL.' },
  rejects: true,
  params: z.object({ where: param.expression().describe('The condition.') }),
  examples: [
    {
      title: 'Keep the large cinemas',
      input: [
        { name: 'Rex', seats: 820 },
        { name: 'Vox', seats: 90 },
        { name: 'Lux', seats: null },
      ],
      params: { where: 'seats > 500' },
      output: [{ name: 'Rex', seats: 820 }],
    },
  ],
  prepare(_, context) {
    const condition = context.expression(['where'], { as: BOOLEAN });
    return {
      kind: 'pure',
      tracksOrigins: true,
      trace: 'rows',
      schema: context.input,
      reads: 'asked',
      start: (demand) => (batch) => {
        const bad: BadRows = new Map();
        const matches = computeColumn(batch.length, condition.over(batch), bad);
        const out = filterRows(batch, (row) => matches[row] === true);
        const isUnmatched = (row: number): boolean => matches[row] !== true && !bad.has(row);
        return {
          out,
          ports: demand.ports.includes('unmatched') ? { unmatched: filterRows(batch, isUnmatched) } : undefined,
          rejected: rejectedOf(batch, bad),
          counts: { unmatched: batch.length - out.length - bad.size },
        };
      },
    };
  },
});

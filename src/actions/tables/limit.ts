import { z } from 'zod';
import { defineAction, filterRows, sliceRows } from '../../sdk/index.js';

const cinemas = [{ name: 'Rex' }, { name: 'Lux' }, { name: 'Eden' }];

export const limit = defineAction({
  name: 'Limit',
  group: 'Tables',
  summary: 'Passes on the first rows.',
  description:
    'A source whose rows go nowhere else is then not read to its end. After a source that gives only new rows, and ' +
    'before a writer that replaces a table or objects, it needs `force`.',
  inputs: 'one',
  ports: { rest: 'The rows that are skipped or come too late.' },
  params: z.object({
    rows: z.int().min(0).describe('The most rows that it passes on.'),
    skip: z.int().min(0).default(0).describe('How many rows it leaves out before those.'),
    force: z
      .boolean()
      .default(false)
      .describe(
        'Says that the other rows are meant to go, even where no later run gives them, or `replace` removes them.',
      ),
  }),
  examples: [
    { title: 'The first two', params: { rows: 2 }, input: cinemas, output: cinemas.slice(0, 2) },
    { title: 'Only the second', params: { rows: 1, skip: 1 }, input: cinemas, output: [cinemas[1]] },
  ],
  prepare: ({ rows, skip }, context) => ({
    kind: 'pure',
    tracksOrigins: true,
    trace: 'rows',
    schema: context.input,
    reads: 'asked',
    mostRows: rows,
    skippedRows: skip,
    inTurn: {
      ask: (batch) => batch.length,
      open() {
        let seen = 0;
        return { answer: (length: number) => (seen += length) - length };
      },
    },
    start: (demand) => (batch, before: number) => {
      const [start, end] = [skip, skip + rows].map((place) => Math.max(0, place - before));
      const out = sliceRows(batch, start, end);
      if (!demand.ports.includes('rest')) return { out, counts: { rest: batch.length - out.length } };
      return { out, ports: { rest: filterRows(batch, (row) => row < start || row >= end) } };
    },
  }),
});

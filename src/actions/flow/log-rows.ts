import { z } from 'zod';
import { formatBatches } from '../../sdk/formats.js';
import { type Batch, defineAction, sliceRows } from '../../sdk/index.js';
import { formatCount } from '../../sdk/values.js';

export const logRows = defineAction({
  name: 'logRows',
  group: 'Flow',
  summary: 'Prints the first rows as a table, and passes all rows on.',
  description: 'The table goes to standard output when the last row has passed. NULL is an empty cell.',
  inputs: 'one',
  params: z.object({ limit: z.int().min(0).max(100_000).default(20).describe('The most rows to print.') }),
  examples: [
    {
      title: 'Show one row',
      input: [{ name: 'Rex' }, { name: 'Vox' }],
      params: { limit: 1 },
      output: [{ name: 'Rex' }, { name: 'Vox' }],
    },
  ],
  prepare: ({ limit }, { input: schema }) => ({
    kind: 'ordered',
    tracksOrigins: true,
    trace: 'rows',
    schema,
    async run(run) {
      const shown: Batch[] = [];
      let rows = 0;
      for await (const batch of run.input()) {
        if (rows < limit) shown.push(sliceRows(batch, 0, limit - rows));
        rows += batch.length;
        await run.emit({ out: batch });
      }
      const rest = rows > limit ? `\n… and ${formatCount(rows - limit)} more` : '';
      run.print(formatBatches(schema, shown) + rest);
    },
  }),
});

import { z } from 'zod';
import { defineAction, Mistake, withColumns } from '../../sdk/index.js';

export const columnRename = defineAction({
  name: 'ColumnRename',
  group: 'Rows and columns',
  summary: 'Gives columns new names.',
  description: 'All are renamed at once, so two columns can swap their names.',
  inputs: 'one',
  params: z.object({
    columns: z.record(z.string(), z.string().min(1)).describe('The new name of each column, by its old one.'),
  }),
  examples: [
    {
      title: 'Rename one column',
      input: [{ osm_id: 'node/1', name: 'Rex' }],
      params: { columns: { osm_id: 'osmid' } },
      output: [{ osmid: 'node/1', name: 'Rex' }],
    },
  ],
  prepare({ columns }, context) {
    const { input } = context;
    const newNames = new Map<number, string>();
    for (const [old, name] of Object.entries(columns)) {
      const param = ['columns', old];
      try {
        const index = context.column(old, param, { atKey: true });
        if (newNames.has(index))
          throw new Mistake('repeated-column', `"${input[index].name}" is renamed twice`, { param });
        newNames.set(index, name);
      } catch (error) {
        if (!(error instanceof Mistake)) throw error;
        context.report(error);
      }
    }
    const schema = input.map((field, index) => ({ ...field, name: newNames.get(index) ?? field.name }));
    return {
      kind: 'pure',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: Object.fromEntries([...newNames].map(([index, name]) => [name, { copies: input[index].name }])),
      start: () => (batch) => ({ out: withColumns(batch, schema, batch.columns) }),
    };
  },
});

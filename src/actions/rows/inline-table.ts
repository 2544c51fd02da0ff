import { z } from 'zod';
import { batchOfRows, defineAction, type Json, Mistake, param, parseJson } from '../../sdk/index.js';
import { rowsOfObjects, schemaOfObjects } from '../../sdk/values.js';

export const inlineTable = defineAction({
  name: 'InlineTable',
  group: 'Rows and columns',
  summary: 'Gives the rows that stand in the graph.',
  description:
    'Types are inferred as for JSON files: `4` is an INT and `4.0` a DOUBLE. A name that a row lacks is NULL there. `${name}` is replaced in texts.',
  inputs: 'none',
  params: z.object({
    rows: z.array(z.record(z.string(), z.unknown())).describe('The rows, as a list of objects.'),
    columns: z
      .record(z.string().min(1), param.type())
      .default({})
      .describe('Types, by column, where they are not to be inferred.'),
  }),
  examples: [
    {
      title: 'Two rows, with a date',
      params: { rows: [{ name: 'Rex', opened: '1932-12-08' }, { name: 'Vox' }], columns: { opened: 'DATE' } },
      output: [
        { name: 'Rex', opened: '1932-12-08' },
        { name: 'Vox', opened: null },
      ],
    },
  ],
  prepare(params, context) {
    const written = params.rows.map((_, index) => context.rawJson(['rows', index]));
    const objects = written.map(({ text }) => parseJson(text) as ReadonlyMap<string, Json>);
    const declared = context.keys(['columns']).map((name) => ({ name, type: context.type(['columns', name]) }));
    const schema = schemaOfObjects(objects, declared);
    const rows = rowsOfObjects(objects, schema, (message, row, name) =>
      context.report(new Mistake('bad-value', message, { param: ['rows', row, name] })),
    );
    const { file } = context.rawJson(['rows']);
    const out = batchOfRows(schema, rows, { file, lines: written.map(({ line }) => line) });
    return { kind: 'ordered', trace: 'lines', schema, source: `the rows in ${file}`, run: (run) => run.emit({ out }) };
  },
});

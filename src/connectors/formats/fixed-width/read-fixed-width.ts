import { z } from 'zod';
import {
  defineReader,
  encodingParam,
  prepareTableSource,
  tableCounts,
  tableOptions,
  tableParams,
  wholeTable,
} from '../../../sdk/formats.js';

export const fixedWidthReader = defineReader({
  summary: 'Reads rows from text in which each column has a fixed number of characters.',
  description:
    'Padding is trimmed, and a blank cell is NULL. Typed columns take the spellings that `readCSV` takes. ' +
    'A line may stop early, but one with text past the last column is a bad row.',
  counts: { blankRows: tableCounts.blankRows },
  givesText: true,
  draftParams: async (file) => (await import('./find-widths.js')).findWidths(file),
  params: z.object({
    widths: z
      .record(z.string().min(1), z.int().min(1))
      .refine((widths) => Object.keys(widths).length > 0, 'give at least one column')
      .describe('The columns from left to right, each with its number of characters.'),
    columns: tableParams.columns.describe('Types by column name. The others are text.'),
    skipLines: tableParams.skipLines.describe(
      'How many lines stand above the data. Unless given, only a first line that spells the names is skipped.',
    ),
    decimal: tableParams.decimal,
    dateFormat: tableParams.dateFormat,
    currency: tableParams.currency,
    percent: tableParams.percent,
    language: tableParams.language,
    nulls: tableParams.nulls,
    encoding: encodingParam,
  }),
  examples: [
    {
      title: 'Below a title, with one typed column',
      params: { path: 'halls.txt', widths: { code: 3, name: 7, seats: 4 }, columns: { seats: 'INT' }, skipLines: 1 },
      files: { 'halls.txt': 'HALLS\n001Étoile  300\n002Rex\n' },
      output: [
        { code: '001', name: 'Étoile', seats: 300 },
        { code: '002', name: 'Rex', seats: null },
      ],
    },
  ],
  async prepare(params, context) {
    const { inspectFixedWidth, readFixedWidthRows } = await import('./read.js');
    const shared = { ...params, allowMissingColumns: false };
    const names = context.node?.keys(['widths']) ?? Object.keys(params.widths);
    const widths = names.map((name) => params.widths[name]);
    const options = { ...(await tableOptions(shared, context)), names, widths, encoding: params.encoding };
    const source = await prepareTableSource(shared, context, {
      inspect: (file) => inspectFixedWidth(file, options),
      rows: (file, table) => readFixedWidthRows(file, table, wholeTable(table), options),
    });
    return {
      schema: source.schema,
      async *rows({ file, index }, demand) {
        for await (const rows of readFixedWidthRows(
          file,
          source.tables[index],
          source.projection(index, demand),
          options,
        )) {
          yield { ...rows, counts: { blankRows: rows.counts.blankRows } };
        }
      },
    };
  },
});

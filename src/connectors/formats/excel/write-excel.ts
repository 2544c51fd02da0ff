import { z } from 'zod';
import { defineWriter } from '../../../sdk/formats.js';
import { type FileSection, Mistake, param } from '../../../sdk/index.js';
import { sheetLimits } from './sheet-limits.js';

const joinWorkbooks: FileSection['join'] = async function* (sections) {
  const { onlySheetOf, workbookBytes } = await import('./write.js');
  yield* workbookBytes(sections.map(({ name, location }) => ({ name, xml: onlySheetOf(location) })));
};

export const excelWriter = defineWriter({
  summary: 'Writes the rows as a sheet of an .xlsx workbook and passes them on.',
  description:
    'Numbers, dates and booleans become cells of their kind. Text stays text, also where it looks like a number or a ' +
    'formula. A value that a spreadsheet would change is written as text: a number of more than 15 digits, a date ' +
    'before March 1900, or a time finer than a millisecond.',
  params: z.object({
    path: param.path().describe('The workbook. Missing folders are made.'),
    sheet: z
      .string()
      .regex(/^(?!')[^\\/?*[\]:]{1,31}(?<!')$/, "a sheet's name has 1 to 31 characters, and none of \\ / ? * [ ] :")
      .default('Sheet1')
      .describe("The sheet's name. Nodes with one `path` and different sheets make one workbook."),
    header: z.boolean().default(true).describe('Whether the first row names the columns.'),
  }),
  examples: [
    {
      title: 'Leading zeros and formulas come back as they were',
      input: [{ code: '01000', note: '=1+1', price: 2.5 }],
      params: { path: 'prices.xlsx', sheet: 'Prices' },
      nodes: [{ id: 'back', action: 'readExcel', after: ['example'], params: { path: 'prices.xlsx' } }],
      outputOf: 'back',
      output: [{ code: '01000', note: '=1+1', price: 2.5 }],
    },
  ],
  prepare(params, context) {
    const schema = context.input;
    if (schema.length > sheetLimits.columns) {
      throw new Mistake(
        'sheet-limit',
        `${schema.length} columns are more than a sheet's limit of ${sheetLimits.columns}`,
      );
    }
    return {
      section: { param: 'sheet', name: params.sheet, join: joinWorkbooks },
      lines: params.header ? { first: 2 } : undefined,
      async *bytes(batches) {
        const { workbookBytes } = await import('./write.js');
        const { sheetXml } = await import('./sheet-xml.js');
        yield* workbookBytes([{ name: params.sheet, xml: sheetXml(schema, batches, params.header) }]);
      },
    };
  },
});

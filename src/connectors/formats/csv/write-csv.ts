import { z } from 'zod';
import { countLineEnds, defineWriter, delimiterParam, textTargetParams } from '../../../sdk/formats.js';
import { csvWriter } from './write.js';

export const csvFileWriter = defineWriter({
  summary: 'Writes the rows as CSV and passes them on.',
  description:
    'The file is UTF-8 and has its header even when there are no rows. NULL is an empty cell, a nested value is JSON ' +
    "and a GEOPOINT is `lat_lon`. Text that a spreadsheet would execute gets a `'` before it, which `readCSV` takes " +
    'off again. When appending, the header is written only to a new file, and one that is there must be the same.',
  params: z.object({
    ...textTargetParams,
    delimiter: delimiterParam().default(',').describe('What stands between cells.'),
    header: z.boolean().default(true).describe('Whether the first line names the columns.'),
    lineEnd: z.enum(['lf', 'crlf']).default('lf').describe('What ends a line.'),
    quoteAll: z
      .boolean()
      .default(false)
      .describe('Puts quotes around every value, and not only where they are needed.'),
    byteOrderMark: z.boolean().default(false).describe('Marks the file as UTF-8, which Excel needs to show accents.'),
    guardFormulas: z.boolean().default(true).describe("Puts `'` before text that a spreadsheet would execute."),
  }),
  examples: [
    {
      title: 'Quotes where they are needed, and a formula kept as text',
      input: [
        { code: '01000', name: 'Joe\'s "Bar", Leeds', seats: 40 },
        { code: '2A004', name: '=1+1', seats: null },
      ],
      params: { path: 'out/bars.csv' },
      written: { 'out/bars.csv': 'code,name,seats\n01000,"Joe\'s ""Bar"", Leeds",40\n2A004,\'=1+1,\n' },
    },
  ],
  prepare(params, context) {
    const writer = csvWriter(context.input, { ...params, lineEnd: params.lineEnd === 'crlf' ? '\r\n' : '\n' });
    const header = (params.byteOrderMark ? '\uFEFF' : '') + (params.header ? writer.header() : '');
    const lines = params.header ? { first: 1 + countLineEnds(header), mayBeTall: true } : undefined;
    return { header, lines, encode: writer.encode };
  },
});

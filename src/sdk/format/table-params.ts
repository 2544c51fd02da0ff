import { z } from 'zod';
import type { ExtraLines } from '../../core/table/extra-lines.js';
import type { TableOptions } from '../../core/table/survey.js';
import { PERCENT, unitOf } from '../../core/table/units.js';
import { checkLanguage } from '../../core/time/month-names.js';
import { BadValue, Mistake, param } from '../index.js';
import type { ReadContext } from './define-format.js';

export const delimiterParam = (): z.ZodString =>
  z.string().regex(/^(?!\\t$|tab$)[^"\r\n]+$/i, 'a delimiter holds no quote or line end, and a tab is written "\\t"');

export const sheetParam = z
  .union([z.string().min(1), z.int().min(1)])
  .optional()
  .describe('A name, or a position from 1. By default, the first visible one that holds the table.');

/** What `readCSV` and `readExcel` share. */
export const tableParams = {
  columns: z
    .record(z.string(), param.type())
    .optional()
    .describe('Types by column name. The header is the first row that holds all these names.'),
  header: z
    .boolean()
    .optional()
    .describe(
      'With `false`, the columns are `column_1`, `column_2` and so on. With `true`, the first row is the header even if it looks like data.',
    ),
  skipLines: z
    .int()
    .min(0)
    .optional()
    .describe('How many lines stand above the table. Titles are recognised unless this is given.'),
  extraRows: z
    .enum(['skip', 'keep'])
    .optional()
    .describe(
      'What to do with rows that look like totals, footnotes, units or the header again. Unless given, those that surely are get skipped, and the others stop the run.',
    ),
  stopAtBlankRow: z
    .boolean()
    .optional()
    .describe('Ends the table at the first blank row below its data, and skips all that follows.'),
  decimal: z.enum(['.', ',']).optional().describe('The decimal mark of numbers. Detected unless given.'),
  dateFormat: z
    .string()
    .min(1)
    .optional()
    .describe('The pattern of dates and times, such as `dd/MM/yyyy`. Detected unless given.'),
  currency: z
    .string()
    .refine((sign) => ![undefined, PERCENT].includes(unitOf(sign)), "write a currency's sign or code, such as € or CHF")
    .optional()
    .describe('The one currency that amounts may have, as the file writes it. Detected for each column unless given.'),
  percent: z
    .enum(['number', 'fraction'])
    .optional()
    .describe('Whether `12.5%` in a column of numbers is 12.5 or 0.125. Needed where there is a percent sign.'),
  language: z
    .string()
    .optional()
    .describe("The language of months' names, such as `pl`. Needed only for a name that is two different months."),
  nulls: z
    .array(z.string())
    .optional()
    .describe('Texts that mean NULL in any column, such as `NA`. An empty cell does.'),
  allowMissingColumns: z
    .boolean()
    .default(false)
    .describe('Lets the files of a glob differ in their undeclared columns. A missing one is NULL.'),
};

export const tableCounts = {
  blankRows: 'rows of nothing but separators or spaces, which were skipped',
  extraRows: 'totals, footnotes, repeated headers and rows past the end of the table, which were skipped',
};

export async function tableOptions(
  params: z.output<z.ZodObject<typeof tableParams>>,
  { columns, expected }: Pick<ReadContext, 'columns' | 'expected'>,
): Promise<TableOptions> {
  const { header, skipLines, extraRows, stopAtBlankRow, decimal, currency, percent, language, nulls, dateFormat } =
    params;
  if (language !== undefined) asMistakeAt('language', () => checkLanguage(language));
  const required = expected?.schema.filter(({ name }) => expected.required.includes(name));
  return {
    columns: required ?? columns,
    optionalColumns: expected?.schema.filter((field) => !required?.includes(field)),
    header,
    skipLines,
    extraRows,
    stopAtBlankRow,
    decimal,
    currency: currency && unitOf(currency),
    percent,
    language,
    nulls,
    ...(dateFormat && (await dateOptions(dateFormat, language))),
  };
}

function asMistakeAt<Result>(name: string, work: () => Result, code = 'bad-parameter', hint?: string): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof BadValue ? new Mistake(code, error.message, { param: [name], hint }) : error;
  }
}

async function dateOptions(pattern: string, language?: string): Promise<Pick<TableOptions, 'readDate' | 'dateOrder'>> {
  const { dateParserOf } = await import('../../core/time/date-parse.js');
  const dateOrder = /d.*M.*y/.test(pattern) ? 'day-first' : /M.*d.*y/.test(pattern) ? 'month-first' : undefined;
  function parser(): TableOptions['readDate'] {
    if (!/y/.test(pattern) || !/[MD]/.test(pattern)) throw new BadValue(`"${pattern}" lacks a year or a month`);
    return dateParserOf(pattern, language);
  }
  const hint = 'd is the day, M the month, y the year and m the minute, as in "dd/MM/yyyy HH:mm"';
  return { readDate: asMistakeAt('dateFormat', parser, 'bad-date-format', hint), dateOrder };
}

export const describeSkipped = (lines: number): string[] =>
  lines === 0 ? [] : [`skipped ${lines} ${lines === 1 ? 'line' : 'lines'} above the table`];

export const LINES_SHOWN = 5;

export function describeExtra({ lines, end }: ExtraLines): string[] {
  const shown = `${lines.slice(0, LINES_SHOWN).join(', ')}${lines.length > LINES_SHOWN ? ' and more' : ''}`;
  return [
    ...(lines.length === 0 ? [] : [`no data in ${lines.length === 1 ? 'line' : 'lines'} ${shown}`]),
    ...(end === undefined ? [] : [`the table ends above line ${end}`]),
  ];
}

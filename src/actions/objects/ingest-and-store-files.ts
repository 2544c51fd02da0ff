import { z } from 'zod';
import { checkHeaders, fileHeadersParam } from '../../sdk/actions.js';
import {
  delimiterParam,
  encodingParam,
  findFormat,
  formatOfFile,
  openFile,
  sheetParam,
  tableOptions,
  tableParams,
} from '../../sdk/formats.js';
import {
  type Batch,
  type CheckContext,
  defineAction,
  Failure,
  Mistake,
  originOf,
  param,
  type Rejected,
  sliceRows,
  type StreamPlan,
  STRING,
  takeRows,
} from '../../sdk/index.js';
import type { StagedObjects } from '../../sdk/objects.js';
import { findField, rowsToJson } from '../../sdk/values.js';
import { GROUP, townFiles, writeCounts, writeParams, writtenOntology } from './write-params.js';

const ROW = { name: '_row', type: STRING };

/** Gives the function that reads the column from a batch of one row. */
function textColumn(context: CheckContext, name: string, parameter: string): (row: Batch) => string {
  const index = context.column(name, [parameter]);
  if (context.input[index].type.kind !== 'STRING' && context.input[index].type.kind !== 'NULL') {
    throw new Mistake('type-mismatch', `the column "${name}" is not STRING`, { param: [parameter] });
  }
  return (row) => {
    const [text] = row.columns[index];
    if (!text) throw new Failure('bad-value', `${originOf(row, 0)}: the column "${name}" is empty`);
    return text as string;
  };
}

/** Bad rows of a file, each beside the input row that names the file. */
function rejectedFrom(input: Batch, { rows, errors }: Rejected): Rejected {
  const { schema, columns, length } = takeRows(input, new Array<number>(rows.length).fill(0));
  return {
    rows: { schema: [...schema, ROW], length, columns: [...columns, rowsToJson(rows)], origins: rows.origins },
    errors,
  };
}

const { decimal, dateFormat, currency, percent, language, nulls, skipLines, extraRows, stopAtBlankRow } = tableParams;

/** The parameters that say how a file is read. */
const READING = ['format', 'sheet', 'delimiter', 'encoding', ...Object.keys(tableParams)];

export const ingestAndStoreFiles = defineAction({
  name: 'ingestAndStoreFiles',
  group: GROUP,
  summary: 'Loads files into the store as objects, and keeps the files.',
  description:
    'Each input row names a file, or a glob, and an ontology; the rows are passed on. A file is read as the reader ' +
    'of its format would: CSV, JSON, Excel, Parquet or that of a plugin. ' +
    'Its columns are matched to properties by name, and `_marking` gives the marking. A row of ' +
    'a file that breaks a rule, repeats a key, links to nothing or would lose a label is a bad row: ' +
    '`rejects` carries the input row, with the bad one as JSON in `_row`. Nothing is stored before the finish line.',
  inputs: 'one',
  rejects: true,
  writesObjects: true,
  counts: writeCounts,
  params: z.object({
    fileColumn: param.column().default('C1').describe("The column with the file's path, relative to the graph."),
    ontologyColumn: param.column().default('C2').describe("The column with the ontology's name."),
    ...writeParams,
    format: z
      .string()
      .optional()
      .describe("`csv`, `json`, `excel`, `parquet` or a plugin's. By default, by the file's ending, and else CSV."),
    sheet: sheetParam,
    delimiter: delimiterParam().optional().describe('Of CSV files. Detected unless given.'),
    encoding: encodingParam,
    decimal,
    dateFormat,
    currency,
    percent,
    language,
    nulls,
    skipLines,
    extraRows,
    stopAtBlankRow,
    headers: fileHeadersParam,
  }),
  examples: [
    {
      title: 'Load a file of towns',
      files: { ...townFiles, 'towns.csv': 'code,name,people\n01053,Bourg,41525\n' },
      input: [{ C1: 'towns.csv', C2: 'TOWN' }],
      params: {},
      output: [{ C1: 'towns.csv', C2: 'TOWN' }],
    },
  ],
  touches({ fileColumn, ontologyColumn }, { inlineRows, resolve }) {
    const named = (column: string): string[] =>
      (inlineRows ?? [])
        .map((row) => (row as Record<string, unknown> | null)?.[column])
        .filter((cell) => typeof cell === 'string');
    const ontologies = named(ontologyColumn);
    return {
      reads: named(fileColumn).map((file) => ({ kind: 'file', path: resolve(file) })),
      writes: (ontologies.length > 0 ? ontologies : [undefined]).map((ontology) => ({ kind: 'objects', ontology })),
    };
  },
  async prepare(params, context): Promise<StreamPlan> {
    const { mode, source, force, maxRemoved, declassify } = params;
    const formats = context.formats.filter(({ reader }) => reader);
    const format = params.format === undefined ? undefined : findFormat(formats, params.format);
    if (params.format !== undefined && !format) {
      const names = formats.map(({ name }) => `"${name.toLowerCase()}"`).join(', ');
      throw new Mistake('invalid-parameter', `"format" must be one of ${names}`, { param: ['format'] });
    }
    const headers = checkHeaders(params.headers);
    const pathOf = textColumn(context, params.fileColumn, 'fileColumn');
    const ontologyOf = textColumn(context, params.ontologyColumn, 'ontologyColumn');
    if (findField(context.input, ROW.name) >= 0) {
      throw new Mistake('duplicate-column', `the input has a column "${ROW.name}", which rejects need`, {
        hint: 'rename it',
      });
    }
    context.readsNamedFiles();
    if (mode === 'replace') context.replaces('the stored objects');
    const defined = await context.ontologies();
    const given = { ...params, header: true, allowMissingColumns: false };
    const reading = Object.fromEntries(Object.entries(params).filter(([name]) => READING.includes(name)));
    // A wrong `dateFormat` shows in the check, before any file is named.
    await tableOptions(given, { columns: [] });
    return {
      kind: 'whole',
      schema: context.input,
      rejects: [...context.input, ROW],
      async run(run) {
        const writer = await run.store.writer({ defined, mode, source, force, maxRemoved, declassify });
        const inputs: Batch[] = [];
        for await (const batch of run.input()) inputs.push(batch);
        const loaded: { row: Batch; staged: StagedObjects }[] = [];
        for (const row of inputs.flatMap((batch) => batch.origins.lines.map((_, at) => sliceRows(batch, at, at + 1)))) {
          const ontology = await writtenOntology(context, ontologyOf(row));
          const reject = (bad: Rejected): Promise<void> => run.emit({ rejected: rejectedFrom(row, bad) });
          for (const file of await run.files.list(context.resolve(pathOf(row)), { headers })) {
            const staged = await writer.stageFile(ontology, file, {
              open: (copy, expected) => openFile(format ?? formatOfFile(formats, file.label), copy, given, expected),
              reading,
              run,
              ignoresOthers: params.otherColumns === 'ignore',
              reject,
              note: run.note,
            });
            loaded.push({ row, staged });
          }
        }
        await writer.settle();
        await run.emit({ accepted: 0 });
        for (const { row, staged } of loaded) {
          let accepted = staged.rows;
          for await (const bad of staged.rejects()) {
            accepted -= bad.rows.length;
            await run.emit({ rejected: rejectedFrom(row, bad) });
          }
          await run.emit({ accepted });
        }
        for (const out of inputs) await run.emit({ out });
      },
    };
  },
});

import { z } from 'zod';
import { inferType, mergeTypes } from '../../data/json-types.js';
import { fromJson, parseJson } from '../../data/json.js';
import {
  BadValue,
  batchOfRows,
  type DataType,
  defineAction,
  type Json,
  Mistake,
  NULL_TYPE,
  param,
  STRING,
  type Value,
} from '../../plugin/index.js';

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
    const types = new Map<string, DataType>();
    for (const [name, json] of objects.flatMap((object) => [...object])) {
      types.set(name, mergeTypes(types.get(name) ?? NULL_TYPE, inferType(json)));
    }
    for (const name of context.keys(['columns'])) types.set(name, context.type(['columns', name]));
    const schema = [...types].map(([name, type]) => ({ name, type: type.kind === 'NULL' ? STRING : type }));
    const readers = schema.map(({ type }) => fromJson(type));
    const rows = objects.map((object, index) =>
      schema.map(({ name }, column): Value => {
        try {
          return readers[column](object.get(name) ?? null);
        } catch (error) {
          if (!(error instanceof BadValue)) throw error;
          context.report(new Mistake('bad-value', error.message, { param: ['rows', index, name] }));
          return null;
        }
      }),
    );
    const { file } = context.rawJson(['rows']);
    const out = batchOfRows(schema, rows, { file, lines: written.map(({ line }) => line) });
    return { kind: 'ordered', schema, source: `the rows in ${file}`, run: (run) => run.emit({ out }) };
  },
});

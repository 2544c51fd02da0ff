import { z } from 'zod';
import { memoryParam } from '../../../sdk/engine.js';
import { defineAction, param } from '../../../sdk/index.js';
import { blockFeed, sortBlocks } from './blocks.js';
import { prepareSortKeys } from './keys.js';

const [rex, lux, eden] = [
  { name: 'Rex', seats: 300 },
  { name: 'lux', seats: null },
  { name: 'Eden', seats: 300 },
];

export const sort = defineAction({
  name: 'Sort',
  group: 'Tables',
  summary: 'Puts rows in order. Rows with equal keys keep the order of the input.',
  description:
    'Text is ordered by code point, so `Z` comes before `a`: sort by `lower(name)` to ignore case. A column of a ' +
    'file that holds numbers such as 9 and 100 needs a type. NULL is the smallest value, unless `NULLS FIRST` or `NULLS LAST` places it.',
  inputs: 'one',
  rejects: true,
  params: z.object({
    by: z
      .array(param.sortKey())
      .min(1)
      .describe('Columns or expressions, each perhaps followed by `DESC` and by `NULLS FIRST` or `NULLS LAST`.'),
    memory: memoryParam,
  }),
  examples: [
    {
      title: 'The largest first, then by name',
      params: { by: ['seats DESC', 'name'] },
      input: [rex, lux, eden],
      output: [eden, rex, lux],
    },
    { title: 'Ignoring case', params: { by: ['lower(name)'] }, input: [rex, lux, eden], output: [eden, lux, rex] },
  ],
  prepare(params, context) {
    const schema = context.input;
    const keys = prepareSortKeys(params.by, context);
    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      feed: blockFeed(keys),
      run: (run) => sortBlocks(run, schema, keys, params.memory),
    };
  },
});

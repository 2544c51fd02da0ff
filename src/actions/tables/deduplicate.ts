import { z } from 'zod';
import { memoryParam } from '../../sdk/engine.js';
import { type Batch, defineAction, type Demand, filterRows, type Outcome, param, takeRows } from '../../sdk/index.js';
import { KeyTable } from '../../sdk/values.js';
import { keysOf, repeatsKeys } from './grouping/batch-keys.js';
import { type Judged, type Keeping, keptRows } from './grouping/kept-rows.js';
import { roomOf } from './grouping/row-queue.js';

const onlyCountsDuplicates = ({ ports }: Demand): boolean => !ports.includes('duplicates');

function outcomeOf({ batch, kept }: Judged, demand: Demand): Outcome {
  const out = kept.length === batch.length ? batch : takeRows(batch, kept);
  if (onlyCountsDuplicates(demand)) return { out, counts: { duplicates: batch.length - kept.length } };
  const isKept = new Uint8Array(batch.length);
  for (const row of kept) isKept[row] = 1;
  return { out, ports: { duplicates: filterRows(batch, (row) => isKept[row] === 0) } };
}

function judgedAlone(batch: Batch, { by, keep }: Keeping): Judged {
  const kept: number[] = [];
  new KeyTable().add(keysOf(batch, by)).forEach((number, row) => {
    if (keep === 'last' || number === kept.length) kept[number] = row;
  });
  return { batch, kept: kept.sort((left, right) => left - right) };
}

const visits = [
  { name: 'Ada', day: 1 },
  { name: 'Bo', day: 2 },
  { name: 'Ada', day: 3 },
];

export const deduplicate = defineAction({
  name: 'Deduplicate',
  group: 'Tables',
  summary: 'Keeps one row for each key, in the order of the input.',
  description: 'Two NULLs are the same key. Text is compared exactly, so `7`, `007` and `7 ` are three keys.',
  inputs: 'one',
  ports: { duplicates: 'the rows that were not kept' },
  params: z.object({
    by: z.array(param.column()).min(1).optional().describe('The columns of the key. By default, all of them.'),
    keep: z.enum(['first', 'last']).default('first').describe('Which row of each key goes on.'),
    memory: memoryParam,
  }),
  examples: [
    { title: 'The first visit of each', params: { by: ['name'] }, input: visits, output: visits.slice(0, 2) },
    { title: 'The last visit of each', params: { by: ['name'], keep: 'last' }, input: visits, output: visits.slice(1) },
  ],
  prepare(params, context) {
    const schema = context.input;
    const by = params.by?.map((name, index) => context.column(name, ['by', index])) ?? [...schema.keys()];
    const { keep } = params;
    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: params.by ? 'asked' : 'all',
      feed: {
        schema,
        start: (demand) => (batch) =>
          onlyCountsDuplicates(demand) && repeatsKeys(batch, by)
            ? outcomeOf(judgedAlone(batch, { by, keep }), demand)
            : { out: batch },
      },
      async run(run) {
        const keeping = { by, keep, dropsOthers: onlyCountsDuplicates(run.demand) };
        for await (const judged of keptRows(run.input(), keeping, roomOf(run, params.memory))) {
          await run.emit(outcomeOf(judged, run.demand));
        }
      },
    };
  },
});

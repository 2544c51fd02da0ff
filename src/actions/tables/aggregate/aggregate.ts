import { z } from 'zod';
import { memoryParam } from '../../../sdk/engine.js';
import { type Batch, defineAction, Mistake, param } from '../../../sdk/index.js';
import { groupRowsOf, prepareAggregateColumns } from './columns.js';
import { feedOf } from './feed.js';
import { foldGroups } from './fold-groups.js';
import { groupingOf } from './grouping.js';
import { type FinishedGroups, groupOfNoRows } from './open-groups.js';
import { roomOf } from '../grouping/row-queue.js';

const input = [
  { town: 'Lyon', name: 'Rex', seats: 300 },
  { town: 'Nice', name: 'Lux', seats: 80 },
  { town: 'Lyon', name: 'Eden', seats: 125 },
];

export const aggregate = defineAction({
  name: 'Aggregate',
  group: 'Tables',
  summary: 'Gives one row for each group of rows, in the order in which the groups first appear.',
  description:
    'Each of `columns` is an expression around aggregates, whose arguments are expressions too: ' +
    '`round(sum(price * seats) / count(*), 2)`. It may also use the columns of `by` and those before it. The ' +
    'aggregates are `count`, `count_if`, `sum`, `avg`, `min`, `max`, `min_by`, `max_by`, `first`, `last`, `median`, ' +
    '`percentile`, `stddev`, `stddev_pop`, `variance`, `var_pop`, `bool_and`, `bool_or`, `collect_list`, ' +
    '`collect_set` and `string_agg`.',
  inputs: 'one',
  rejects: true,
  params: z.object({
    by: z.array(param.column()).default([]).describe('The columns that make a group. With none, all rows are one.'),
    columns: z
      .record(z.string(), param.expression())
      .default({})
      .describe('The new columns, such as `count(*)`, `sum(a * b)` or `count(DISTINCT x)`.'),
    memory: memoryParam,
  }),
  examples: [
    {
      title: 'Figures for each town',
      params: { by: ['town'], columns: { cinemas: 'count(*)', seats: 'sum(seats)', largest: 'max_by(name, seats)' } },
      input,
      output: [
        { town: 'Lyon', cinemas: 2, seats: 425, largest: 'Rex' },
        { town: 'Nice', cinemas: 1, seats: 80, largest: 'Lux' },
      ],
    },
    {
      title: 'One row for the whole input',
      params: { columns: { towns: 'count(DISTINCT town)', mean: 'round(avg(seats), 1)' } },
      input,
      output: [{ towns: 2, mean: 168.3 }],
    },
  ],
  prepare(params, context) {
    const keyIndexes = params.by.map((name, index) => context.column(name, ['by', index]));
    const by = keyIndexes.map((index) => context.input[index]);
    const named = new Map(context.keys(['columns']).map((name) => [name, ['columns', name]]));
    const { columns, calls, args } = prepareAggregateColumns(by, context, named);
    const schema = [...by, ...columns.map(({ name, expression }) => ({ name, type: expression.type }))];
    if (schema.length === 0) {
      throw new Mistake('no-columns', 'the output would have no columns', { hint: 'give "by", "columns" or both' });
    }
    const fields = args.map(({ text, type }) => ({ name: text, type }));
    const grouping = groupingOf(context.node, by, fields, calls);
    const rowsOf = (groups: FinishedGroups): Batch => groupRowsOf(grouping, columns, groups);

    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: Object.fromEntries(
        columns.map(({ name, sources, expression }) => [
          name,
          {
            formula: expression.text,
            expressions: sources,
            columns: expression.columns.map((index) => by[index].name),
          },
        ]),
      ),
      feed: feedOf(grouping, args, (stored) => keyIndexes.map((index) => stored[index])),
      async run(run) {
        let isEmpty = true;
        for await (const out of foldGroups(grouping, run.input(), roomOf(run, params.memory), rowsOf)) {
          isEmpty = false;
          await run.emit({ out });
        }
        if (isEmpty && by.length === 0) await run.emit({ out: rowsOf(groupOfNoRows(grouping)) });
      },
    };
  },
});

import { z } from 'zod';
import { BadValue, type Batch, batchOfRows, defineAction, Failure, originOf, param } from '../../sdk/index.js';
import { publishedNames } from './published-names.js';

export const setVariables = defineAction({
  name: 'SetVariables',
  group: 'Flow',
  summary: 'Publishes values from its one input row, for the nodes that wait for it.',
  description:
    'They read them as `$id.name`. The row is passed on. No row, or more than one, fails the run. Without `from`, the expressions see only variables.',
  inputs: 'optional',
  params: z.object({
    values: z.record(z.string(), param.expression()).describe('The expression of each variable, by its name.'),
  }),
  examples: [
    {
      title: 'A threshold for a later filter',
      input: [{ average: 100 }],
      params: { values: { large: 'average * 2' } },
      nodes: [
        { id: 'cinemas', action: 'InlineTable', params: { rows: [{ seats: 150 }, { seats: 450 }] } },
        {
          id: 'large',
          action: 'Filter',
          from: 'cinemas',
          after: ['example'],
          params: { where: 'seats > $example.large' },
        },
      ],
      outputOf: 'large',
      output: [{ seats: 450 }],
    },
  ],
  prepare(_, context) {
    const values = publishedNames(context, 'values').map((name) => ({
      name,
      expression: context.expression(['values', name]),
    }));
    const hasInput = context.inputs.size > 0;
    return {
      kind: 'ordered',
      tracksOrigins: true,
      trace: 'rows',
      schema: context.input,
      reads: 'asked',
      publishes: { variables: Object.fromEntries(values.map(({ name, expression }) => [name, expression.type])) },
      async run(run) {
        let row: Batch | undefined = hasInput ? undefined : batchOfRows([], [[]], { file: context.node, lines: [1] });
        for await (const batch of run.input()) {
          if (row || batch.length > 1) {
            throw new Failure(
              'not-one-row',
              `SetVariables takes one row, and a second came from ${originOf(batch, row ? 0 : 1)}`,
              {
                hint: 'reduce them to one first, with Aggregate or Filter',
              },
            );
          }
          row = batch;
        }
        if (!row) throw new Failure('not-one-row', 'SetVariables takes one row, and none came');
        const only = row;
        try {
          run.publish({
            variables: Object.fromEntries(values.map(({ name, expression }) => [name, expression.over(only)(0)])),
          });
        } catch (error) {
          if (!(error instanceof BadValue) || !hasInput) throw error;
          throw new Failure(
            'bad-row',
            `node "${context.node}" cannot take the row at ${originOf(only, 0)}: ${error.message}`,
          );
        }
        if (hasInput) await run.emit({ out: only });
      },
    };
  },
});

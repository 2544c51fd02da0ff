import { z } from 'zod';
import { type Batch, defineAction, INT, param } from '../../../sdk/index.js';
import { prepareKeyPairs } from '../join/keys.js';
import { comparedColumn, refuseRepeats } from './compared-columns.js';
import { readDecisions } from './decisions.js';
import { refuseWithoutKey, REVIEW_PORT, sharedParams } from './params.js';
import { EVIDENCE, lineageOfAdded, REVIEW, SCORE } from './schemas.js';

export const findDuplicates = defineAction({
  name: 'FindDuplicates',
  group: 'Tables',
  summary: 'Gives one number to all the rows that are the same thing, though they are not written alike.',
  description:
    'Name the columns to compare. Their types choose the comparison, and their weights and the cut-off are learnt from ' +
    'the data. Every row goes on, in its order. A `Deduplicate` by the number then keeps one row of each thing. ' +
    'See [Matching](../matching.md).',
  inputs: 'one',
  ports: { review: REVIEW_PORT },
  counts: { duplicates: 'the rows that are not the first of their entity' },
  params: z.object({
    by: z.array(param.column()).min(1).describe('The columns to compare.'),
    column: z.string().min(1).default('entity').describe('The name of the new column, an INT.'),
    equal: z
      .array(param.column())
      .min(1)
      .optional()
      .describe('Columns that must be equal, as the keys of a `Join` are.'),
    explain: z
      .boolean()
      .default(false)
      .describe('Adds `_score` and `_evidence`, for the pair by which a row came into its entity.'),
    key: param.column().optional().describe('The column that identifies a row. With it, numbers last from run to run.'),
    ...sharedParams,
  }),
  examples: [
    {
      title: 'Find the customers who were entered twice',
      params: { by: ['name', 'street'] },
      input: [
        { name: 'Marta Lindqvist', street: '12 Harbour Road' },
        { name: 'Omar Haddad', street: '3 Mill Lane' },
        { name: 'LINDQVIST, Martha', street: '12 Harbour Rd' },
      ],
      output: [
        { name: 'Marta Lindqvist', street: '12 Harbour Road', entity: 1 },
        { name: 'Omar Haddad', street: '3 Mill Lane', entity: 2 },
        { name: 'LINDQVIST, Martha', street: '12 Harbour Rd', entity: 1 },
      ],
    },
  ],
  async prepare(params, context) {
    refuseWithoutKey(params);
    const { input } = context;
    const indexes = params.by.map((name, at) => context.column(name, ['by', at]));
    const columns = indexes.map((index, at) => comparedColumn([input[index]], [index], ['by', at]));
    refuseRepeats(columns, 'by');
    const equal = prepareKeyPairs(params.equal ?? [], { left: input, right: input }, context, 'equal');
    const key = params.key === undefined ? undefined : context.column(params.key, ['key']);

    const added = [{ name: params.column, type: INT }, ...(params.explain ? [SCORE, EVIDENCE] : [])];
    const used = [...indexes, ...equal.map(({ left }) => left.index), key ?? []].flat();
    const lineage = lineageOfAdded(added, input, { columns: used.map((index) => input[index].name) });
    const schema = [...input, ...added];

    // Reading it now lets the check say where it is not clear whose numbers these are.
    if (params.key) await context.remember('state', async () => void (await context.state.read()));
    const task = {
      ...params,
      inputs: [{ schema: input, key, equal: (batch: Batch) => equal.map(({ left }) => left.key.of(batch)) }],
      columns,
      hasSeveral: { left: true, right: true },
      decisions: await readDecisions(params.decisions, context, true),
    };
    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      ports: { review: REVIEW },
      lineage,
      reads: 'asked',
      run: async (run) => (await import('./duplicate-rows.js')).findDuplicateRows(task, schema, run),
    };
  },
});

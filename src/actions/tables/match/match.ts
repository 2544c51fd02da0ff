import { z } from 'zod';
import {
  type CheckContext,
  defineAction,
  type Derivation,
  INT,
  Mistake,
  param,
  type Schema,
} from '../../../sdk/index.js';
import { namesOf } from '../../../sdk/values.js';
import { type BySide, prepareKeyPairs, SIDES } from '../join/keys.js';
import { type ComparedColumn, comparedColumn, refuseRepeats } from './compared-columns.js';
import { readDecisions } from './decisions.js';
import type { Input } from './inputs.js';
import { refuseWithoutKey, REVIEW_PORT, sharedParams } from './params.js';
import { EVIDENCE, lineageOfAdded, REVIEW, SCORE } from './schemas.js';

const columnPairs = z
  .union([z.record(z.string(), param.column()), z.array(param.column())])
  .refine((pairs) => Object.keys(pairs).length > 0, 'name at least one pair of columns');

function comparedColumns(
  on: z.output<typeof columnPairs>,
  schemas: BySide<Schema>,
  context: CheckContext,
): ComparedColumn[] {
  const isList = Array.isArray(on);
  return Object.entries(on).map(([entry, rightName]) => {
    const path = ['on', isList ? Number(entry) : entry];
    const left = context.column(isList ? rightName : entry, path, { schema: schemas.left, atKey: !isList });
    const right = context.column(rightName, path, { schema: schemas.right });
    return comparedColumn([schemas.left[left], schemas.right[right]], [left, right], path);
  });
}

function prefixedFields({ left, right }: BySide<Schema>, prefix: string): Schema {
  const fields = right.map((field) => ({ ...field, name: prefix + field.name }));
  const clashes = namesOf(fields).filter((name) => namesOf(left).includes(name));
  if (clashes.length === 0) return fields;
  throw new Mistake('repeated-column', `both inputs have ${clashes.map((name) => `"${name}"`).join(', ')}`, {
    hint: 'give this node a "prefix" for the columns from the right, such as "right_"',
  });
}

export const match = defineAction({
  name: 'Match',
  group: 'Tables',
  summary: 'Pairs the rows of two inputs that are the same thing, though no key says so.',
  description:
    'Name the columns to compare. Their types choose the comparison, and their weights and the cut-off are learnt from ' +
    'the data. The output has the columns of the left input, then all those of the right, then `_score`, from 0 to 1. ' +
    'Rows without a partner leave by `unmatchedLeft` and `unmatchedRight`, whatever the `type`. ' +
    'See [Matching](../matching.md).',
  inputs: ['left', 'right'],
  ports: {
    unmatchedLeft: 'the left rows that have no partner',
    unmatchedRight: 'the right rows that have no partner',
    review: REVIEW_PORT,
  },
  params: z.object({
    on: columnPairs.describe(
      'The columns to compare, as {left column: right column}, or as a list of names that both sides have.',
    ),
    type: z
      .enum(['inner', 'left', 'full'])
      .default('inner')
      .describe('`left` also keeps the left rows without a partner, and `full` then adds the right ones.'),
    prefix: z.string().default('').describe('Put before the names of the columns from the right.'),
    equal: columnPairs
      .optional()
      .describe('Columns that must be equal, as the keys of a `Join` are. Written like `on`.'),
    partners: z
      .enum(['one-to-one', 'many-to-one', 'one-to-many', 'many-to-many'])
      .default('one-to-one')
      .describe('With `many-to-one`, several left rows may have the same right row as their partner.'),
    explain: z.boolean().default(false).describe('Adds `_evidence`, which has what each column says of the pair.'),
    key: z
      .union([param.column(), z.strictObject({ left: param.column(), right: param.column() })])
      .optional()
      .describe(
        'The column that identifies a row within its input, or one for each side. With it, the node adds an entity number that lasts from run to run.',
      ),
    column: z.string().min(1).optional().describe('The name of the entity number, by default `entity`. Needs `key`.'),
    ...sharedParams,
  }),
  examples: [
    {
      title: 'Find each cinema in another list',
      params: { on: { name: 'title', town: 'city' }, type: 'left' },
      input: {
        left: [
          { name: 'Le Méliès', town: 'Saint-Étienne' },
          { name: 'Odyssée', town: 'Strasbourg' },
        ],
        right: [
          { title: 'UTOPIA', city: 'Bordeaux' },
          { title: 'LE MELIES', city: 'Saint Etienne' },
        ],
      },
      output: [
        { name: 'Le Méliès', town: 'Saint-Étienne', title: 'LE MELIES', city: 'Saint Etienne', _score: 1 },
        { name: 'Odyssée', town: 'Strasbourg', title: null, city: null, _score: null },
      ],
    },
    {
      title: 'Overrule the model, and give each cinema a lasting number',
      params: {
        on: { name: 'title' },
        key: { left: 'id', right: 'code' },
        decisions: 'decisions.csv',
        state: 'cinemas',
      },
      files: { 'decisions.csv': 'left,right,same\n7,A,yes\n' },
      input: { left: [{ id: 7, name: 'Rex' }], right: [{ code: 'A', title: 'Town Hall Cinema' }] },
      output: [{ id: 7, name: 'Rex', code: 'A', title: 'Town Hall Cinema', _score: 1, entity: 1 }],
    },
  ],
  async prepare(params, context) {
    const { key, column, partners, explain } = params;
    refuseWithoutKey(params);
    if (column !== undefined && key === undefined) {
      throw new Mistake('conflicting-parameters', '"column" has no effect without "key"', { param: ['column'] });
    }
    const schemas = { left: context.inputs.get('left') as Schema, right: context.inputs.get('right') as Schema };
    const columns = comparedColumns(params.on, schemas, context);
    refuseRepeats(columns, 'on');
    const equal = prepareKeyPairs(params.equal ?? [], schemas, context, 'equal');
    const inputs = SIDES.map((name): Input => {
      const schema = schemas[name];
      const [keyName, path] = typeof key === 'object' ? [key[name], ['key', name]] : [key, ['key']];
      return {
        name,
        schema,
        key: keyName === undefined ? undefined : context.column(keyName, path, { schema }),
        equal: (batch) => equal.map((pair) => pair[name].key.of(batch)),
      };
    });

    const rightFields = prefixedFields(schemas, params.prefix);
    const both = [...schemas.left, ...rightFields];
    const added = [SCORE, ...(explain ? [EVIDENCE] : []), ...(key ? [{ name: column ?? 'entity', type: INT }] : [])];
    const inputColumns = inputs.flatMap((input, at) =>
      [...columns.map(({ indexes }) => indexes[at]), ...equal.map((pair) => pair[SIDES[at]].index), input.key ?? []]
        .flat()
        .map((index) => ({ input: SIDES[at], name: input.schema[index].name })),
    );
    const copies = [
      ...schemas.left.map(({ name }): [string, Derivation] => [name, { copies: name, input: 'left' }]),
      ...schemas.right.map(({ name }): [string, Derivation] => [
        params.prefix + name,
        { copies: name, input: 'right' },
      ]),
    ];
    const lineage = { ...lineageOfAdded(added, both, { inputColumns }), ...Object.fromEntries(copies) };

    // Reading it now lets the check say where it is not clear whose numbers these are.
    if (key) await context.remember('state', async () => void (await context.state.read()));
    const task = {
      ...params,
      inputs,
      columns,
      schema: [...both, ...added],
      hasSeveral: { left: partners.endsWith('many'), right: partners.startsWith('many') },
      decisions: await readDecisions(params.decisions, context, false),
    };
    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema: task.schema,
      ports: { unmatchedLeft: schemas.left, unmatchedRight: schemas.right, review: REVIEW },
      lineage,
      reads: 'asked',
      run: async (run) => (await import('./match-rows.js')).matchRows(task, run),
    };
  },
});

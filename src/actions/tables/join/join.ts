import { z } from 'zod';
import { memoryParam, withScratchDatabase } from '../../../sdk/engine.js';
import { defineAction, type Derivation, Mistake, param, sameType, type Schema } from '../../../sdk/index.js';
import { namesOf } from '../../../sdk/values.js';
import { prepareKeyPairs } from './keys.js';
import { joinRows } from './rows.js';
import { smallRightOf } from './small-right.js';

const input = {
  left: [
    { name: 'Rex', town: '01' },
    { name: 'Lux', town: '99' },
  ],
  right: [{ code: '01', name: 'Aube' }],
};

export const join = defineAction({
  name: 'Join',
  group: 'Tables',
  summary: 'Pairs the rows of two inputs whose keys are equal, in the order of the left one.',
  description:
    'The output has the columns of the left input, then those of the right. A key column with the same name on both ' +
    'sides appears once. NULL matches nothing. Rows without a partner leave by `unmatchedLeft` and `unmatchedRight`, ' +
    'whatever the `type`.',
  inputs: ['left', 'right'],
  ports: {
    unmatchedLeft: 'the left rows that have no partner',
    unmatchedRight: 'the right rows that have no partner',
  },
  params: z.object({
    on: z
      .union([z.record(z.string(), param.column()), z.array(param.column())])
      .refine((on) => Object.keys(on).length > 0, 'name at least one pair of columns')
      .describe('The keys, as {left column: right column}, or as a list of names that both sides have.'),
    type: z
      .enum(['inner', 'left', 'full'])
      .default('inner')
      .describe('`left` also keeps the left rows without a partner, and `full` then adds the right ones.'),
    expect: z
      .enum(['one-to-one', 'many-to-one', 'one-to-many', 'many-to-many'])
      .optional()
      .describe('Fails the run if a key is repeated on a side that says `one`.'),
    prefix: z.string().default('').describe('Put before the names of the columns from the right.'),
    memory: memoryParam,
  }),
  examples: [
    {
      title: 'Add the town to each cinema',
      params: { on: { town: 'code' }, type: 'left', expect: 'many-to-one', prefix: 'town_' },
      input,
      output: [
        { name: 'Rex', town: '01', town_code: '01', town_name: 'Aube' },
        { name: 'Lux', town: '99', town_code: null, town_name: null },
      ],
    },
  ],
  prepare(params, context) {
    const [left, right] = [context.inputs.get('left') as Schema, context.inputs.get('right') as Schema];
    const pairs = prepareKeyPairs(params.on, { left, right }, context);
    // A full join fills such a column from either side, which takes one type.
    const shared = pairs.filter((pair) => {
      const [first, second] = [left[pair.left.index], right[pair.right.index]];
      return first.name === second.name && (params.type !== 'full' || sameType(first.type, second.type));
    });
    const added = [...right.keys()].filter((index) => !shared.some((pair) => pair.right.index === index));
    const addedFields = added.map((index) => ({ ...right[index], name: params.prefix + right[index].name }));
    const clashes = namesOf(addedFields).filter((name) => namesOf(left).includes(name));
    if (clashes.length > 0) {
      throw new Mistake('repeated-column', `both inputs have ${clashes.map((name) => `"${name}"`).join(', ')}`, {
        hint: 'give this node a "prefix" for the columns from the right, such as "right_"',
      });
    }

    const lineage: [string, Derivation][] = [
      ...left.map(({ name }, index): [string, Derivation] => {
        const isOfBoth = params.type === 'full' && shared.some((pair) => pair.left.index === index);
        return [name, { copies: name, input: isOfBoth ? ['left', 'right'] : 'left' }];
      }),
      ...added.map((index, at): [string, Derivation] => [
        addedFields[at].name,
        { copies: right[index].name, input: 'right' },
      ]),
    ];
    const schema = [...left, ...addedFields];
    const shape = { ...params, node: context.node, schemas: { left, right }, schema, pairs, shared, added };
    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      ports: { unmatchedLeft: left, unmatchedRight: right },
      lineage: Object.fromEntries(lineage),
      reads: 'asked',
      smallInput: smallRightOf(shape, params.memory),
      run: (run) => withScratchDatabase(run, params, (database) => joinRows(shape, database, run)),
    };
  },
});

import { z } from 'zod';
import { castOf, commonType } from '../../data/cast.js';
import { findField } from '../../data/names.js';
import {
  defineAction,
  type Field,
  formatType,
  Mistake,
  sameType,
  type Schema,
  withColumns,
} from '../../plugin/index.js';

/** For each input, where each of its columns goes. Adds the columns that are new to `schema`. */
function place(input: Schema, schema: Field[]): number[] {
  const known = [...schema];
  return input.map(({ name, type }) => {
    const found = findField(known, name);
    // `name` and `NAME` side by side are two columns.
    const isTaken = found >= 0 && known[found].name !== name && input.some((other) => other.name === known[found].name);
    if (found < 0 || isTaken) return schema.push({ name, type }) - 1;
    const common = commonType(schema[found].type, type);
    if (!common || (common.kind === 'STRING') !== (type.kind === 'STRING' || schema[found].type.kind === 'STRING')) {
      const types = `${formatType(schema[found].type)} in one input and ${formatType(type)} in another`;
      throw new Mistake('type-mismatch', `"${name}" is ${types}`, { hint: 'CAST one of them first' });
    }
    schema[found] = { name: known[found].name, type: common };
    return found;
  });
}

export const union = defineAction({
  name: 'Union',
  group: 'Rows and columns',
  summary: 'Passes on all the rows of its first input, then those of the next.',
  description:
    'Columns are matched by name. One that an input lacks is NULL in its rows. INT beside DOUBLE gives DOUBLE; types that would change a value, such as text beside a number, fail the check.',
  inputs: 'list',
  params: z.object({}),
  examples: [
    {
      title: 'Two lists with different columns',
      input: { north: [{ name: 'Rex', seats: 120 }], south: [{ city: 'Nice', name: 'Vox' }] },
      params: {},
      output: [
        { name: 'Rex', seats: 120, city: null },
        { name: 'Vox', seats: null, city: 'Nice' },
      ],
    },
  ],
  prepare(_, context) {
    const schema: Field[] = [];
    const inputs = [...context.inputs].map(([name, input]) => ({ name, input, places: place(input, schema) }));
    return {
      kind: 'ordered',
      schema,
      async run(run) {
        for (const { name, input, places } of inputs) {
          const sources = schema.map(({ type }, target) => {
            const index = places.indexOf(target);
            return {
              index,
              convert: index < 0 || sameType(input[index].type, type) ? undefined : castOf(input[index].type, type),
            };
          });
          for await (const batch of run.input(name)) {
            const nulls = new Array<null>(batch.length).fill(null);
            const columns = sources.map(({ index, convert }) =>
              convert ? batch.columns[index].map(convert) : (batch.columns[index] ?? nulls),
            );
            await run.emit({ out: withColumns(batch, schema, columns) });
          }
        }
      },
    };
  },
});

import { z } from 'zod';
import {
  type Batch,
  castOf,
  type Column,
  commonType,
  type DataType,
  defineAction,
  Failure,
  type Field,
  formatType,
  Mistake,
  originOf,
  sameType,
  type Schema,
  withColumns,
} from '../../sdk/index.js';
import { findField, fitsDouble } from '../../sdk/values.js';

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

function widened(batch: Batch, index: number, to: DataType): Column {
  const [{ name, type }, values] = [batch.schema[index], batch.columns[index]];
  const convert = sameType(type, to) ? undefined : castOf(type, to);
  if (!convert) return values;
  const row =
    to.kind === 'DOUBLE'
      ? values.findIndex((value) => value !== null && typeof value !== 'number' && !fitsDouble(String(value)))
      : -1;
  if (row < 0) return values.map(convert);
  const message = `"${name}" is DOUBLE in another input, which would change ${String(values[row])} from ${originOf(batch, row)}`;
  throw new Failure('lost-digits', message, { hint: 'CAST both to one type first, such as DECIMAL or STRING' });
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
    const inputs = [...context.inputs].map(([name, input]) => ({ name, places: place(input, schema) }));
    return {
      kind: 'ordered',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      async run(run) {
        for (const { name, places } of inputs) {
          const sources = schema.map((_, target) => places.indexOf(target));
          for await (const batch of run.input(name)) {
            const nulls = new Array<null>(batch.length).fill(null);
            const columns = sources.map((index, target) =>
              index < 0 ? nulls : widened(batch, index, schema[target].type),
            );
            await run.emit({ out: withColumns(batch, schema, columns) });
          }
        }
      },
    };
  },
});

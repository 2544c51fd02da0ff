import { z } from 'zod';
import { refuseIdleState, stateParam } from '../../sdk/actions.js';
import {
  type BadRows,
  type Batch,
  defineAction,
  INT,
  type InTurn,
  param,
  type Schema,
  sift,
  storedColumns,
  textOf,
  withColumns,
} from '../../sdk/index.js';
import { describeKeyNumbers, openKeyNumbers } from './key-numbers.js';

const counting = (start: number): InTurn<number> => ({
  ask: (batch) => batch.length,
  open() {
    let next = start;
    return { answer: (rows) => (next += rows) - rows };
  },
});

/** Keys are compared as text, so a column keeps its numbers when it is later declared as INT. */
function byKey(start: number, input: Schema, indexes: readonly number[]): InTurn<string> {
  const texts = indexes.map((index) => textOf(input[index].type));
  function keyOf({ columns }: Batch, row: number): string | null {
    const parts = indexes.map((index, part) =>
      columns[index][row] === null ? null : texts[part](columns[index][row]),
    );
    if (parts.every((part) => part === null)) return null;
    return parts.length === 1 ? parts[0] : JSON.stringify(parts);
  }
  return {
    // As JSON, since a key that was cut from a chunk of the file would keep that whole chunk in memory.
    ask: (batch) => JSON.stringify(Array.from({ length: batch.length }, (_, row) => keyOf(batch, row))),
    async open({ state }) {
      const numbers = await openKeyNumbers(state, start);
      return {
        answer: (keys) =>
          (JSON.parse(keys) as (string | null)[]).map((key) => (key === null ? null : numbers.numberOf(key))),
        end: numbers.save,
      };
    },
  };
}

export const insertKey = defineAction({
  name: 'InsertKey',
  group: 'Rows and columns',
  summary: 'Adds a column that numbers the rows.',
  description:
    'With `by`, each key keeps its number from run to run, so that one new row does not renumber the rest. A new key gets the next free number, a number is never given out again, rows with one key share its number, and a row whose key is NULL is a bad row. The numbers are kept in the home folder and change only at the finish line. A run holds them all in memory, up to ten million.',
  inputs: 'one',
  rejects: true,
  params: z.object({
    column: z.string().min(1).describe('The name of the new column, an INT.'),
    start: z
      .int()
      .min(-(2 ** 52))
      .max(2 ** 52)
      .default(1)
      .describe('The first number.'),
    by: z
      .union([param.column(), z.array(param.column()).min(1)])
      .optional()
      .describe('The column or columns that identify a row from run to run.'),
    state: stateParam,
  }),
  examples: [
    {
      title: 'Number the rows',
      input: [{ name: 'Rex' }, { name: 'Vox' }],
      params: { column: 'id' },
      output: [
        { name: 'Rex', id: 1 },
        { name: 'Vox', id: 2 },
      ],
    },
    {
      title: 'Give each city a lasting number',
      input: [{ city: 'Lyon' }, { city: 'Nice' }, { city: 'Lyon' }],
      params: { column: 'city_id', by: 'city', start: 100 },
      output: [
        { city: 'Lyon', city_id: 100 },
        { city: 'Nice', city_id: 101 },
        { city: 'Lyon', city_id: 100 },
      ],
    },
  ],
  describeState: describeKeyNumbers,
  async prepare({ column, start, by, state }, context) {
    const { input } = context;
    const schema = [...input, { name: column, type: INT }];
    const indexes = [by ?? []]
      .flat()
      .map((name, position) => context.column(name, Array.isArray(by) ? ['by', position] : ['by']));
    const names = indexes.map((index) => input[index].name);
    // Reading it now lets the check say where it is not clear whose numbers these are.
    if (by) await context.remember('state', async () => void (await context.state.read()));
    else refuseIdleState({ state }, 'by');
    return {
      kind: 'pure',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: { [column]: { columns: names, source: by ? 'a lasting number for each key' : 'the number of the row' } },
      inTurn: by ? byKey(start, input, indexes) : counting(start),
      start: () => (batch, answer: number | (number | null)[]) => {
        const numbers = Array.isArray(answer) ? answer : Array.from({ length: batch.length }, (_, row) => answer + row);
        const bad: BadRows = new Map();
        numbers.forEach((number, row) => number === null && bad.set(row, `the key ${names.join(', ')} is NULL`));
        return sift(batch, withColumns(batch, schema, [...storedColumns(batch), numbers]), bad);
      },
    };
  },
});

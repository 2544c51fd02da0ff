import { z } from 'zod';
import { memoryParam } from '../../sdk/engine.js';
import {
  type BadRows,
  type Batch,
  BOOLEAN,
  type CheckContext,
  computeColumn,
  defineAction,
  type Expression,
  Mistake,
  type Outcome,
  param,
  sift,
  storedColumns,
  STRING,
  valueAt,
  valuesOf,
  withColumns,
} from '../../sdk/index.js';
import { keptRows } from './grouping/kept-rows.js';
import { type Room, roomOf, shareOf } from './grouping/row-queue.js';
import { describeKey } from './keys.js';

interface Rule {
  readonly name: string;
  readonly condition: Expression;
}

const UNIQUE = 'unique';
/** The counts that every node has, or that mean something to the runner. */
const TAKEN_COUNTS = ['in', 'out', 'rejected', 'misses', 'withheld', 'requests'];
const MOST_VALUES_SHOWN = 4;

const valuesIn = (batch: Batch, row: number, indexes: readonly number[]): string =>
  describeKey(
    indexes.map((index) => batch.schema[index]),
    indexes.map((index) => valueAt(storedColumns(batch)[index], row)),
  );

const addFault = (bad: BadRows, row: number, fault: string): void =>
  void bad.set(row, bad.has(row) ? `${bad.get(row)}; ${fault}` : fault);

/** Tries every rule on every row. */
function judge(rules: readonly Rule[], allowNull: boolean, batch: Batch): { bad: BadRows; counts: Outcome['counts'] } {
  const bad: BadRows = new Map();
  const counts = rules.map(({ name, condition }) => {
    const errors: BadRows = new Map();
    const results = computeColumn(batch.length, condition.over(batch), errors);
    const shown = condition.columns.slice(0, MOST_VALUES_SHOWN);
    let count = 0;
    for (let row = 0; row < batch.length; row++) {
      if (results[row] === true || (results[row] === null && allowNull && !errors.has(row))) continue;
      const values = shown.length > 0 ? ` (${valuesIn(batch, row, shown)})` : '';
      addFault(bad, row, errors.get(row) ?? `"${name}" is ${results[row] === null ? 'NULL' : 'false'}${values}`);
      count++;
    }
    return [name, count] as const;
  });
  return { bad, counts: Object.fromEntries(counts) };
}

/** Adds a column that says whether an earlier row has the same key. A key with a NULL repeats no other. */
async function* withRepeats(rows: AsyncIterable<Batch>, by: readonly number[], room: Room): AsyncGenerator<Batch> {
  for await (const { batch, kept } of keptRows(rows, { by, keep: 'first' }, room)) {
    const stored = storedColumns(batch);
    const repeats = new Array<boolean>(batch.length).fill(true);
    for (const row of kept) repeats[row] = false;
    const flags = repeats.map((isLater, row) => isLater && by.every((at) => valueAt(stored[at], row) !== null));
    yield withColumns(batch, [...batch.schema, { name: UNIQUE, type: BOOLEAN }], [...stored, flags]);
  }
}

function prepareRules(context: CheckContext, hasKeys: boolean): Rule[] {
  return context.keys(['rules']).map((name) => {
    if (TAKEN_COUNTS.includes(name) || name in Object.prototype || (hasKeys && name === UNIQUE)) {
      const details = { param: ['rules', name], atKey: true, hint: 'give the rule another name' };
      context.report(new Mistake('bad-parameter', `each rule is a count, and the name "${name}" is taken`, details));
    }
    return { name, condition: context.expression(['rules', name], { as: BOOLEAN }) };
  });
}

function prepareKeys(unique: readonly (string | readonly string[])[], context: CheckContext): number[][] {
  if (unique.every((entry) => typeof entry === 'string')) {
    return unique.length === 0 ? [] : [unique.map((name, at) => context.column(name, [UNIQUE, at]))];
  }
  return unique.map((key, at) => [key].flat().map((name, inner) => context.column(name, [UNIQUE, at, inner])));
}

const keyParam = z.array(param.column()).min(1);

export const validate = defineAction({
  name: 'Validate',
  group: 'Tables',
  summary:
    'Passes on the rows that meet every rule. The others are bad rows, whose `_error` names all that they break.',
  description:
    'Each rule is a count of the rows that break it, and so is `unique`. A rule holds only where it is true, so ' +
    '`seats > 0` is broken where `seats` is NULL, unless `allowNull` is set. Of the rows that share a key, the first ' +
    'is unique. A key with a NULL repeats no other.',
  inputs: 'one',
  rejects: true,
  params: z.object({
    rules: z
      .record(z.string().min(1), param.expression())
      .default({})
      .describe('The condition of each rule, by its name.'),
    unique: z
      .union([keyParam, z.array(keyParam).min(1)])
      .optional()
      .describe('The columns of a key that no two rows may share, or a list of such keys.'),
    allowNull: z.boolean().default(false).describe("Lets a rule hold where it gives NULL, as SQL's `CHECK` does."),
    memory: memoryParam,
  }),
  examples: [
    {
      title: 'What is wrong with each row',
      params: { rules: { named: 'name IS NOT NULL', seated: 'seats > 0' }, unique: ['id'] },
      input: [
        { id: 1, name: 'Rex', seats: 300 },
        { id: 1, name: null, seats: -5 },
      ],
      nodes: [{ id: 'faults', action: 'Select', from: 'example.rejects', params: { columns: ['_error'] } }],
      outputOf: 'faults',
      output: [
        {
          _error:
            '"named" is false (name NULL); "seated" is false (seats "-5"); "unique" is false (an earlier row has id "1")',
        },
      ],
    },
  ],
  prepare(params, context) {
    const schema = context.input;
    const keys = prepareKeys(params.unique ?? [], context);
    const rules = prepareRules(context, keys.length > 0);
    const counts = [...rules.map(({ name }) => name), ...(keys.length > 0 ? [UNIQUE] : [])];
    if (counts.length === 0) {
      throw new Mistake('no-rules', 'there is nothing to validate', { hint: 'give "rules", "unique" or both' });
    }
    const shape = { tracksOrigins: true, trace: 'rows', schema, reads: 'asked', counts } as const;
    if (keys.length === 0) {
      return {
        kind: 'pure',
        ...shape,
        start: () => (batch) => {
          const judged = judge(rules, params.allowNull, batch);
          return { ...sift(batch, batch, judged.bad), counts: judged.counts };
        },
      };
    }

    const withFaults = [...schema, { name: 'faults', type: STRING }];
    function outcomeOf(batch: Batch): Outcome {
      const stored = storedColumns(batch);
      const [faults, ...repeats] = stored.slice(schema.length).map(valuesOf);
      const bad: BadRows = new Map();
      let repeated = 0;
      for (let row = 0; row < batch.length; row++) {
        if (faults[row] !== null) bad.set(row, faults[row] as string);
        if (!repeats.some((flags) => flags[row])) continue;
        const shared = keys.filter((_, at) => repeats[at][row]).map((by) => valuesIn(batch, row, by));
        addFault(bad, row, `"${UNIQUE}" is false (an earlier row has ${shared.join(', and one has ')})`);
        repeated++;
      }
      const rows = withColumns(batch, schema, stored.slice(0, schema.length));
      return { ...sift(rows, rows, bad), counts: { [UNIQUE]: repeated } };
    }
    return {
      kind: 'ordered',
      ...shape,
      feed: {
        schema: withFaults,
        start: () => (batch) => {
          const judged = judge(rules, params.allowNull, batch);
          const faults = Array.from({ length: batch.length }, (_, row) => judged.bad.get(row) ?? null);
          return { out: withColumns(batch, withFaults, [...storedColumns(batch), faults]), counts: judged.counts };
        },
      },
      async run(run) {
        const room = shareOf(roomOf(run, params.memory), 1 / keys.length);
        const judged = keys.reduce((rows, by) => withRepeats(rows, by, room), run.input());
        for await (const batch of judged) await run.emit(outcomeOf(batch));
      },
    };
  },
});

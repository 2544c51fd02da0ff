import { z } from 'zod';
import { memoryParam } from '../../../sdk/engine.js';
import {
  type BadRows,
  type Batch,
  computeColumn,
  defineAction,
  type Expression,
  Failure,
  type Field,
  Mistake,
  originOf,
  param,
  type RunContext,
  type Schema,
  type StoredColumn,
  storedColumns,
  STRING,
  textOf,
  type Value,
  valueAt,
  withColumns,
} from '../../../sdk/index.js';
import { formatCount, KeyTable, limits, namesOf, quote, unionOfAll, withLabels } from '../../../sdk/values.js';
import { groupRowsOf, prepareAggregateColumns } from '../aggregate/columns.js';
import { feedOf } from '../aggregate/feed.js';
import { foldGroups } from '../aggregate/fold-groups.js';
import { type Grouping, groupingOf } from '../aggregate/grouping.js';
import { groupOfNoRows } from '../aggregate/open-groups.js';
import { keysOf, rowsOfNewKeys } from '../grouping/batch-keys.js';
import { roomOf, shareOf } from '../grouping/row-queue.js';
import { ColumnNames, gatherCells, spreadCells } from './cells.js';

/** The text of each value of `names`. A row that has no column to go to is bad. */
function textsOf(
  { name, type }: Field,
  column: StoredColumn,
  listed: ReadonlySet<string> | undefined,
  bad: BadRows,
): string[] {
  const toText = textOf(type);
  const texts = new Array<string>(column.length);
  for (let row = 0; row < column.length; row++) {
    const value = valueAt(column, row);
    const text = (texts[row] = value === null ? '' : toText(value));
    if (text === '') {
      bad.set(
        row,
        `"${name}" is ${value === null ? 'NULL' : 'empty'}, which names no column; coalesce gives it a name`,
      );
    } else if (listed && !listed.has(text)) bad.set(row, `"${name}" is ${quote(text)}, which is not in "values"`);
  }
  return texts;
}

/** What a cell holds where no row gives it a value, such as 0 for a count. */
function valueOfNoRows(grouping: Grouping, expression: Expression): Value {
  const { batch, bad } = groupOfNoRows(grouping);
  const columns = [...grouping.by.map(() => [null]), ...storedColumns(batch)];
  return computeColumn(1, expression.over(withColumns(batch, [...grouping.by, ...batch.schema], columns)), bad)[0];
}

/** Fails as soon as a name, which follows the columns of `by`, cannot be a column. */
async function* withFitNames(run: RunContext, by: Schema, prefix: string): AsyncGenerator<Batch> {
  const [table, taken] = [new KeyTable(), namesOf(by)];
  for await (const batch of run.input()) {
    const known = table.size;
    for (const row of rowsOfNewKeys(table.add(keysOf(batch, [by.length])), known)) {
      const name = prefix + String(valueAt(storedColumns(batch)[by.length], row));
      if (!taken.includes(name)) continue;
      const message = `the row at ${originOf(batch, row)} would make a second column ${quote(name)}`;
      throw new Failure('repeated-column', message, { hint: 'give this node a "prefix"' });
    }
    if (by.length + table.size > limits.columns) {
      const message = `node "${run.node}" would give more than the limit of ${formatCount(limits.columns)} columns`;
      throw new Failure('too-many-columns', message, { hint: '"names" should be a column with few different values' });
    }
    yield batch;
  }
}

function warnOfCase(run: RunContext, schema: Schema): void {
  const seen = new Map<string, string>();
  for (const { name } of schema) {
    const other = seen.get(name.toLowerCase());
    if (other !== undefined) {
      const pair = run.hasTakenMarkedRows() ? 'two columns' : `the columns ${quote(other)} and ${quote(name)}`;
      return run.warn('case-clash', `${pair} differ only in case; if they are one, pivot on lower(…)`);
    }
    seen.set(name.toLowerCase(), name);
  }
}

const sales = [
  { shop: 'Rex', month: 'jan', amount: 100 },
  { shop: 'Rex', month: 'feb', amount: 80 },
  { shop: 'Lux', month: 'jan', amount: 45 },
  { shop: 'Rex', month: 'jan', amount: 20 },
];

export const pivot = defineAction({
  name: 'Pivot',
  group: 'Tables',
  summary: 'Gives one row for each group, with a column for each value of another column.',
  description:
    'Groups and columns come in the order in which they first appear. Without `values` the columns are known only ' +
    'in the run, so the nodes that follow are checked then. A cell without rows has what `value` gives for none: 0 ' +
    'for a count, and NULL for a sum.',
  inputs: 'one',
  rejects: true,
  params: z.object({
    by: z.array(param.column()).default([]).describe('The columns that make a row. With none, there is one row.'),
    names: param.column().describe('The column whose values name the new columns.'),
    value: param.expression().describe('What a cell holds: an expression around aggregates, as in `Aggregate`.'),
    values: z
      .array(z.union([z.string().min(1), z.int(), z.boolean()]))
      .min(1)
      .max(limits.columns)
      .optional()
      .describe('The values of `names`, in the order of their columns. A row with any other is a bad row.'),
    prefix: z.string().default('').describe('Stands before the name of each new column.'),
    memory: memoryParam,
  }),
  examples: [
    {
      title: 'A column for each month',
      params: { by: ['shop'], names: 'month', value: 'sum(amount)' },
      input: sales,
      output: [
        { shop: 'Rex', jan: 120, feb: 80 },
        { shop: 'Lux', jan: 45, feb: null },
      ],
    },
    {
      title: 'The same columns in every run',
      params: { names: 'month', value: 'count(*)', values: ['jan', 'feb', 'mar'], prefix: 'sales_' },
      input: sales,
      output: [{ sales_jan: 3, sales_feb: 1, sales_mar: 0 }],
    },
  ],
  prepare(params, context) {
    const { input, node } = context;
    const keyIndexes = params.by.map((name, index) => context.column(name, ['by', index]));
    const by = keyIndexes.map((index) => input[index]);
    const namesIndex = context.column(params.names, ['names']);
    if (keyIndexes.includes(namesIndex)) {
      const details = { param: ['names'], hint: 'take it out of "by"' };
      throw new Mistake('bad-parameter', `"${params.names}" cannot make both the rows and the columns`, details);
    }
    const { name: namesColumn } = input[namesIndex];
    const cellKey = [...by, { name: namesColumn, type: STRING }];
    const { columns, calls, args } = prepareAggregateColumns(cellKey, context, new Map([['value', ['value']]]));
    const [{ expression, sources }] = columns;
    if (calls.length === 0 && expression.type.kind !== 'NULL') {
      const details = { param: ['value'], hint: 'write one, such as sum(amount), count(*) or first(amount)' };
      throw new Mistake('not-aggregated', 'several rows may meet in a cell, so this needs an aggregate', details);
    }
    const fields = args.map(({ text, type }) => ({ name: text, type }));
    const grouping = groupingOf(node, cellKey, fields, calls);
    const listed = params.values?.map(String);
    const allowed = listed && new Set(listed);
    const schemaOf = (names: readonly string[]): Schema => [
      ...by,
      ...names.map((name) => ({ name: params.prefix + name, type: expression.type })),
    ];
    const schema = schemaOf(listed ?? []);
    const keysRead = expression.columns.map((index) => cellKey[index].name);
    const derivation = {
      formula: expression.text,
      expressions: sources,
      columns: [namesColumn, ...keysRead],
    };

    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: Object.fromEntries(schema.slice(by.length).map(({ name }) => [name, derivation])),
      ...(listed ? {} : { addsColumns: derivation }),
      feed: feedOf(grouping, args, (stored, bad) => [
        ...keyIndexes.map((index) => stored[index]),
        textsOf(input[namesIndex], stored[namesIndex], allowed, bad),
      ]),
      async run(run) {
        const room = shareOf(roomOf(run, params.memory), 1 / 2);
        const names = new ColumnNames(listed ?? []);
        const rows = withFitNames(run, by, params.prefix);
        const cells = foldGroups(grouping, rows, room, (groups) => groupRowsOf(grouping, columns, groups));
        const empty = valueOfNoRows(grouping, expression);
        let whole: Schema | undefined;
        for await (const gathered of gatherCells(node, by, cells, names, room)) {
          if (!whole) warnOfCase(run, (whole = schemaOf(names.all)));
          // Every row shows the names of all the columns.
          const marked = withLabels(gathered, unionOfAll(names.labels));
          for (const out of spreadCells(node, marked, whole, empty)) await run.emit({ out });
        }
      },
    };
  },
});

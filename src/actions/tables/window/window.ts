import { z } from 'zod';
import { memoryParam } from '../../../sdk/engine.js';
import {
  type BadRows,
  type Batch,
  concatRows,
  defineAction,
  type Field,
  keyOf,
  labelledColumn,
  Mistake,
  type Outcome,
  pairedOrigins,
  param,
  type RunContext,
  type Schema,
  sift,
  sliceRows,
  type StoredColumn,
  storedColumns,
  STRING,
  UNREAD,
  valuesOf,
  withColumns,
} from '../../../sdk/index.js';
import { isPrimitive, NumberColumn } from '../../../sdk/values.js';
import { argumentColumns } from '../aggregate/feed.js';
import { PLACE } from '../aggregate/grouping.js';
import { roomOf, RowQueue, shareOf } from '../grouping/row-queue.js';
import { blockFeed, sortBlocks } from '../sort/blocks.js';
import type { SortKey } from '../sort/key-bytes.js';
import { prepareSortKeys } from '../sort/keys.js';
import { WindowColumns } from './columns.js';
import { GroupWalk } from './walk-groups.js';
import { MOST_ROWS_REFOLDED } from './walkers.js';

interface Sorting {
  readonly schema: Schema;
  readonly keys: readonly SortKey[];
  /** In megabytes. */
  readonly memory: number;
}

/** Hands the rows to `take` in the order of the keys. */
async function sortRows(
  run: RunContext,
  rows: AsyncIterable<Batch>,
  { schema, keys, memory }: Sorting,
  take: (batch: Batch) => Promise<void>,
): Promise<void> {
  if (keys.length === 0) {
    for await (const batch of rows) await take(batch);
    return;
  }
  const demand = { columns: schema.map(() => true), ports: [] };
  const sortKeys = { keys, expressions: [] };
  const pack = blockFeed(sortKeys).start(demand);
  async function* input(): AsyncGenerator<Batch> {
    for await (const batch of rows) yield pack(batch).out as Batch;
  }
  await sortBlocks({ ...run, demand, input, emit: ({ out }) => take(out as Batch) }, schema, sortKeys, memory);
}

const ascending = ({ type }: Field, index: number): SortKey => ({
  index,
  type,
  isDescending: false,
  hasNullsFirst: true,
});

/** Groups need only be told apart, so any order of their keys does, and a type without one is sorted as text. */
const groupField = ({ name, type }: Field): Field => ({
  name,
  type: isPrimitive(type) && type.kind !== 'STRING' ? type : STRING,
});

const groupColumn = ({ type }: Field, column: StoredColumn): StoredColumn =>
  isPrimitive(type) ? column : (valuesOf(column).map(keyOf(type)) as string[]);

/** Gives the function that takes the next rows out of a queue. */
function rowReader(queue: RowQueue): (length: number) => Promise<Batch> {
  const batches = queue.read();
  let [batch, start]: [Batch | undefined, number] = [undefined, 0];
  return async (length) => {
    const slices: Batch[] = [];
    for (let left = length; left > 0;) {
      if (!batch || start === batch.length) [batch, start] = [(await batches.next()).value as Batch, 0];
      const slice = sliceRows(batch, start, start + left);
      slices.push(slice);
      [start, left] = [start + slice.length, left - slice.length];
    }
    return slices.length === 1 ? slices[0] : concatRows(slices);
  };
}

const takings = [
  { shop: 'Rex', day: 2, amount: 30 },
  { shop: 'Lux', day: 1, amount: 5 },
  { shop: 'Rex', day: 1, amount: 10 },
];
const beside = (...added: Record<string, unknown>[]): Record<string, unknown>[] =>
  takings.map((row, at) => ({ ...row, ...added[at] }));

export const window = defineAction({
  name: 'Window',
  group: 'Tables',
  summary: 'Adds columns that are computed from the other rows of a group. It keeps the rows and their order.',
  description:
    "Each of `columns` is an expression around `Aggregate`'s aggregates and `row_number()`, `rank()`, " +
    '`dense_rank()`, `percent_rank()`, `cume_dist()`, `ntile(n)`, `lag(x, [n], [default])` and `lead(…)`. Outside ' +
    'those it sees the row, and the columns before it. With an `order` an aggregate runs up to the row, and rows ' +
    'that tie come in the order of the input.',
  inputs: 'one',
  rejects: true,
  params: z.object({
    by: z.array(param.column()).default([]).describe('The columns that make a group. With none, all rows are one.'),
    order: z.array(param.sortKey()).default([]).describe("The order within a group, written as `Sort`'s `by` is."),
    columns: z
      .record(z.string().min(1), param.expression())
      .describe('The new columns, such as `sum(x)`, `rank()` or `x - lag(x)`. One replaces a column of its name.'),
    frame: z
      .enum(['running', 'ties', 'group'])
      .optional()
      .describe(
        'The rows that an aggregate sees: those up to the row, which is the default with an `order`; those and all ' +
          'that tie with it, as in SQL; or the whole group.',
      ),
    preceding: z
      .int()
      .min(0)
      .max(MOST_ROWS_REFOLDED)
      .optional()
      .describe('Makes an aggregate see only the row and this many before it, as for a moving average.'),
    memory: memoryParam,
  }),
  examples: [
    {
      title: 'A running total, and the change from the day before',
      params: { by: ['shop'], order: ['day'], columns: { sofar: 'sum(amount)', change: 'amount - lag(amount)' } },
      input: takings,
      output: beside({ sofar: 40, change: 20 }, { sofar: 5, change: null }, { sofar: 10, change: null }),
    },
    {
      title: "Each row's rank, and its share of the group",
      params: {
        by: ['shop'],
        order: ['amount DESC'],
        frame: 'group',
        columns: { place: 'rank()', share: 'amount / sum(amount)' },
      },
      input: takings,
      output: beside({ place: 1, share: 0.75 }, { place: 1, share: 1 }, { place: 2, share: 0.25 }),
    },
    {
      title: 'The mean of each row and the one before it',
      params: { preceding: 1, columns: { mean: 'avg(amount)' } },
      input: takings,
      output: beside({ mean: 30 }, { mean: 17.5 }, { mean: 7.5 }),
    },
  ],
  prepare(params, context) {
    const { input } = context;
    const { preceding } = params;
    const hasOrder = params.order.length > 0;
    const frame = params.frame ?? (hasOrder || preceding !== undefined ? 'running' : 'group');
    if (preceding !== undefined && frame !== 'running') {
      const details = { param: ['preceding'], hint: 'leave one of them out' };
      throw new Mistake('bad-parameter', `"preceding" counts rows, and does not go with the frame "${frame}"`, details);
    }
    const byIndexes = params.by.map((name, index) => context.column(name, ['by', index]));
    const sorted = prepareSortKeys(params.order, context, 'order');
    const { walks, columns } = new WindowColumns({ hasOrder, frame, preceding }, context);
    const args = walks.flatMap((walk) => walk.args);

    // Only these narrow rows are sorted, and their results are sorted back. The rows themselves wait in a queue.
    const by = byIndexes.map((index) => groupField(input[index]));
    const order = sorted.keys.map(({ type }) => ({ name: 'order', type }));
    const narrow = [PLACE, ...by, ...order, ...args.map(({ text, type }) => ({ name: text, type }))];
    const keys = [...by.map(ascending), ...sorted.keys].map((key, at) => ({ ...key, index: 1 + at }));
    const fed = [...input, ...narrow.slice(1)];

    const made = new Map(columns.map((column) => [column.name, column]));
    const added = columns.filter(({ name }) => !input.some((field) => field.name === name));
    const outputs = [...input, ...added].map(({ name }, index) => ({ name, index: made.get(name)?.index ?? index }));
    const schema = outputs.map(({ name, index }) => ({
      name,
      type: made.get(name)?.expression.type ?? input[index].type,
    }));
    const keyNames = [...byIndexes, ...sorted.keys.map(({ index }) => index)].flatMap((at) => input[at]?.name ?? []);

    function outcomeOf(rows: Batch, results: Batch): Outcome {
      const [, labels, ...walked] = storedColumns(results);
      const all = [...storedColumns(rows), ...[...walks, ...columns].map((): StoredColumn => UNREAD)];
      walks.forEach(({ index }, at) => (all[index] = walked[at]));
      const bad: BadRows = new Map();
      for (const { name, expression, index } of columns) {
        const seen = withColumns(rows, [], [...all]);
        all[index] = labelledColumn(`"${name}"`, rows.length, expression.over(seen), bad);
      }
      // A result may show what any row of its group holds.
      const ofGroups = valuesOf(labels).map((text) => (text as string | null) ?? '');
      const origins = ofGroups.some(Boolean) ? pairedOrigins(rows.origins, { labels: ofGroups }) : rows.origins;
      const marked = { ...rows, origins };
      const given = outputs.map(({ index }) => all[index]);
      return sift(marked, withColumns(marked, schema, given), bad);
    }

    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: Object.fromEntries(
        columns.map(({ name, sources, expression }) => {
          const expressions = [...new Set([...sources, ...sorted.expressions])];
          return [name, { formula: expression.text, expressions, columns: keyNames, untraced: true }];
        }),
      ),
      feed: {
        schema: fed,
        start: () => (batch) => {
          const bad: BadRows = new Map();
          const stored = storedColumns(batch);
          const sortable = [...stored, ...argumentColumns(sorted.expressions, batch, bad)];
          const all = [
            ...stored,
            ...byIndexes.map((index) => groupColumn(input[index], stored[index])),
            ...sorted.keys.map(({ index }) => sortable[index]),
            ...argumentColumns(args, batch, bad),
          ];
          return sift(batch, withColumns(batch, fed, all), bad);
        },
      },
      async run(run) {
        const room = shareOf(roomOf(run, params.memory), 1 / 8);
        const memory = params.memory / 2;
        const waiting = new RowQueue(room);
        async function* narrowRows(): AsyncGenerator<Batch> {
          for await (const batch of run.input()) {
            const stored = storedColumns(batch);
            const places = new Float64Array(batch.length).map((_, row) => waiting.length + row);
            await waiting.add(withColumns(batch, input, stored.slice(0, input.length)));
            const place = new NumberColumn(places, new Uint8Array(batch.length));
            const { file, lines, labels } = batch.origins;
            yield withColumns({ ...batch, origins: { file, lines, labels } }, narrow, [
              place,
              ...stored.slice(input.length),
            ]);
          }
        }
        const walk = new GroupWalk(run.node, { by, order }, walks, room);
        await sortRows(run, narrowRows(), { schema: narrow, keys, memory }, (batch) => walk.add(batch));

        const nextRows = rowReader(waiting);
        const back = { schema: walk.schema, keys: keys.length > 0 ? [ascending(PLACE, 0)] : [], memory };
        await sortRows(run, walk.results(), back, async (results) =>
          run.emit(outcomeOf(await nextRows(results.length), results)),
        );
      },
    };
  },
});

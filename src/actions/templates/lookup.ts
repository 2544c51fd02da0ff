import { z } from 'zod';
import {
  type BadRows,
  BadValue,
  type Batch,
  type CheckContext,
  concatOrigins,
  type DataType,
  defineAction,
  fromJson,
  keyOf,
  labelsAt,
  Mistake,
  type Origins,
  pairedOrigins,
  param,
  parseJson,
  sift,
  structOf,
  textOf,
  type Value,
} from '../../sdk/index.js';
import { type Labels, quote } from '../../sdk/values.js';

const show = (type: DataType, value: Value): string => (value === null ? 'NULL' : quote(textOf(type)(value)));

function fallbackOf(type: DataType, context: CheckContext): Value {
  try {
    return fromJson(type, true)(parseJson(context.rawJson(['default']).text));
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    const hint = 'the default must be of the type that "return" gives';
    throw new Mistake('bad-parameter', error.message, { param: ['default'], hint });
  }
}

interface LookupValue {
  readonly type: DataType;
  readonly columns: readonly number[];
  read(batch: Batch, row: number): Value;
}

function lookupValueOf(names: string | string[], context: CheckContext): LookupValue {
  if (typeof names === 'string') {
    const column = context.column(names, ['return']);
    return { type: context.input[column].type, columns: [column], read: (batch, row) => batch.columns[column][row] };
  }
  const columns = [...new Set(names.map((name, at) => context.column(name, ['return', at])))];
  return {
    type: structOf(columns.map((column) => context.input[column])),
    columns,
    read: (batch, row) => columns.map((column) => batch.columns[column][row]),
  };
}

export const lookup = defineAction({
  name: 'Lookup',
  group: 'Templates and queries',
  summary: "Keeps its rows as a table that expressions, templates and queries read with LOOKUP('id', key).",
  description: `A node that uses the table lists this one under \`after\`, and counts the keys that it did not find as
\`misses\`. NULL matches nothing. Text keys match exactly, so \`01000\` is not \`1000\`. The table is held in memory; for
one that does not fit, use \`Join\`. The rows are passed on.`,
  inputs: 'one',
  rejects: true,
  counts: { keys: 'The keys in the table.', withoutKey: 'The rows whose key is NULL, which the table leaves out.' },
  params: z.object({
    key: param.column().describe('The column to search.'),
    return: z
      .union([param.column(), z.array(param.column()).min(1)])
      .describe('The column to give back, or a list of columns to give back as a STRUCT.'),
    default: z.unknown().optional().describe('The value for a key that is not in the table. By default, NULL.'),
    duplicates: z
      .enum(['first', 'last'])
      .optional()
      .describe('Which value to keep where one key has several. Without it, the second value is a bad row.'),
  }),
  examples: [
    {
      title: 'A town for each postal code',
      input: [
        { code: '01000', town: 'Northwick' },
        { code: '1000', town: 'Southport' },
      ],
      params: { key: 'code', return: 'town', default: 'unknown' },
      nodes: [
        { id: 'orders', action: 'InlineTable', params: { rows: [{ code: '01000' }, { code: '99999' }] } },
        {
          id: 'placed',
          action: 'Calculator',
          from: 'orders',
          after: ['example'],
          params: { columns: { town: "LOOKUP('example', code)" } },
        },
      ],
      outputOf: 'placed',
      output: [
        { code: '01000', town: 'Northwick' },
        { code: '99999', town: 'unknown' },
      ],
    },
  ],
  prepare(params, context) {
    const keyColumn = context.column(params.key, ['key']);
    const { name: keyName, type: keyType } = context.input[keyColumn];
    const { type: valueType, columns, read } = lookupValueOf(params.return, context);
    const fallback = params.default === undefined ? null : fallbackOf(valueType, context);
    const [identifyKey, identifyValue] = [keyOf(keyType), keyOf(valueType)];

    const conflict = (key: Value, kept: Value, value: Value): string =>
      `column "${keyName}": the key ${show(keyType, key)} has two values, ${show(valueType, kept)} and ` +
      `${show(valueType, value)}; set "duplicates" to "first" or "last" to keep one`;

    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema: context.input,
      reads: 'asked',
      publishes: { lookup: { keyType, valueType, columns: columns.map((column) => context.input[column].name) } },
      async run(run) {
        const entries = new Map<unknown, Value>();
        const labels = new Map<unknown, Labels>();
        const indexes = run.demand.trails ? new Map<unknown, number>() : undefined;
        const origins: Origins[] = [];
        let first = 0;
        for await (const batch of run.input()) {
          const bad: BadRows = new Map();
          let withoutKey = 0;
          batch.columns[keyColumn].forEach((key, row) => {
            const [identity, value] = [identifyKey(key), read(batch, row)];
            const kept = entries.get(identity);
            if (key === null) withoutKey++;
            else if (kept === undefined || params.duplicates === 'last') {
              entries.set(identity, value);
              indexes?.set(identity, first + row);
              const own = labelsAt(batch.origins, row);
              if (own) labels.set(identity, own);
              else if (kept !== undefined) labels.delete(identity);
            } else if (!params.duplicates && identifyValue(kept) !== identifyValue(value)) {
              bad.set(row, conflict(key, kept, value));
            }
          });
          if (indexes) origins.push(batch.origins);
          first += batch.length;
          // The error of a bad row shows the value that was kept.
          const keptLabels =
            bad.size > 0 ? batch.columns[keyColumn].map((key) => labels.get(identifyKey(key)) ?? '') : '';
          const shown = { ...batch, origins: pairedOrigins(batch.origins, { labels: keptLabels }) };
          await run.emit({ ...sift(shown, batch, bad), counts: { withoutKey } });
        }
        run.count('keys', entries.size);
        const rows = indexes && { indexes, origins: concatOrigins(origins) };
        run.publish({ lookup: { entries, fallback, labels, rows } });
      },
    };
  },
});

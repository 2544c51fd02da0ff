import { z } from 'zod';
import {
  BadValue,
  type BadRows,
  type Batch,
  castOf,
  type CheckContext,
  chosenOrigins,
  commonType,
  concatRows,
  type DataType,
  defineAction,
  type Field,
  formatType,
  labelledColumn,
  Mistake,
  NULL_TYPE,
  param,
  rejectedOf,
  sameType,
  type Schema,
  type StoredColumn,
  storedColumns,
  STRING,
  takeRows,
  takeValues,
  type Value,
  valueAt,
  withColumns,
} from '../../sdk/index.js';
import { findField, fitsDouble, MARKING_COLUMN } from '../../sdk/values.js';

function sharedTypeOf(fields: Schema): DataType {
  let shared = NULL_TYPE;
  for (const { name, type } of fields) {
    const common = commonType(shared, type);
    if (!common) {
      const other = fields.find((field) => !commonType(field.type, type)) ?? fields[0];
      const types = `"${other.name}" is ${formatType(other.type)} and "${name}" is ${formatType(type)}`;
      throw new Mistake('type-mismatch', `${types}, so they cannot share a column`, {
        hint: 'add one of them to "keep", declare both in the reader, or set "type"',
      });
    }
    shared = common;
  }
  return shared;
}

/** Gives the values of one column as `to`. Unless the user named that type, no value may change on the way. */
function converterOf({ name, type }: Field, to: DataType, isNamed: boolean) {
  if (sameType(type, to)) return (column: StoredColumn): StoredColumn => column;
  const cast = castOf(type, to);
  if (!cast) {
    const message = `"${name}" is ${formatType(type)}, which cannot be cast to ${formatType(to)}`;
    throw new Mistake('type-mismatch', message, { param: ['type'], hint: 'add it to "keep"' });
  }
  const mayLoseDigits = !isNamed && to.kind === 'DOUBLE';
  function convert(value: Value): Value {
    if (!mayLoseDigits || value === null || fitsDouble(String(value))) return cast?.(value) ?? null;
    throw new BadValue(`${String(value)} would change as a DOUBLE; set "type", to a DECIMAL or to STRING`);
  }
  return (column: StoredColumn, bad: BadRows): StoredColumn =>
    labelledColumn(`"${name}"`, column.length, (row) => convert(valueAt(column, row)), bad);
}

/** The indexes of the columns that stay, and of those that become rows. */
function divideColumns(
  params: { readonly keep?: readonly string[]; readonly columns?: readonly string[] },
  context: CheckContext,
): { kept: number[]; moved: number[] } {
  const { input } = context;
  const [keep, columns] = (['keep', 'columns'] as const).map((key) =>
    params[key]?.map((name, at) => context.column(name, [key, at])),
  );
  if (!keep && !columns) {
    const hint = 'list the columns that stay in "keep", which may be empty, or those that become rows in "columns"';
    throw new Mistake('missing-parameter', 'which columns become rows?', { hint });
  }
  const listed = [...(keep ?? []), ...(columns ?? [])];
  const twice = listed.find((index, at) => listed.indexOf(index) !== at);
  if (twice !== undefined) throw new Mistake('repeated-column', `"${input[twice].name}" is listed twice`);
  // A marking says who may see the row's values, and is not one of them.
  const marking = findField(input, MARKING_COLUMN);
  const others = [...input.keys()].filter((index) => !listed.includes(index));
  const moved = columns ?? others.filter((index) => index !== marking);
  if (moved.length === 0) throw new Mistake('no-columns', 'no column is left to become rows', { param: ['keep'] });
  return { kept: keep ? [...keep, ...others.filter((index) => index === marking)] : others, moved };
}

const takings = [
  { shop: 'Rex', jan: 120, feb: 80 },
  { shop: 'Lux', jan: 45, feb: null },
];

export const unpivot = defineAction({
  name: 'Unpivot',
  group: 'Tables',
  summary: 'Makes one row of each cell, with the name of its column and its value.',
  description:
    'The values share one column, so they need a common type: INT beside DOUBLE gives DOUBLE, and text beside a ' +
    'number fails the check unless `type` says what both become.',
  inputs: 'one',
  rejects: true,
  counts: { nulls: 'cells that `dropNulls` left out' },
  params: z.object({
    keep: z
      .array(param.column())
      .optional()
      .describe('The columns that each new row repeats. By default, all that are not in `columns`.'),
    columns: z
      .array(param.column())
      .min(1)
      .optional()
      .describe('The columns that become rows. By default, all that are not in `keep`.'),
    nameColumn: z.string().min(1).default('name').describe('The new column for their names.'),
    valueColumn: z.string().min(1).default('value').describe('The new column for their values.'),
    type: param.type().optional().describe('The type to which the values are cast. By default, their common type.'),
    dropNulls: z.boolean().default(false).describe('Makes no row of a cell that is NULL.'),
  }),
  examples: [
    {
      title: 'Months from columns to rows',
      params: { keep: ['shop'], nameColumn: 'month' },
      input: takings,
      output: [
        { shop: 'Rex', month: 'jan', value: 120 },
        { shop: 'Rex', month: 'feb', value: 80 },
        { shop: 'Lux', month: 'jan', value: 45 },
        { shop: 'Lux', month: 'feb', value: null },
      ],
    },
    {
      title: 'Only the filled cells of one column, as text',
      params: { columns: ['feb'], valueColumn: 'takings', type: 'STRING', dropNulls: true },
      input: takings,
      output: [{ shop: 'Rex', jan: 120, name: 'feb', takings: '80' }],
    },
  ],
  prepare(params, context) {
    const { input } = context;
    const { kept, moved } = divideColumns(params, context);
    const [keptFields, movedFields] = [kept, moved].map((indexes) => indexes.map((index) => input[index]));
    for (const key of ['nameColumn', 'valueColumn'] as const) {
      if (!keptFields.some(({ name }) => name === params[key])) continue;
      const details = { param: [key], hint: `give the new one another name, with "${key}"` };
      throw new Mistake('repeated-column', `a column that stays is already named "${params[key]}"`, details);
    }
    const isNamed = params.type !== undefined;
    const value = { name: params.valueColumn, type: isNamed ? context.type(['type']) : sharedTypeOf(movedFields) };
    const converters = movedFields.map((field) => converterOf(field, value.type, isNamed));
    const names = movedFields.map(({ name }) => name);
    for (const name of names) context.column(name, ['columns']);
    const schema = [...keptFields, { name: params.nameColumn, type: STRING }, value];

    function rowsOf(batch: Batch, values: readonly StoredColumn[], bad: BadRows): Batch {
      const [rows, columns, cells]: number[][] = [[], [], []];
      for (let row = 0; row < batch.length; row++) {
        if (bad.has(row)) continue;
        for (let column = 0; column < values.length; column++) {
          if (params.dropNulls && valueAt(values[column], row) === null) continue;
          rows.push(row);
          columns.push(column);
          cells.push(column * batch.length + row);
        }
      }
      const bare = { ...batch, origins: { file: '', lines: batch.origins.lines } };
      const [allCells] = storedColumns(concatRows(values.map((column) => withColumns(bare, [value], [column]))));
      const stored = storedColumns(batch);
      const staying = kept.map((index) => stored[index]);
      const repeated = takeRows(withColumns(batch, keptFields, staying), rows);
      const named = columns.map((column) => names[column]);
      const out = withColumns(repeated, schema, [...storedColumns(repeated), named, takeValues(allCells, cells)]);
      return { ...out, origins: chosenOrigins(context.node, out.origins, named) };
    }

    return {
      kind: 'pure',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: { [params.nameColumn]: { columns: names }, [params.valueColumn]: { columns: names } },
      start: () => (batch) => {
        const bad: BadRows = new Map();
        const stored = storedColumns(batch);
        const values = converters.map((convert, at) => convert(stored[moved[at]], bad));
        const out = rowsOf(batch, values, bad);
        const nulls = (batch.length - bad.size) * moved.length - out.length;
        return { out, rejected: rejectedOf(batch, bad), counts: { nulls } };
      },
    };
  },
});

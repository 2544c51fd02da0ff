import { z } from 'zod';
import {
  type BadRows,
  type DataType,
  defineAction,
  formatType,
  INT,
  type Json,
  Mistake,
  param,
  rejectedOf,
  storedColumns,
  structOf,
  takeRows,
  type Value,
  withColumns,
} from '../../sdk/index.js';
import { formatJson, quote } from '../../sdk/values.js';

function elementTypeOf(type: DataType): DataType | undefined {
  if (type.kind === 'ARRAY') return type.element;
  if (type.kind === 'MAP')
    return structOf([
      { name: 'key', type: type.key },
      { name: 'value', type: type.value },
    ]);
  return type.kind === 'JSON' || type.kind === 'NULL' ? type : undefined;
}

export const explode = defineAction({
  name: 'Explode',
  group: 'Rows and columns',
  summary: 'Makes one row of each element of an array or a map.',
  description:
    'The element takes the place of the collection, and the other columns are repeated. The elements of a MAP are structs of `key` and `value`. A JSON value that is no array is a bad row.',
  inputs: 'one',
  ports: { empty: 'The rows whose collection is empty or NULL, unless `keepEmpty` passes them on.' },
  rejects: true,
  params: z.object({
    column: param.column().describe('An ARRAY, a MAP, or JSON that holds an array.'),
    as: z.string().min(1).optional().describe("The element's name. By default, that of the column."),
    index: z.string().min(1).optional().describe("The name of a further column with the element's position, from 0."),
    keepEmpty: z.boolean().default(false).describe('Passes on a row with an empty collection once, with NULL.'),
  }),
  examples: [
    {
      title: 'One row for each keyword',
      input: [
        { name: 'Rex', tags: ['3D', 'bar'] },
        { name: 'Vox', tags: [] },
      ],
      params: { column: 'tags', as: 'tag', index: 'position' },
      output: [
        { name: 'Rex', tag: '3D', position: 0 },
        { name: 'Rex', tag: 'bar', position: 1 },
      ],
    },
  ],
  prepare(params, context) {
    const { input } = context;
    const at = context.column(params.column, ['column']);
    const { name, type } = input[at];
    const elementType = elementTypeOf(type);
    if (!elementType) {
      const hint = type.kind === 'STRING' ? 'make one first, with split or FROM_JSON' : undefined;
      throw new Mistake('type-mismatch', `"${name}" is ${formatType(type)}, not an array or a map`, {
        param: ['column'],
        hint,
      });
    }
    const added = [
      { name: params.as ?? name, type: elementType },
      ...(params.index ? [{ name: params.index, type: INT }] : []),
    ];
    const schema = input.toSpliced(at, 1, ...added);
    return {
      kind: 'pure',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      ports: { empty: input },
      reads: 'asked',
      lineage: Object.fromEntries(added.map((field) => [field.name, { columns: [name] }])),
      start: () => (batch) => {
        const bad: BadRows = new Map();
        const [rows, empty]: number[][] = [[], []];
        const [elements, positions]: Value[][] = [[], []];
        const add = (row: number, element: Value, position: Value): void => {
          rows.push(row);
          elements.push(element);
          positions.push(position);
        };
        batch.columns[at].forEach((value, row) => {
          const items =
            type.kind === 'MAP' && value !== null ? [...(value as ReadonlyMap<Value, Value>)] : (value ?? []);
          if (!Array.isArray(items)) bad.set(row, `"${name}": ${quote(formatJson(value as Json))} is not an array`);
          else if (items.length > 0) items.forEach((item: Value, position) => add(row, item, position));
          else if (params.keepEmpty) add(row, null, null);
          else empty.push(row);
        });
        const repeated = takeRows(batch, rows);
        const columns = storedColumns(repeated).toSpliced(at, 1, elements, ...(params.index ? [positions] : []));
        return {
          out: withColumns(repeated, schema, columns),
          ports: { empty: takeRows(batch, empty) },
          rejected: rejectedOf(batch, bad),
        };
      },
    };
  },
});

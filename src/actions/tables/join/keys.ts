import {
  type Batch,
  castOf,
  type CheckContext,
  commonType,
  type DataType,
  type Field,
  formatType,
  isNumeric,
  keyOf,
  Mistake,
  type ParamPath,
  sameType,
  type Schema,
  type StoredColumn,
  storedColumns,
  STRING,
  type Value,
} from '../../../sdk/index.js';
import { exactOf, formatExact, isPrimitive } from '../../../sdk/values.js';

export const SIDES = ['left', 'right'] as const;
export type Side = (typeof SIDES)[number];
export type BySide<Item> = Readonly<Record<Side, Item>>;

/** A column as rows are matched on it: two keys are equal just where the expression language finds them so. */
interface Key {
  readonly type: DataType;
  of(batch: Batch): StoredColumn;
}

const convertedKey = (index: number, type: DataType, convert: (value: Value) => unknown): Key => ({
  type,
  of: (batch) => batch.columns[index].map((value) => (value === null ? null : (convert(value) as Value))),
});

function columnKey(schema: Schema, index: number): Key {
  const { type } = schema[index];
  return isPrimitive(type)
    ? { type, of: (batch) => storedColumns(batch)[index] }
    : convertedKey(index, STRING, keyOf(type));
}

/** Two columns that must be equal, with keys of one type. */
export type KeyPair = BySide<{ readonly index: number; readonly key: Key }>;

/** The same text for 7, 7.0 and 7.00. A common numeric type would round long integers onto their neighbours. */
function numberKey(value: Value): string {
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  const text = formatExact(exactOf(value as string | number | bigint));
  return text.includes('.') ? text.replace(/\.?0*$/, '') : text;
}

function keyMaker(fields: BySide<Field>): ((schema: Schema, index: number) => Key) | undefined {
  const [left, right] = [fields.left.type, fields.right.type];
  if (sameType(left, right)) return columnKey;
  if (isNumeric(left) && isNumeric(right)) return (_, index) => convertedKey(index, STRING, numberKey);
  const common = commonType(left, right);
  // Whether a JSON value is the number 7 or the text "7" shows only at run time.
  if (!common || (common.kind === 'JSON' && left.kind !== 'NULL' && right.kind !== 'NULL')) return undefined;
  const toKey = keyOf(common);
  return (schema, index) => {
    const cast = castOf(schema[index].type, common) as (value: Value) => Value;
    return convertedKey(index, STRING, (value) => String(toKey(cast(value))));
  };
}

export function prepareKeyPairs(
  on: readonly string[] | Readonly<Record<string, string>>,
  schemas: BySide<Schema>,
  context: CheckContext,
  name = 'on',
): KeyPair[] {
  const isList = Array.isArray(on);
  return Object.entries(on).map(([entry, rightName]) => {
    const param: ParamPath = [name, isList ? Number(entry) : entry];
    const left = context.column(isList ? rightName : entry, param, { schema: schemas.left, atKey: !isList });
    const right = context.column(rightName, param, { schema: schemas.right });
    const fields = { left: schemas.left[left], right: schemas.right[right] };
    const makeKey = keyMaker(fields);
    if (!makeKey) {
      const sides = SIDES.map((side) => `"${fields[side].name}" on the ${side} is ${formatType(fields[side].type)}`);
      throw new Mistake('key-types-differ', sides.join(' and '), {
        param,
        hint:
          'give both the same type, in the reader\'s "columns" or with a CAST in a Calculator: ' +
          '007 and 7 are one key as numbers and two as text',
      });
    }
    return {
      left: { index: left, key: makeKey(schemas.left, left) },
      right: { index: right, key: makeKey(schemas.right, right) },
    };
  });
}

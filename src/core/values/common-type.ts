import { MAX_PRECISION } from './decimal.js';
import { findField } from '../diagnostics/names.js';
import {
  DOUBLE,
  JSON_TYPE,
  TIMESTAMP,
  arrayOf,
  decimalOf,
  measuredLike,
  isNumeric,
  mapOf,
  sameType,
  structOf,
} from './types.js';
import type { DataType, DecimalType, Field, Schema } from './types.js';
import { commonText } from './undeclared-text.js';

type Fallback = (left: DataType, right: DataType) => DataType | undefined;

/** An INT or DECIMAL type as a DECIMAL. */
export const asDecimalType = (type: DataType): DecimalType => (type.kind === 'DECIMAL' ? type : decimalOf(20, 0));

function commonNumber(left: DataType, right: DataType): DataType {
  if (left.kind === 'DOUBLE' || right.kind === 'DOUBLE') return DOUBLE;
  const [first, second] = [asDecimalType(left), asDecimalType(right)];
  const scale = Math.max(first.scale, second.scale);
  const whole = Math.max(first.precision - first.scale, second.precision - second.scale);
  return measuredLike(decimalOf(Math.min(MAX_PRECISION, whole + scale), scale), left, right);
}

function commonStruct(left: Schema, right: Schema, otherwise?: Fallback): DataType | undefined {
  if (left.length !== right.length) return undefined;
  const fields: Field[] = [];
  for (const { name, type } of left) {
    const other = right[findField(right, name)] as Field | undefined;
    const common = other && commonType(type, other.type, otherwise);
    if (!common) return undefined;
    fields.push({ name, type: common });
  }
  return structOf(fields);
}

/**
 * The type that values of both types widen to. Text has none with a number, since `01000` would change.
 * `otherwise` decides for the pairs that have none, at any depth.
 */
export function commonType(left: DataType, right: DataType, otherwise?: Fallback): DataType | undefined {
  if (left.kind === 'STRING' && right.kind === 'STRING') return commonText(left, right);
  if (right.kind === 'NULL' || sameType(left, right)) return left;
  if (left.kind === 'NULL') return right;
  if (left.kind === 'JSON' || right.kind === 'JSON') return JSON_TYPE;
  if (isNumeric(left) && isNumeric(right)) return commonNumber(left, right);
  if ([left, right].every(({ kind }) => kind === 'DATE' || kind === 'TIMESTAMP')) return TIMESTAMP;
  if (left.kind === 'STRUCT' && right.kind === 'STRUCT') return commonStruct(left.fields, right.fields, otherwise);
  if (left.kind === 'ARRAY' && right.kind === 'ARRAY') {
    const element = commonType(left.element, right.element, otherwise);
    return element && arrayOf(element);
  }
  if (left.kind === 'MAP' && right.kind === 'MAP') {
    const [key, value] = [commonType(left.key, right.key, otherwise), commonType(left.value, right.value, otherwise)];
    return key && value && mapOf(key, value);
  }
  return otherwise?.(left, right);
}

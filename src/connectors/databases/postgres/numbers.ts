// A bare `numeric` states no scale and no size, so its values are asked for the DECIMAL that holds them all.
import { measuredDecimal, ROOMY_SCALE } from '../../../sdk/databases.js';
import { arrayOf, type DataType, Mistake } from '../../../sdk/index.js';
import { MAX_PRECISION } from '../../../sdk/values.js';
import { scalarTypeOf, type ServerType } from './types.js';

/** The text of `money` follows the server's locale, so it is fetched as the number that it is. */
export const withoutMoney = (type: ServerType): ServerType =>
  type.name === 'money'
    ? { ...type, name: 'numeric' }
    : type.element === 'money'
      ? { ...type, element: 'numeric' }
      : type;

export function isUnsized(type: ServerType): boolean {
  const { name, element, modifier } = withoutMoney(type);
  return (element ?? name) === 'numeric' && !scalarTypeOf('numeric', modifier);
}

/** Three aggregates: the most digits before the point, after it, and after it without zeros at the end. */
export function sizesSql(column: string, { element }: ServerType): string[] {
  const sizes = (number: string): string[] => [
    `length(substring(${number}::numeric::text FROM '^-?0*([0-9]*)'))`,
    `scale(${number}::numeric)`,
    `length(rtrim(split_part(${number}::numeric::text, '.', 2), '0'))`,
  ];
  return element
    ? sizes('number').map((size) => `max((SELECT max(${size}) FROM unnest(${column}) number))`)
    : sizes(column).map((size) => `max(${size})`);
}

export function sizedType(name: string, { element }: ServerType, sizes: readonly (string | null)[]): DataType {
  const [whole, written, needed] = sizes.map(Number);
  if (whole + needed > MAX_PRECISION) {
    const message = `column "${name}" holds numbers of ${whole} digits before the point and ${needed} after it, and a DECIMAL has ${MAX_PRECISION} in all`;
    throw new Mistake('type-mismatch', message, {
      param: ['query'],
      hint: 'round it in the query, or declare it in "columns" as STRING or JSON, which keep every digit',
    });
  }
  const type = measuredDecimal(whole, sizes[1] === null ? ROOMY_SCALE : Math.min(written, MAX_PRECISION - whole));
  return element ? arrayOf(type) : type;
}

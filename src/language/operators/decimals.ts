import { asDecimalType } from '../../core/values/common-type.js';
import { MAX_PRECISION, divideRounded, exactOf, toDecimal, unitsAt, type Exact } from '../../core/values/decimal.js';
import { decimalOf, type DecimalType, measuredLike } from '../../core/values/types.js';
import type { Int } from '../../core/values/values.js';
import { strict, type Compiled } from '../expression/compiled.js';
import { divisionByZero } from './integers.js';

export type Sign = '+' | '-' | '*' | '/' | '%';

/** Past 38 digits, decimals give way to whole digits, but at least six stay. */
function bounded(whole: number, scale: number): DecimalType {
  if (whole + scale <= MAX_PRECISION) return decimalOf(Math.max(1, whole + scale), scale);
  return decimalOf(MAX_PRECISION, Math.max(MAX_PRECISION - whole, Math.min(scale, 6)));
}

function resultType(sign: Sign, left: DecimalType, right: DecimalType): DecimalType {
  const wholes = [left.precision - left.scale, right.precision - right.scale];
  const scale = Math.max(left.scale, right.scale);
  if (sign === '*') return bounded(wholes[0] + wholes[1] + 1, left.scale + right.scale);
  if (sign === '/') return bounded(wholes[0] + right.scale, Math.max(6, left.scale + right.precision + 1));
  return bounded(sign === '%' ? Math.min(...wholes) : Math.max(...wholes) + 1, scale);
}

function compute(sign: Sign, left: Exact, right: Exact, resultScale: number): Exact {
  if (sign === '*') return { units: left.units * right.units, scale: left.scale + right.scale };
  const scale = Math.max(left.scale, right.scale);
  const [first, second] = [unitsAt(left, scale), unitsAt(right, scale)];
  if (sign === '/')
    return { units: divideRounded(unitsAt(left, scale + resultScale), second, 'half-up'), scale: resultScale };
  return { units: sign === '+' ? first + second : sign === '-' ? first - second : first % second, scale };
}

/** Exact arithmetic on DECIMAL and INT operands, with Spark's result types. */
export function decimalArithmetic(sign: Sign, left: Compiled, right: Compiled): Compiled {
  const type = measuredLike(
    resultType(sign, asDecimalType(left.type), asDecimalType(right.type)),
    left.type,
    right.type,
  );
  return strict(type, [left, right], (first: Int | string, second: Int | string) => {
    if ((sign === '/' || sign === '%') && Number(second) === 0) divisionByZero(first);
    return toDecimal(compute(sign, exactOf(first), exactOf(second), type.scale), type);
  });
}

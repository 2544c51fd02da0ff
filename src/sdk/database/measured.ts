import { MAX_PRECISION } from '../../core/values/decimal.js';
import { decimalOf, type DecimalType } from '../../core/values/types.js';

/** What a column is sure to have room for on each side of the point, if it is made for a measured DECIMAL. */
export const ROOMY_SCALE = 18;

/** For numbers with so many digits before and after the point. Larger ones leave no room for more decimals. */
export const measuredDecimal = (whole: number, scale: number): DecimalType => ({
  ...decimalOf(MAX_PRECISION, scale),
  ...(whole <= ROOMY_SCALE && { isMeasured: true }),
});

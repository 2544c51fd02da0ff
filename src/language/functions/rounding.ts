import { MAX_PRECISION, exactOf, formatExact, magnitude, toDecimal, unitsAt } from '../../data/decimal.js';
import type { Exact, Rounding } from '../../data/decimal.js';
import { DOUBLE, INT, STRING, decimalOf } from '../../data/types.js';
import { castOf } from '../../data/cast.js';
import type { Int, Value } from '../../data/values.js';
import type { Call } from '../call.js';
import { NO_ROW, strict, type Compiled } from '../compiled.js';
import { argumentAs, defineFunction } from '../define-function.js';
import { checkedInt } from '../operators/integers.js';

/** A double has no digit further from the point than this. */
const MAX_PLACES = 400;

function rounded(value: Int | string, places: number, rounding: Rounding): Exact {
  const scale = Math.max(-MAX_PLACES, Math.min(places, MAX_PLACES));
  return { units: unitsAt(exactOf(value), scale, rounding), scale };
}

/** A DOUBLE is rounded by the digits that it prints with, so 2.675 goes up although it is held as slightly less. */
function roundDouble(value: number, places: number, rounding: Rounding): number {
  if (!Number.isFinite(value)) return value;
  const scaled = Math.abs(value) * 10 ** places;
  const isClear = places >= 0 && places < 16 && scaled < 1e9 && Math.abs((scaled % 1) - 0.5) > 1e-5;
  if (isClear && rounding.startsWith('half')) return (Math.sign(value) * Math.round(scaled)) / 10 ** places + 0;
  return Number(formatExact(rounded(value, places, rounding)));
}

function roundTo(call: Call, rounding: Rounding): Compiled {
  const number = call.number(0);
  const operands = call.count > 1 ? [number, argumentAs(call, 1, 'INT32')] : [number];
  if (number.type.kind === 'INT') {
    return strict(INT, operands, (value: Int, places = 0) =>
      places >= 0 ? value : checkedInt(unitsAt(rounded(value, places, rounding), 0)),
    );
  }
  if (number.type.kind !== 'DECIMAL')
    return strict(DOUBLE, operands, (value: number, places = 0) => roundDouble(value, places, rounding));
  const { precision, scale } = number.type;
  const fixed = call.count === 1 ? 0 : operands[1].constant ? Number(operands[1].evaluate(NO_ROW)) : scale;
  const kept = Math.max(0, Math.min(scale, fixed));
  const type = decimalOf(Math.min(MAX_PRECISION, Math.max(precision - scale, -fixed) + 1 + kept), kept);
  return strict(type, operands, (value: string, places = 0) => toDecimal(rounded(value, places, rounding), type));
}

function toWhole(call: Call, rounding: 'floor' | 'ceiling'): Compiled {
  const number = call.number(0);
  if (call.count > 1 || number.type.kind !== 'DOUBLE') return roundTo(call, rounding);
  const [whole, toInt] = [
    rounding === 'floor' ? Math.floor : Math.ceil,
    castOf(DOUBLE, INT) as (value: Value) => Value,
  ];
  return strict(INT, [number], (value: number) => toInt(whole(value)));
}

interface NumberFormat {
  readonly prefix: string;
  readonly suffix: string;
  readonly group: number;
  readonly wholeDigits: number;
  readonly fewest: number;
  readonly most: number;
}

/** Reads a pattern such as `#,##0.00`. */
function parseNumberFormat(pattern: string): NumberFormat {
  const [, prefix, whole, fraction = '', suffix] = /^([^#0,.]*)([#0,]*)(?:\.([0#]*))?(.*)$/s.exec(
    pattern || '#,##0',
  ) as string[];
  const zeros = (digits: string): number => digits.replace(/[^0]/g, '').length;
  const group = whole.includes(',') ? whole.length - whole.lastIndexOf(',') - 1 : 0;
  const wholeDigits = zeros(whole) || Number(whole !== '' && zeros(fraction) === 0);
  return { prefix, suffix, group, wholeDigits, fewest: zeros(fraction), most: fraction.length };
}

function formatNumber(value: Int | string, { prefix, suffix, group, wholeDigits, fewest, most }: NumberFormat): string {
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value).replace('Infinity', '∞');
  const percent = (prefix + suffix).includes('%') ? 2 : 0;
  const { units, scale } = rounded(value, most + percent, 'half-even');
  const [whole, digits = ''] = formatExact({ units: magnitude(units), scale: scale - percent }).split('.');
  const fraction = digits.slice(0, fewest) + digits.slice(fewest).replace(/0+$/, '');
  const padded = (whole === '0' && fraction !== '' ? '' : whole).padStart(wholeDigits, '0');
  const grouped = Array.from(padded, (digit, at) =>
    at > 0 && (padded.length - at) % group === 0 ? `,${digit}` : digit,
  );
  return `${Number(value) < 0 ? '-' : ''}${prefix}${grouped.join('')}${fraction && '.'}${fraction}${suffix}`;
}

export const roundingFunctions = [
  defineFunction({
    signature: 'round(number, [places])',
    summary:
      'Rounds to so many decimals, by default none, and halves away from zero. Negative places round to tens and so on.',
    examples: [
      { expression: 'round(19.995, 2)', result: '20.0' },
      { expression: 'round(1250, -2)', result: '1300' },
    ],
    compile: (call) => roundTo(call, 'half-up'),
  }),
  defineFunction({
    signature: 'bround(number, [places])',
    summary: 'As round, with halves going to the even neighbour.',
    examples: [{ expression: 'bround(1250, -2)', result: '1200' }],
    compile: (call) => roundTo(call, 'half-even'),
  }),
  defineFunction({
    signature: 'floor(number, [places])',
    summary: 'Rounds down, by default to a whole number.',
    examples: [{ expression: 'floor(-7.2)', result: '-8' }],
    compile: (call) => toWhole(call, 'floor'),
  }),
  defineFunction({
    signature: 'ceil(number, [places])',
    aliases: ['ceiling'],
    summary: 'Rounds up, by default to a whole number.',
    examples: [{ expression: 'ceil(7.21, 1)', result: '7.3' }],
    compile: (call) => toWhole(call, 'ceiling'),
  }),
  defineFunction({
    signature: 'format_number(number, places)',
    summary: 'A number with commas between thousands and so many decimals, or by a pattern such as `#,##0.00`.',
    examples: [
      { expression: 'format_number(48250.5, 2)', result: '48,250.50' },
      { expression: "format_number(0.256, '0.0%')", result: '25.6%' },
    ],
    compile(call) {
      const byPattern = call.argument(1).type.kind === 'STRING';
      const operands = [call.number(0), argumentAs(call, 1, byPattern ? 'STRING' : 'INT32')];
      return strict(STRING, operands, (value: Int | string, format: string | number) => {
        if (typeof format === 'string') return formatNumber(value, parseNumberFormat(format));
        return format < 0
          ? null
          : formatNumber(value, parseNumberFormat(`#,##0.${'0'.repeat(Math.min(format, MAX_PLACES))}`));
      });
    },
  }),
];

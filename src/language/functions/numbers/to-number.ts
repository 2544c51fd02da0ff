import { BadValue, Failure, quote } from '../../../core/diagnostics/problems.js';
import { type DecimalMark, plainNumber } from '../../../core/table/numbers.js';
import { amountIn, hundredthOf, PERCENT, type Percent, unitOf } from '../../../core/table/units.js';
import { scalarParserOf } from '../../../core/values/scalar-parse.js';
import { type DataType, DOUBLE, isNumeric, STRING } from '../../../core/values/types.js';
import type { Value } from '../../../core/values/values.js';
import type { Call } from '../../expression/call.js';
import { strict } from '../../expression/compiled.js';
import { type Sample, Uniformity } from '../../expression/uniform.js';
import { parseType } from '../../syntax/parse-type.js';
import { castArgument } from '../casts.js';
import { defineFunction } from '../define-function.js';

const ANY_CURRENCY = 'any';

interface Options {
  decimal?: DecimalMark;
  percent?: Percent;
  currency?: string;
  type?: DataType;
}

function optionIn(call: Call, index: number): Options {
  const text = call.constantText(index, 'an option');
  if (text === '.' || text === ',') return { decimal: text };
  if (text === 'number' || text === 'fraction') return { percent: text };
  if (/^(?:(?:BIG)?INT|DOUBLE|DECIMAL\b.*)$/i.test(text)) return { type: call.at(index, () => parseType(text)) };
  const currency = text === ANY_CURRENCY ? text : unitOf(text);
  if (currency !== undefined && currency !== PERCENT) return { currency };
  const hint =
    "give the decimal mark, 'number' or 'fraction' for percent, a currency's sign or 'any', or a type; it needs no pattern";
  return call.fail(`${quote(text)} is not an option of to_number`, index, hint, 'wrong-arguments');
}

function optionsOf(call: Call): Options {
  const options: Options = {};
  for (let index = 1; index < call.count; index++) {
    const option = optionIn(call, index);
    if (Object.keys(option)[0] in options)
      call.fail('an earlier option decides that', index, undefined, 'wrong-arguments');
    Object.assign(options, option);
  }
  return options;
}

type CurrencyCheck = (text: string, unit: string) => void;

const twoCurrencies = (first: Sample, other: Sample): Failure =>
  new Failure('mixed-spellings', `to_number meets two currencies, in ${quote(first.text)} and ${quote(other.text)}`, {
    hint: `give it '${first.kind}' to make the others bad rows, or 'any' to take the numbers whatever their currency`,
  });

/** With no currency given, two of them fail the run. It is no bad row, since neither of the two is at fault. */
function currencyCheckOf({ currency }: Options, { scope }: Call): CurrencyCheck {
  if (currency !== undefined) {
    return (text, unit) => {
      if (currency !== ANY_CURRENCY && unit !== currency) throw new BadValue(`${quote(text)} is not in ${currency}`);
    };
  }
  const uniformity = new Uniformity(twoCurrencies);
  scope.requireUniform(uniformity);
  return (text, kind) => uniformity.meet({ kind, text });
}

function plainOf(text: string, { decimal, percent, currency }: Options, checkCurrency: CurrencyCheck): string {
  const { number = text, unit } = amountIn(text) ?? {};
  const marks = decimal ? [decimal] : (['.', ','] as const);
  const [plain, other = plain] = marks.flatMap((mark) => plainNumber(number, mark) ?? []) as (string | undefined)[];
  if (plain === undefined) throw new BadValue(`${quote(text)} is not a number`);
  if (plain !== other) {
    throw new BadValue(`${quote(text)} could be ${plain} or ${other}; give to_number the decimal mark, '.' or ','`);
  }
  if (unit !== undefined && (unit !== PERCENT || currency !== undefined)) checkCurrency(text, unit);
  if (unit !== PERCENT || percent === 'number') return plain;
  if (percent === 'fraction') return hundredthOf(plain);
  throw new BadValue(`${quote(text)} has a percent sign; give to_number 'number' for 12.5, or 'fraction' for 0.125`);
}

export const toNumber = defineFunction({
  signature: 'to_number(text, [option], ...)',
  summary:
    'Reads a number as people write it, as a typed column does: with groups, a currency, or brackets for a minus. ' +
    "The options, in any order, are the decimal mark; `'number'` or `'fraction'` for what a percent sign means; the " +
    "one currency that is allowed, or `'any'`; and the type, by default DOUBLE. A text that could be two numbers is a " +
    'bad row.',
  examples: [
    { expression: "to_number('1 234,50 €')", result: '1234.5' },
    { expression: "to_number('($1,234)', '.', '$', 'DECIMAL(9,2)')", result: '-1234.00' },
    { expression: "to_number('12,5 %', 'fraction')", result: '0.125' },
  ],
  compile(call) {
    const options = optionsOf(call);
    const { type = DOUBLE } = options;
    if (isNumeric(call.argument(0).type)) return castArgument(call, type);
    const parse = scalarParserOf(type, true);
    const checkCurrency = currencyCheckOf(options, call);
    const isJson = call.argument(0).type.kind === 'JSON';
    return strict(type, [isJson ? call.argument(0) : call.argument(0, STRING)], (value: Value) => {
      if (typeof value === 'number' || typeof value === 'bigint') return parse(String(value));
      if (typeof value !== 'string') throw new BadValue('to_number needs a text or a number');
      return value.trim() === '' ? null : parse(plainOf(value, options, checkCurrency));
    });
  },
});

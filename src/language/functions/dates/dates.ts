import {
  MICROS_PER_SECOND,
  checkTimestamp,
  dateOfTimestamp,
  makeDate,
  makeTimestamp,
} from '../../../core/time/calendar.js';
import { checkLanguage } from '../../../core/time/month-names.js';
import { plainNamedDate } from '../../../core/time/named-dates.js';
import { castOf, type Conversion } from '../../../core/values/cast.js';
import { dateFormatterOf } from '../../../core/time/date-format.js';
import { dateParserOf } from '../../../core/time/date-parse.js';
import { divideRounded, exactOf, unitsAt } from '../../../core/values/decimal.js';
import { BadValue, quote } from '../../../core/diagnostics/problems.js';
import { findTimeZone, instantOf, type TimeZone } from '../../../core/time/time-zones.js';
import { DATE, INT, STRING, TIMESTAMP, type DataType } from '../../../core/values/types.js';
import { toInt, type Int, type Value } from '../../../core/values/values.js';
import type { Call } from '../../expression/call.js';
import { constant, orNull, strict, type Compiled } from '../../expression/compiled.js';
import { tryCastOf } from '../../expression/conversions.js';
import { defineFunction, simple, type FunctionDefinition } from '../define-function.js';
import { preparing } from '../../operators/text.js';
import { castArgument } from '../casts.js';

const DEFAULT_PATTERN = 'yyyy-MM-dd HH:mm:ss';

const isTime = ({ type }: Compiled): boolean => type.kind === 'DATE' || type.kind === 'TIMESTAMP';

/** As a cast, which also takes a date with a month's name. */
function castingNames(from: DataType, to: DataType): Conversion | undefined {
  const cast = castOf(from, to);
  if (!cast || from.kind !== 'STRING') return cast;
  return (value) => {
    // The cast takes every text that starts as an ISO date does.
    const isNamed = typeof value === 'string' && !/^\d{4}-\d/.test(value);
    return cast((isNamed ? plainNamedDate(value, {}) : undefined) ?? value);
  };
}

function tryCastingNames(from: DataType, to: DataType): Conversion | undefined {
  const cast = castingNames(from, to);
  return from.kind === 'STRING' ? cast && orNull(cast) : tryCastOf(from, to);
}

/** The first argument as a DATE or a TIMESTAMP, by the pattern in the second if there is one, or else by `pattern`. */
function read(call: Call, type: DataType, lenient: boolean, pattern?: string): Compiled {
  if ((call.count === 1 && !pattern) || isTime(call.argument(0)))
    return castArgument(call, type, lenient ? tryCastingNames : castingNames);
  const language = call.count > 2 ? call.constantText(2, "a language's code") : undefined;
  if (language !== undefined) call.at(2, () => checkLanguage(language));
  const parserOf = preparing(call, 1, (written) => {
    const parse = dateParserOf(written, language);
    return lenient ? orNull(parse) : parse;
  });
  const operands = [
    call.argument(0, STRING),
    pattern && call.count === 1 ? constant(STRING, pattern) : call.argument(1, STRING),
  ];
  const timestamp = strict(TIMESTAMP, operands, (text: string, written: string) => parserOf(written)(text));
  return type.kind === 'DATE' ? strict(DATE, [timestamp], dateOfTimestamp) : timestamp;
}

const now = ({ scope }: Call): Compiled => ({ type: TIMESTAMP, evaluate: () => scope.now() });

function zoneNamed(name: string): TimeZone {
  const zone = findTimeZone(name);
  if (!zone) throw new BadValue(`${quote(name)} is not a time zone, such as Europe/Paris or +02:00`);
  return zone;
}

const inZone =
  (shift: (timestamp: bigint, zone: TimeZone) => bigint) =>
  (call: Call): Compiled => {
    const zoneOf = preparing(call, 1, zoneNamed);
    return simple(['TIMESTAMP', 'STRING'], 'TIMESTAMP', (timestamp, name) =>
      checkTimestamp(shift(timestamp, zoneOf(name))),
    )(call);
  };

function dateOfParts(year: number, month: number, day: number): string {
  const date = makeDate(year, month, day);
  if (date === undefined)
    throw new BadValue(`there is no date with the year ${year}, the month ${month} and the day ${day}`);
  return date;
}

const unitsSince1970 = (timestamp: bigint, micros: bigint): Int => toInt(divideRounded(timestamp, micros, 'floor'));

const epochFunctions = (unit: string, name: string, scale: number, count: string): FunctionDefinition[] => [
  defineFunction({
    signature: `timestamp_${name}(count)`,
    summary: `The timestamp so many ${unit} after the start of 1970.`,
    examples: [{ expression: `timestamp_${name}(${count})`, result: '1970-01-01 00:01:00' }],
    compile: (call) =>
      strict(TIMESTAMP, [call.number(0)], (value: Int | string) =>
        checkTimestamp(unitsAt(exactOf(value), scale, 'down')),
      ),
  }),
  defineFunction({
    signature: `unix_${name}(timestamp)`,
    summary: `The ${unit} since the start of 1970.`,
    examples: [{ expression: `unix_${name}('1970-01-01 00:01:00')`, result: count }],
    parameters: ['TIMESTAMP'],
    returns: 'INT',
    run: (timestamp) => unitsSince1970(timestamp, 10n ** BigInt(scale)),
  }),
];

export const dateFunctions = [
  defineFunction({
    signature: 'current_timestamp()',
    aliases: ['now'],
    summary: 'When the run started. It is the same for every row.',
    examples: [{ expression: 'current_timestamp() = now()', result: 'true' }],
    volatile: true,
    compile: now,
  }),
  defineFunction({
    signature: 'current_date()',
    aliases: ['curdate'],
    summary: 'The day on which the run started, in UTC.',
    examples: [{ expression: 'current_date() = to_date(now())', result: 'true' }],
    volatile: true,
    compile: (call) => strict(DATE, [now(call)], dateOfTimestamp),
  }),
  defineFunction({
    signature: 'to_date(text, [pattern], [language])',
    aliases: ['date'],
    summary:
      "Reads a date, by default in the form 2025-05-17 or with a month's name. That may be in any language; `language` decides where it is two different months.",
    examples: [
      { expression: "to_date('17 May 2025', 'd MMMM yyyy')", result: '2025-05-17' },
      { expression: "to_date('3 févr. 2026')", result: '2026-02-03' },
      { expression: "to_date('3 lip 2026', 'd MMM yyyy', 'pl')", result: '2026-07-03' },
    ],
    compile: (call) => read(call, DATE, false),
  }),
  defineFunction({
    signature: 'try_to_date(text, [pattern], [language])',
    summary: 'As to_date, with NULL for text that is no date.',
    examples: [{ expression: "try_to_date('31/04/2025', 'dd/MM/yyyy')", result: 'NULL' }],
    compile: (call) => read(call, DATE, true),
  }),
  defineFunction({
    signature: 'to_timestamp(text, [pattern], [language])',
    aliases: ['timestamp'],
    summary: 'Reads a timestamp, by default in ISO form. Text without a zone is in UTC.',
    examples: [{ expression: "to_timestamp('2025-05-17T20:45:00+02:00')", result: '2025-05-17 18:45:00' }],
    compile: (call) => read(call, TIMESTAMP, false),
  }),
  defineFunction({
    signature: 'try_to_timestamp(text, [pattern], [language])',
    summary: 'As to_timestamp, with NULL for text that is no timestamp.',
    examples: [{ expression: "try_to_timestamp('tonight')", result: 'NULL' }],
    compile: (call) => read(call, TIMESTAMP, true),
  }),
  defineFunction({
    signature: 'date_format(timestamp, pattern)',
    summary: 'Writes a date or a timestamp by a pattern. Names are in English.',
    examples: [
      { expression: "date_format('2025-05-17 20:45:00', 'EEE d MMM, h:mm a')", result: 'Sat 17 May, 8:45 PM' },
    ],
    compile(call) {
      const formatterOf = preparing(call, 1, dateFormatterOf);
      return simple(['TIMESTAMP', 'STRING'], 'STRING', (timestamp, pattern) => formatterOf(pattern)(timestamp))(call);
    },
  }),
  defineFunction({
    signature: 'make_date(year, month, day)',
    summary: 'A date from its parts.',
    examples: [{ expression: 'make_date(2025, 5, 17)', result: '2025-05-17' }],
    parameters: ['INT32', 'INT32', 'INT32'],
    returns: 'DATE',
    run: dateOfParts,
  }),
  defineFunction({
    signature: 'make_timestamp(year, month, day, hour, minute, second, [zone])',
    summary: 'A timestamp from its parts, by default in UTC.',
    examples: [{ expression: 'make_timestamp(2025, 5, 17, 20, 45, 1.5)', result: '2025-05-17 20:45:01.5' }],
    parameters: ['INT32', 'INT32', 'INT32', 'INT32', 'INT32', 'DOUBLE', 'STRING'],
    returns: 'TIMESTAMP',
    run(year, month, day, hour, minute, second, zone = 'UTC') {
      const start = makeTimestamp(dateOfParts(year, month, day), { hour, minute, second: 0, micro: 0 });
      if (start === undefined || !(second >= 0 && second <= 60))
        throw new BadValue(`there is no time ${hour}:${minute}:${second}`);
      return checkTimestamp(instantOf(start + unitsAt(exactOf(second), 6), zoneNamed(zone)));
    },
  }),
  defineFunction({
    signature: 'unix_timestamp([text], [pattern])',
    aliases: ['to_unix_timestamp'],
    summary: `The seconds since the start of 1970, by default of now. Text is read as ${DEFAULT_PATTERN} by default.`,
    examples: [{ expression: "unix_timestamp('02/01/1970', 'dd/MM/yyyy')", result: '86400' }],
    volatile: true,
    compile(call) {
      const timestamp = call.count === 0 ? now(call) : read(call, TIMESTAMP, false, DEFAULT_PATTERN);
      return strict(INT, [timestamp], (micros: bigint): Value => unitsSince1970(micros, MICROS_PER_SECOND));
    },
  }),
  defineFunction({
    signature: 'from_unixtime(seconds, [pattern])',
    summary: `Writes the time so many seconds after the start of 1970, as ${DEFAULT_PATTERN} by default.`,
    examples: [{ expression: "from_unixtime(1747514700, 'dd/MM/yyyy')", result: '17/05/2025' }],
    compile(call) {
      const formatterOf = preparing(call, 1, dateFormatterOf);
      return simple(['INT', 'STRING'], 'STRING', (seconds, pattern = DEFAULT_PATTERN) =>
        formatterOf(pattern)(BigInt(seconds) * MICROS_PER_SECOND),
      )(call);
    },
  }),
  ...epochFunctions('seconds', 'seconds', 6, '60'),
  ...epochFunctions('milliseconds', 'millis', 3, '60000'),
  ...epochFunctions('microseconds', 'micros', 0, '60000000'),
  defineFunction({
    signature: 'from_utc_timestamp(timestamp, zone)',
    summary: 'What the clocks of a zone show at this instant.',
    examples: [
      { expression: "from_utc_timestamp('2025-01-15 12:00:00', 'America/New_York')", result: '2025-01-15 07:00:00' },
    ],
    compile: inZone((timestamp, zone) => timestamp + zone(timestamp)),
  }),
  defineFunction({
    signature: 'to_utc_timestamp(timestamp, zone)',
    summary: 'The instant at which the clocks of a zone show this time.',
    examples: [
      { expression: "to_utc_timestamp('2025-05-17 20:45:00', 'Europe/Paris')", result: '2025-05-17 18:45:00' },
    ],
    compile: inZone(instantOf),
  }),
];

import { format, getFormatDateInfo, isDateFormat } from 'numfmt';
import { dateOfTimestamp, formatTimestamp, MICROS_PER_DAY } from '../../data/calendar.js';
import type { Cell } from '../table/grid.js';
import { type DateSystem, instantOfSerial } from './serial-dates.js';

/** Reads the digits that a cell stores. Only its format says whether they are a date, a time or a code. */
export type NumberReader = (stored: string) => Cell;

// Built-in formats have a number and no pattern. Most from 27 up are East Asian.
const builtIn: readonly (readonly [pattern: string, ids: readonly number[]])[] = [
  ['yyyy-mm-dd', [14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58]],
  ['hh:mm:ss', [18, 19, 20, 21, 32, 33, 45, 46, 47]],
  ['yyyy-mm-dd hh:mm', [22]],
];

export const builtInPattern = (id: number): string | undefined => builtIn.find(([, ids]) => ids.includes(id))?.[0];

export const readPlainNumber: NumberReader = (stored) => {
  // Some programs store all the digits of a long integer.
  if (/^-?\d+$/.test(stored)) return { kind: 'number', text: stored };
  return Number.isFinite(Number(stored)) ? { kind: 'number', text: String(Number(stored)) } : stored;
};

export function numberReader(pattern: string | undefined, system: DateSystem): NumberReader {
  if (pattern === undefined) return readPlainNumber;
  if (isDateFormat(pattern)) {
    const { year, month, day, hours, minutes } = getFormatDateInfo(pattern);
    return year || month || day ? dateReader(hours || minutes, system) : readTime;
  }
  // Postal codes and telephone numbers are often numbers that a format such as 00000 gives their zeros.
  const padsWithZeros = /^0[0#]+$/.test(pattern.replace(/"[^"]*"|\\.|[-\s]/g, ''));
  return padsWithZeros ? (stored) => readPadded(stored, pattern) : readPlainNumber;
}

const readPadded = (stored: string, pattern: string): Cell =>
  /^\d{1,15}(?:\.0*)?$/.test(stored) ? format(pattern, Number(stored)) : readPlainNumber(stored);

function readTime(stored: string): Cell {
  const days = Number(stored);
  return days >= 0 ? format('[hh]:mm:ss.000', days).replace(/\.000$/, '') : readPlainNumber(stored);
}

function dateReader(showsTime: boolean, system: DateSystem): NumberReader {
  return (stored) => {
    const instant = instantOfSerial(Number(stored), system);
    if (instant === undefined) return readPlainNumber(stored);
    return showsTime || instant % MICROS_PER_DAY !== 0n
      ? { kind: 'timestamp', text: formatTimestamp(instant) }
      : { kind: 'date', text: dateOfTimestamp(instant) };
  };
}

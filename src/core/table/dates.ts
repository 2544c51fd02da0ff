import { isoDate } from '../time/named-dates.js';

export type DateOrder = 'day-first' | 'month-first';

const time = String.raw`(?:(?:,? +|T)(?<time>\d.*))?$`;
const spellings = [
  String.raw`^(?<year>\d{4})([-/.])(?<month>\d\d?)\2(?<day>\d\d?)`,
  String.raw`^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
  String.raw`^(?<first>\d\d?)([-/.]) ?(?<second>\d\d?)\2 ?(?<year>\d{4})(?: ?[гr]\.)?`,
  String.raw`^(?<year>\d{4}) ?[年년] ?(?<month>\d\d?) ?[月월] ?(?<day>\d\d?) ?[日일]`,
].map((date) => new RegExp(date + time, 'i'));

/** A date in digits, with or without a time, as people spell it, in ISO order, if it can be read this way round. */
export function plainDate(text: string, order: DateOrder): string | undefined {
  const trimmed = text.replace(/\s/g, ' ').trim();
  for (const spelling of spellings) {
    const parts: Partial<Record<string, string>> | undefined = spelling.exec(trimmed)?.groups;
    if (!parts) continue;
    const [day = '', month] = order === 'day-first' ? [parts.first, parts.second] : [parts.second, parts.first];
    return isoDate({ year: parts.year ?? '', day: parts.day ?? day, time: parts.time }, Number(parts.month ?? month));
  }
  return undefined;
}

import { MICROS_PER_DAY, MICROS_PER_SECOND } from './calendar.js';

/** How many microseconds a zone's clocks are ahead of UTC at an instant. */
export type TimeZone = (instant: bigint) => bigint;

const fixedOffset = /^(?:Z|UTC?|GMT|(?:UTC?|GMT)?([+-])(\d\d?)(?::?(\d\d)(?::?(\d\d))?)?)$/;

function parseOffset(text: string): bigint | undefined {
  const match = fixedOffset.exec(text);
  if (!match) return undefined;
  const [hours, minutes, seconds] = [2, 3, 4].map((group) => Number(match[group] ?? 0));
  if (hours > 18 || minutes > 59 || seconds > 59) return undefined;
  return BigInt((match[1] === '-' ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds)) * MICROS_PER_SECOND;
}

// Making a formatter takes as long as a thousand rows do.
const regions = new Map<string, TimeZone>();

function regionZone(timeZone: string): TimeZone | undefined {
  let formatter: Intl.DateTimeFormat;
  try {
    formatter = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
  const zone: TimeZone = (instant) => {
    const text = formatter.format(Number(instant / 1000n));
    return parseOffset(text.slice(text.indexOf('GMT'))) ?? 0n;
  };
  regions.set(timeZone.toLowerCase(), zone);
  return zone;
}

/** Takes a region such as `Europe/Paris`, or an offset such as `+02:00`. */
export function findTimeZone(name: string): TimeZone | undefined {
  const offset = parseOffset(name);
  return offset === undefined ? (regions.get(name.toLowerCase()) ?? regionZone(name)) : () => offset;
}

/** The instant at which the zone's clocks show `local`: the first of two, or the later time where they skip it. */
export function instantOf(local: bigint, zone: TimeZone): bigint {
  const before = zone(local - MICROS_PER_DAY);
  if (zone(local - before) === before) return local - before;
  const after = zone(local + MICROS_PER_DAY);
  return local - (zone(local - after) === after ? after : before);
}

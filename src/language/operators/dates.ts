import { dateOfTimestamp, daysOfDate, timestampOfDate } from '../../data/calendar.js';
import { DATE, INT, TIMESTAMP } from '../../data/types.js';
import type { Int } from '../../data/values.js';
import type { Call } from '../call.js';
import { strict, type Compiled } from '../compiled.js';
import { addDays, addInterval, parseInterval, scaleInterval } from '../intervals.js';

/** The argument as an interval, if it is written as one. */
export function intervalAt(call: Call, index: number): ReturnType<typeof parseInterval> | undefined {
  const node = call.nodes[index];
  if (node.kind === 'interval') return call.at(index, () => parseInterval(node.text));
  const inner = node.kind === 'operator' && node.name === '-' && node.args.length === 1 ? node.args[0] : undefined;
  if (inner?.kind !== 'interval') return undefined;
  const interval = call.at(index, () => parseInterval(inner.text));
  return { ...interval, ...scaleInterval(interval, -1) };
}

function shifted(call: Call, index: number, direction: number): Compiled | undefined {
  const written = intervalAt(call, 1 - index);
  if (!written) return undefined;
  const interval = scaleInterval(written, direction);
  if (call.argument(index).type.kind !== 'DATE' || written.hasTime) {
    return strict(TIMESTAMP, [call.argument(index, TIMESTAMP)], (time: bigint) => addInterval(time, interval));
  }
  return strict(DATE, [call.argument(index)], (date: string) =>
    dateOfTimestamp(addInterval(timestampOfDate(date), interval)),
  );
}

/** `+` (direction 1) or `-` (-1), where dates or intervals take part. */
export function dateArithmetic(call: Call, direction: number): Compiled | undefined {
  const byInterval = shifted(call, 0, direction) ?? (direction > 0 ? shifted(call, 1, direction) : undefined);
  if (byInterval) return byInterval;
  const kinds = call.arguments().map(({ type }) => type.kind);
  if (kinds.includes('TIMESTAMP')) {
    call.fail(
      `${call.name} on a TIMESTAMP needs an INTERVAL`,
      undefined,
      'write + INTERVAL 2 HOURS, or use timestampadd or timestampdiff',
    );
  }
  const date = kinds.indexOf('DATE');
  if (date < 0) return undefined;
  if (direction < 0 && (date === 1 || kinds[1] === 'DATE' || kinds[1] === 'STRING')) {
    return strict(INT, call.arguments(DATE), (left: string, right: string) => daysOfDate(left) - daysOfDate(right));
  }
  const operands = [call.argument(date), call.integer(1 - date)];
  return strict(DATE, operands, (day: string, days: Int) => addDays(day, direction * Number(days)));
}

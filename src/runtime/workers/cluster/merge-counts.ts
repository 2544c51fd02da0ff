import type { PackedResult } from '../../stage/portable-stage.js';

/** Whether a job left nothing for the coordinator but counts and notes. */
export const hasOnlyCounts = (result: PackedResult): boolean =>
  result.every(
    ({ rows, bytes, found, takenLabels, written, samples }) =>
      !(bytes ?? takenLabels ?? written) &&
      !samples?.some(Boolean) &&
      found === undefined &&
      Object.keys(rows).length === 0,
  );

/** Two such results as one, which spares the coordinator a turn. */
export const mergeCounts = (first: PackedResult, second: PackedResult): PackedResult =>
  first.map((one, step) => {
    const other = second[step];
    const counts = { ...one.counts };
    for (const [name, amount] of Object.entries(other.counts)) counts[name] = (counts[name] ?? 0) + amount;
    return {
      rows: {},
      counts,
      taken: one.taken + other.taken,
      out: one.out + other.out,
      accepted: other.accepted === undefined ? one.accepted : (one.accepted ?? 0) + other.accepted,
      notes: other.notes ? [...new Set([...(one.notes ?? []), ...other.notes])] : one.notes,
      readsClock: one.readsClock || other.readsClock,
    };
  });

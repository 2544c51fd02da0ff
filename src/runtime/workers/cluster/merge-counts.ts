import type { PackedResult } from '../../stage/portable-stage.js';

const MERGED = ['rows', 'counts', 'taken', 'out', 'accepted', 'notes', 'readsClock'];

/** Whether a job left nothing for the coordinator but what `mergeCounts` keeps. */
export const hasOnlyCounts = (result: PackedResult): boolean =>
  result.every(
    (step) =>
      Object.keys(step.rows).length === 0 &&
      Object.entries(step).every(([name, value]) => value === undefined || MERGED.includes(name)),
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

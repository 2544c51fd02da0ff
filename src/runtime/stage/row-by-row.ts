import { type Batch, concatRows, sliceRows } from '../../core/batch/batch.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import type { Plan } from '../../sdk/action/plan.js';
import { type StepResult, withAddedLabels } from './step-result.js';

/** Whether each row takes the labels of just the entries that it looked up, and not those of the whole table. */
export const looksUpRowByRow = (plan: Plan): boolean =>
  plan.kind === 'pure' && plan.tracksOrigins === true && !plan.inTurn;

function merged(results: readonly StepResult[]): StepResult {
  const sum = (read: (result: StepResult) => number | undefined): number =>
    results.reduce((total, result) => total + (read(result) ?? 0), 0);
  const namesIn = (part: 'counts' | 'rows'): string[] => [
    ...new Set(results.flatMap((result) => Object.keys(result[part]))),
  ];
  return {
    out: sum(({ out }) => out),
    accepted: results.some(({ accepted }) => accepted !== undefined) ? sum(({ accepted }) => accepted) : undefined,
    counts: Object.fromEntries(namesIn('counts').map((name) => [name, sum(({ counts }) => counts[name])])),
    notes: results.flatMap(({ notes }) => notes ?? []),
    rows: Object.fromEntries(
      namesIn('rows').map((port) => [port, concatRows(results.flatMap(({ rows }) => rows[port] ?? []))]),
    ),
    readsClock: results.some(({ readsClock }) => readsClock),
    taken: 0,
  };
}

/**
 * What `transform` makes of the batch, with the labels of the Lookup entries behind each row. An expression does not say
 * for which row it asks, so a batch that meets a marked entry is done again, a row at a time.
 */
export function withLookedUpLabels(
  { plan, usage }: PreparedNode,
  batch: Batch,
  transform: (rows: Batch) => StepResult,
): StepResult {
  usage.lookedUp = undefined;
  const whole = transform(batch);
  if (!usage.lookedUp || !looksUpRowByRow(plan)) return whole;
  const results = batch.origins.lines.map((_, row) => {
    usage.lookedUp = '';
    const result = transform(sliceRows(batch, row, row + 1));
    return withAddedLabels(result, usage.lookedUp);
  });
  return { ...merged(results), samples: whole.samples };
}

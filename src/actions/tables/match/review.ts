import {
  BATCH_ROWS,
  batchOfRows,
  joinedOrigins,
  originOf,
  type RunContext,
  takeRows,
  type Value,
} from '../../../sdk/index.js';
import type { Compared } from './comparison.js';
import { EQUAL, MISSING } from './model/comparer.js';
import type { Verdict } from './model/verdicts.js';
import { REVIEW } from './schemas.js';

/** What each column says of two rows, as the value of `_evidence`. */
export function evidenceOf({ rows, model }: Compared, left: number, right: number): Value {
  const { ofRow } = model.records;
  const { weights } = model.learnt;
  const comparisons = model.evidence.comparer.compare(ofRow[left], ofRow[right]);
  weights.ofPair(comparisons);
  const last = rows.inputs.length - 1;
  return rows.columns.map(({ label, indexes }, column) => [
    label,
    rows.textAt(0, left, indexes[0]),
    rows.textAt(last, right, indexes[last]),
    comparisons[2 * column] === MISSING ? null : comparisons[2 * column] / EQUAL,
    Math.round((10 * weights.ofColumns[column]) / Math.LN2) / 10 || 0,
  ]);
}

/** A row's key as text or, without one, its number in its input. */
export function nameOfRow({ rows }: Compared, input: number, row: number): string | null {
  const { key } = rows.inputs[input];
  return key === undefined ? String(row - rows.startOf(input) + 1) : rows.textAt(input, row, key);
}

export async function emitReview(compared: Compared, closeCalls: Verdict[], context: RunContext): Promise<void> {
  if (!context.demand.ports.includes('review')) return context.count('review', closeCalls.length);
  const { rows, threshold, pace } = compared;
  const last = rows.inputs.length - 1;
  const [lefts, rights, start] = [rows.batches[0], rows.batches[last], rows.startOf(last)];
  const distanceOf = ({ score }: Verdict): number => Math.abs(score - threshold);
  closeCalls.sort(
    (one, other) => distanceOf(one) - distanceOf(other) || one.left - other.left || one.right - other.right,
  );
  for (let from = 0; from < closeCalls.length; from += BATCH_ROWS) {
    const calls = closeCalls.slice(from, from + BATCH_ROWS);
    const values = calls.map(({ left, right, isMatched, score }) => [
      nameOfRow(compared, 0, left),
      nameOfRow(compared, last, right),
      isMatched,
      score,
      evidenceOf(compared, left, right),
      originOf(lefts, left),
      originOf(rights, right - start),
    ]);
    const [leftRows, rightRows] = [calls.map(({ left }) => left), calls.map(({ right }) => right - start)];
    const origins = joinedOrigins(context.node, takeRows(lefts, leftRows).origins, rights.origins, rightRows);
    await context.emit({ ports: { review: batchOfRows(REVIEW, values, origins) } });
    await pace.rest();
  }
}

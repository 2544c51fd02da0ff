import { plainRows } from '../../core/values/plain.js';
import { STRING } from '../../core/values/types.js';
import { preview } from '../../runtime/preview.js';
import { Stopped } from '../../runtime/stopped.js';
import { cellOf } from '../cells.js';
import { projectNameOf } from '../project-name.js';
import type { CloseCall, CloseCalls, RequestOf } from '../protocol.js';
import type { TaskContext } from './task.js';

const MOST_CALLS = 500;

/** A row of the port `review`. */
interface Reviewed {
  readonly left: string;
  readonly right: string;
  readonly matched: boolean;
  readonly _score: number;
  readonly _evidence: readonly { column: string; left: string | null; right: string | null; weight: number }[];
  readonly left_source: string;
  readonly right_source: string;
}

export async function closeCalls(
  { graph, options, mask }: TaskContext,
  { node }: RequestOf<'closeCalls'>,
): Promise<CloseCalls> {
  const { batches, report } = await preview(graph, `${node}.review`, {
    ...options,
    limit: MOST_CALLS + 1,
    reusesPreviews: true,
  });
  const error = report.diagnostics.find(({ severity }) => severity === 'error');
  if (error) throw new Stopped(error);
  const calls = (batches.flatMap(plainRows) as unknown as Reviewed[]).map((row): CloseCall => ({
    left: mask(row.left),
    right: mask(row.right),
    isMatched: row.matched,
    score: row._score,
    sources: [mask(row.left_source), mask(row.right_source)],
    evidence: row._evidence.map(({ column, left, right, weight }) => ({
      column,
      left: cellOf(STRING, left, mask),
      right: cellOf(STRING, right, mask),
      weight,
    })),
  }));
  const file = graph.nodes.find(({ id }) => id === node)?.params.decisions;
  return {
    calls: calls.slice(0, MOST_CALLS),
    hasMore: calls.length > MOST_CALLS,
    file: typeof file === 'string' ? mask(projectNameOf(file, graph.cwd)) : undefined,
  };
}

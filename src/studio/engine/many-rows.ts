import type { Batch } from '../../core/batch/batch.js';
import type { Schema } from '../../core/values/types.js';
import { parsePort } from '../../graph/graph.js';
import { sliceFor } from '../../graph/plan/slice.js';
import { inspect } from '../../runtime/check.js';
import { preview } from '../../runtime/preview.js';
import { Stopped } from '../../runtime/stopped.js';
import type { Profile } from '../protocol.js';
import type { TaskContext } from './task.js';

const MOST_ROWS = 50_000;
const MOST_ROWS_FROM_SERVICES = 20;

export interface ManyRows extends Pick<Profile, 'rows' | 'cutBy'> {
  readonly schema: Schema;
  readonly batches: readonly Batch[];
}

/** Enough of a port's rows to describe its columns, but no more than a preview's where rows cost requests. */
export async function manyRows({ graph, options }: TaskContext, port: string): Promise<ManyRows> {
  const slice = sliceFor(graph, parsePort(port).node);
  const { checker } = await inspect(slice, options);
  const calls = slice.nodes.some(
    ({ id, params }) =>
      (checker.prepared.get(id)?.plan.kind ?? 'calls') === 'calls' || /^https?:/i.test(String(params.url)),
  );
  const limit = calls ? MOST_ROWS_FROM_SERVICES : MOST_ROWS;
  const { schema, batches, report } = await preview(graph, port, { ...options, limit, reusesPreviews: true });
  const error = report.diagnostics.find(({ severity }) => severity === 'error');
  if (error) throw new Stopped(error);
  const rows = batches.reduce((sum, { length }) => sum + length, 0);
  return { schema, batches, rows, cutBy: rows < limit ? undefined : calls ? 'services' : 'limit' };
}

import type { Batch } from '../../core/batch/batch.js';
import { markText, withMarks } from '../../core/batch/trails.js';
import { withOpenTrails } from '../../graph/check/noted-reads.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { mainInputOf } from '../../graph/plan/stages.js';
import type { Demand } from '../../sdk/action/run-context.js';
import { mapRows, type StepResult } from '../stage/step-result.js';

// What the runner does to trails on a node's way in and out, on any thread.

/** The rows as the node gets them from its input `name`. */
export function enteringRows(node: PreparedNode, demand: Demand, name: string, batch: Batch): Batch {
  if (!demand.trails || node.plan.trace !== 'rows') return batch;
  if (name === mainInputOf(node)?.name) return withOpenTrails(batch, node.usage);
  const origins = withMarks(batch.origins, markText([node.id, 'input', name]));
  return withOpenTrails({ ...batch, origins }, node.usage);
}

/** Trails start at a source, and again after a node that cannot tell. */
export function leavingRows({ id, plan }: PreparedNode, demand: Demand, result: StepResult): StepResult {
  if (!demand.trails) return result;
  return mapRows(result, (batch) => {
    if (plan.trace === 'rows' && batch.origins.trails !== undefined) return batch;
    return { ...batch, origins: { ...batch.origins, trails: plan.trace === 'rows' ? markText([id, 'lost']) : '' } };
  });
}

import { type Batch, UNREAD, withColumns } from '../../core/batch/batch.js';
import { storedColumns } from '../../core/batch/column.js';
import { REJECTS_PORT } from '../../graph/graph.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { type Partition, type UnreadPartition, withBytes } from '../../sdk/action/partition.js';
import type { Demand } from '../../sdk/action/run-context.js';
import { checkedBytes, checkedOutcome, checkedTransform } from './action-slips.js';
import { FED_PORT, startFeed } from './feed.js';
import { withLookedUpLabels } from './row-by-row.js';
import { resultOf, type StepResult } from './step-result.js';
import { asNode, stoppedBy } from '../stopped.js';
import { enteringRows, leavingRows } from '../trails/step-trails.js';
import { startSurvey } from './survey.js';
import { takenLabelsOf } from './taken-labels.js';

/** How one node sits in its stage. Plain data. */
export interface StepLayout {
  /** The step whose rows it takes; none for the root. */
  readonly parent?: { readonly step: number; readonly port: string };
  readonly demand: Demand;
  /** The ports whose rows leave the stage, with the columns that are wanted of each. */
  readonly exits: Readonly<Record<string, readonly boolean[]>>;
  readonly shared: unknown;
  /** The step is a source whose jobs are stretches to survey, and not partitions to decode. */
  readonly isSurvey?: boolean;
}

export interface Step extends StepLayout {
  readonly node: PreparedNode;
}

/** One piece of work. Sequence numbers count from 0 without gaps. */
export type Job<Rows = Batch> = { readonly sequence: number } & (
  { partition: Partition | UnreadPartition } | { rows: Rows }
);

/** One result for each step. */
export type JobResult<Rows = Batch> = readonly StepResult<Rows>[];

/** Puts a step's question about a job, or `undefined` if the job left it no rows, and gets the answer in its turn. */
export type TakeTurn = (step: number, sequence: number, question: unknown) => Promise<unknown>;

export type StageWork = (job: Job) => Promise<JobResult>;

type Work = (input: never, answer: never) => StepResult;

async function startStep({ node, demand, shared, isSurvey }: Step): Promise<Work> {
  const { plan } = node;
  const resultFrom = (outcome: unknown): StepResult =>
    resultOf(node, checkedOutcome(node, outcome, 'the transform gave'));
  const entering = (batch: Batch): Batch => enteringRows(node, demand, node.spec.node.inputs[0].name, batch);
  switch (plan.kind) {
    case 'pure': {
      const transform = checkedTransform(node, await plan.start(demand, shared));
      return (batch: Batch, answer) =>
        withLookedUpLabels(node, batch, (rows) => resultFrom(transform(entering(rows), answer)));
    }
    case 'partitioned': {
      if (isSurvey) return startSurvey(node, plan);
      const decode = checkedTransform(node, await Promise.resolve(plan.start(demand)));
      return (partition: Partition | UnreadPartition) => resultFrom(decode(withBytes(partition)));
    }
    case 'encoded':
      return (batch: Batch) => {
        const bytes = checkedBytes(node, plan.encode(batch));
        const result = { ...resultOf(node, { out: batch }), bytes };
        if (!demand.writtenLines) return result;
        return { ...result, written: { origins: batch.origins, heights: plan.heightsOf?.(batch, bytes) } };
      };
    default:
      if (plan.smallInput) {
        const transform = checkedTransform(node, plan.smallInput.start(demand, shared));
        return (batch: Batch) => {
          const { report, ...outcome } = transform(entering(batch));
          return { ...resultFrom(outcome), report };
        };
      }
      if (plan.feed) return startFeed(node, plan.feed, demand);
      throw new Error(`a plan of the kind "${plan.kind}" cannot be part of a stage`);
  }
}

function leaving({ exits }: Step, result: StepResult): StepResult {
  const rows: Record<string, Batch> = {};
  for (const [port, batch] of Object.entries(result.rows)) {
    // Rejects always go back to the coordinator, which counts and keeps them.
    if (port === REJECTS_PORT || port === FED_PORT) rows[port] = batch;
    else if (Object.hasOwn(exits, port)) {
      const columns = storedColumns(batch).map((column, index) => (exits[port][index] ? column : UNREAD));
      rows[port] = withColumns(batch, batch.schema, columns);
    }
  }
  return { ...result, rows };
}

/** The function that takes one job through a whole stage. It is the same on every thread and machine. */
export async function startStage(steps: readonly Step[], takeTurn: TakeTurn): Promise<StageWork> {
  const works: Work[] = [];
  for (const step of steps) works.push(await asNode(step.node.spec.node, () => startStep(step)));
  return async (job) => {
    const results: StepResult[] = [];
    for (const [index, { node, parent, demand }] of steps.entries()) {
      const batch: Batch | undefined = parent
        ? results[parent.step].rows[parent.port]
        : 'rows' in job
          ? job.rows
          : undefined;
      const input = batch ?? (!parent && 'partition' in job ? job.partition : undefined);
      const inTurn = node.plan.kind === 'pure' ? node.plan.inTurn : undefined;
      try {
        const answer = inTurn && (await takeTurn(index, job.sequence, batch && inTurn.ask(batch)));
        const result = input
          ? leavingRows(node, demand, works[index](input as never, answer as never))
          : resultOf(node, {});
        results.push({ ...result, taken: parent ? (batch?.length ?? 0) : 0, takenLabels: takenLabelsOf(batch) });
      } catch (error) {
        throw stoppedBy(error, node.spec.node);
      }
    }
    return results.map((result, index) => leaving(steps[index], result));
  };
}

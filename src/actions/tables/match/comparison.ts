import type { RunContext } from '../../../sdk/index.js';
import { formatCount } from '../../../sdk/values.js';
import type { ComparedColumn } from './compared-columns.js';
import { refuseRespeltKeys, type WrittenDecision } from './decisions.js';
import { HeldRows, type Input } from './inputs.js';
import { Model } from './model/model.js';
import { Pace } from './model/pace.js';
import type { Decision, Rules } from './model/verdicts.js';
import { describeModel } from './summary.js';

/** Large beside the bytes that readers report, since comparing takes far longer than reading. */
const PROGRESS_UNITS = 2 ** 40;

/** What the check has made of a node's parameters. */
export interface Task {
  readonly inputs: readonly Input[];
  readonly columns: readonly ComparedColumn[];
  readonly hasSeveral: { readonly left: boolean; readonly right: boolean };
  readonly threshold: number;
  readonly decisions: readonly WrittenDecision[];
  readonly explain: boolean;
}

export type PlacedDecision = Decision & { readonly written: WrittenDecision };

export interface Compared extends Rules {
  readonly rows: HeldRows;
  readonly rowsByKey?: readonly ReadonlyMap<string, number>[];
  readonly decisions: readonly PlacedDecision[];
  readonly model: Model;
  readonly pace: Pace;
}

/** Reads the inputs and learns from them. `checkDecisions` may refuse before the long work starts. */
export async function compareInputs(
  task: Task,
  context: RunContext,
  checkDecisions: (decisions: readonly PlacedDecision[], rows: number) => void,
): Promise<Compared> {
  const pace = new Pace(context.signal, (fraction) => context.progress(fraction * PROGRESS_UNITS, PROGRESS_UNITS));
  const rows = new HeldRows(task.inputs, task.columns);
  context.progress(0, PROGRESS_UNITS);
  await rows.read(context, pace);
  const rowsByKey = await rows.rowsByKey(pace);

  if (rowsByKey) {
    refuseRespeltKeys(task.decisions, 'left', rowsByKey[0]);
    refuseRespeltKeys(task.decisions, 'right', rowsByKey[rowsByKey.length - 1]);
  }
  const decisions = task.decisions.flatMap((written) => {
    const [left, right] = [rowsByKey?.[0].get(written.left), rowsByKey?.at(-1)?.get(written.right)];
    return left === undefined || right === undefined ? [] : [{ left, right, isSame: written.isSame, written }];
  });
  checkDecisions(decisions, rows.size);
  if (decisions.length > 0) context.note(`decisions followed: ${formatCount(decisions.length)}`);
  if (decisions.length < task.decisions.length) {
    const followed = new Set(decisions.map(({ written }) => written));
    const idle = task.decisions.filter((written) => !followed.has(written));
    context.note(`decisions on keys that no row has: ${formatCount(idle.length)}, the first at ${idle[0].origin}`);
  }

  const lists = {
    columns: rows.values,
    group: rows.group.rows > 0 ? rows.group : undefined,
    leftRows: task.inputs.length > 1 ? rows.startOf(1) : undefined,
    apart: new Set(decisions.flatMap(({ left, right }) => [left, right])),
  };
  const model = await Model.of(lists, task.hasSeveral, pace);
  for (const line of describeModel(model, rows, task.threshold)) context.note(line);
  return { rows, rowsByKey, decisions, threshold: task.threshold, model, pace };
}

import {
  BATCH_ROWS,
  type Batch,
  Failure,
  filterRows,
  joinedOrigins,
  type RunContext,
  type Schema,
  sliceRows,
  type StoredColumn,
  storedColumns,
  takeRows,
  takeValues,
  UNREAD,
  type Value,
  withColumns,
} from '../../../sdk/index.js';
import { formatCount, quote } from '../../../sdk/values.js';
import { SIDES } from '../join/keys.js';
import { type Compared, compareInputs, type PlacedDecision, type Task } from './comparison.js';
import { lastingNumbers } from './entity-numbers.js';
import { Entities } from './model/entities.js';
import { type Pairing, pairRows } from './model/pairing.js';
import { type Records, rowsOf } from './model/records.js';
import { emitReview, evidenceOf } from './review.js';

export interface MatchTask extends Task {
  readonly type: 'inner' | 'left' | 'full';
  readonly schema: Schema;
}

interface Matched {
  readonly task: MatchTask;
  readonly compared: Compared;
  readonly pairing: Pairing;
  /** Each row's entity number, if the node has a key. */
  readonly numbers?: Float64Array;
  readonly context: RunContext;
}

function refuseSecondPartners({ hasSeveral }: Task, decisions: readonly PlacedDecision[]): void {
  for (const side of SIDES.filter((one) => !hasSeveral[one])) {
    const origins = new Map<number, string>();
    for (const { [side]: row, written } of decisions.filter(({ isSame }) => isSame)) {
      if (origins.has(row)) {
        const message = `${origins.get(row)} and ${written.origin} give the ${side} row ${quote(written[side])} two partners`;
        throw new Failure('bad-decisions', message, {
          hint: 'change one of them to no, or allow several with "partners"',
        });
      }
      origins.set(row, written.origin);
    }
  }
}

/** The columns after those of both inputs. `pairs` are places in the pairing, or -1 for a row without a partner. */
function addedColumns({ task, compared, pairing, numbers }: Matched, rows: number[], pairs: number[]): StoredColumn[] {
  const explained = (pair: number): Value =>
    pair < 0 ? null : evidenceOf(compared, pairing.lefts[pair], pairing.rights[pair]);
  return [
    pairs.map((pair) => (pair < 0 ? null : pairing.scores[pair])),
    ...(task.explain ? [pairs.map(explained)] : []),
    ...(numbers ? [rows.map((row) => numbers[row])] : []),
  ];
}

function pairedBatch(matched: Matched, rows: number[], pairs: number[]): Batch {
  const [lefts, rights] = matched.compared.rows.batches;
  const partners = pairs.map((pair) => (pair < 0 ? -1 : matched.pairing.rights[pair] - lefts.length));
  const left = takeRows(lefts, rows);
  const right = storedColumns(rights).map((column) =>
    column.length < rights.length ? UNREAD : takeValues(column, partners),
  );
  const origins = joinedOrigins(matched.context.node, left.origins, rights.origins, partners);
  const columns = [...storedColumns(left), ...right, ...addedColumns(matched, rows, pairs)];
  return withColumns({ ...left, origins }, matched.task.schema, columns);
}

async function emitLeftRows(matched: Matched): Promise<void> {
  const { task, compared, pairing, context } = matched;
  const { lefts, rights } = pairing;
  const [all] = compared.rows.batches;
  const order = Int32Array.from(lefts.keys()).sort(
    (one, other) => lefts[one] - lefts[other] || rights[one] - rights[other],
  );
  for (let row = 0, next = 0; row < all.length;) {
    const [rows, pairs, singles]: number[][] = [[], [], []];
    while (row < all.length && rows.length < BATCH_ROWS && singles.length < BATCH_ROWS) {
      if (lefts[order[next]] === row) {
        rows.push(row);
        pairs.push(order[next++]);
      } else {
        singles.push(row);
        if (task.type !== 'inner') [rows[rows.length], pairs[pairs.length]] = [row, -1];
      }
      if (lefts[order[next]] !== row) row++;
    }
    await context.emit({ out: pairedBatch(matched, rows, pairs), ports: { unmatchedLeft: takeRows(all, singles) } });
    await compared.pace.rest();
  }
}

async function emitUnmatchedRight(matched: Matched): Promise<void> {
  const { task, compared, pairing, context } = matched;
  const [lefts, rights] = compared.rows.batches;
  const hasPartner = new Uint8Array(compared.rows.size);
  for (const row of pairing.rights) hasPartner[row] = 1;
  for (let from = 0; from < rights.length; from += BATCH_ROWS) {
    const rows: number[] = [];
    const batch = filterRows(sliceRows(rights, from, from + BATCH_ROWS), (at) => {
      const row = lefts.length + from + at;
      return hasPartner[row] === 0 && rows.push(row) > 0;
    });
    const [nulls, noPairs] = [rows.map(() => null), rows.map(() => -1)];
    const columns = [
      ...lefts.schema.map(() => nulls),
      ...storedColumns(batch),
      ...addedColumns(matched, rows, noPairs),
    ];
    const out = task.type === 'full' ? withColumns(batch, task.schema, columns) : undefined;
    await context.emit({ out, ports: { unmatchedRight: batch } });
    await compared.pace.rest();
  }
}

function noteChoicesByOrder(task: Task, records: Records, pairing: Pairing, context: RunContext): void {
  const isOneOfEquals = (row: number): boolean => rowsOf(records, records.ofRow[row]).length > 1;
  const inOrder = pairing.lefts.filter(
    (left, pair) =>
      (!task.hasSeveral.right && isOneOfEquals(left)) || (!task.hasSeveral.left && isOneOfEquals(pairing.rights[pair])),
  );
  if (inOrder.length > 0) {
    context.note(
      `pairs that the order of the rows decided, since "on" cannot tell some rows apart: ${formatCount(inOrder.length)}`,
    );
  }
}

export async function matchRows(task: MatchTask, context: RunContext): Promise<void> {
  const compared = await compareInputs(task, context, (decisions) => refuseSecondPartners(task, decisions));
  const { rows, rowsByKey, model, pace } = compared;
  const pairing = await pairRows(model, compared, pace);
  context.note(`pairs found: ${formatCount(pairing.lefts.length)}`);
  if (pairing.nearTwins > 0) {
    context.note(`pairs left to review, since rows within a list are as alike: ${formatCount(pairing.nearTwins)}`);
  }
  noteChoicesByOrder(task, model.records, pairing, context);
  let numbers;
  if (rowsByKey) {
    const entities = new Entities(rows.size);
    pairing.lefts.forEach((left, pair) => entities.join(left, pairing.rights[pair]));
    numbers = await lastingNumbers(entities, rowsByKey, context.state, pace);
  }
  const matched = { task, compared, pairing, numbers, context };
  await emitLeftRows(matched);
  await emitUnmatchedRight(matched);
  await emitReview(compared, pairing.closeCalls, context);
}

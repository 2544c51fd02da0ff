import {
  BATCH_ROWS,
  Failure,
  joinedOrigins,
  type RunContext,
  type Schema,
  sliceRows,
  type StoredColumn,
  storedColumns,
  withColumns,
} from '../../../sdk/index.js';
import { formatCount, quote } from '../../../sdk/values.js';
import { compareInputs, type PlacedDecision, type Task } from './comparison.js';
import { freshNumbers, lastingNumbers } from './entity-numbers.js';
import { clusterRows } from './model/clustering.js';
import { Entities } from './model/entities.js';
import { emitReview, evidenceOf } from './review.js';

function refuseContradictions(decisions: readonly PlacedDecision[], rows: number): void {
  const entities = new Entities(rows);
  for (const { left, right, isSame } of decisions) if (isSame) entities.join(left, right);
  const denied = decisions.find(
    ({ left, right, isSame }) => !isSame && entities.rootOf(left) === entities.rootOf(right),
  );
  if (!denied) return;
  const { left, right, origin } = denied.written;
  const reason = left === right ? 'they are one row' : 'the lines that say yes make them one';
  throw new Failure('bad-decisions', `${origin} says that ${quote(left)} is not ${quote(right)}, but ${reason}`, {
    hint: 'change or remove one of these lines',
  });
}

export async function findDuplicateRows(task: Task, schema: Schema, context: RunContext): Promise<void> {
  const compared = await compareInputs(task, context, refuseContradictions);
  const { rowsByKey, model, pace } = compared;
  const { entities, partners, scores, closeCalls } = await clusterRows(model, compared, pace);
  const numbers = rowsByKey ? await lastingNumbers(entities, rowsByKey, context.state, pace) : freshNumbers(entities);
  const [all] = compared.rows.batches;
  const count = partners.reduce((sum, _, row) => sum + Number(entities.rootOf(row) === row), 0);
  context.count('duplicates', all.length - count);
  context.note(`entities: ${formatCount(count)}`);

  for (let from = 0; from < all.length; from += BATCH_ROWS) {
    let batch = sliceRows(all, from, from + BATCH_ROWS);
    const added: StoredColumn[] = [[...numbers.subarray(from, from + BATCH_ROWS)]];
    if (task.explain) {
      const others = [...partners.subarray(from, from + BATCH_ROWS)];
      added.push(
        others.map((other, at) => (other < 0 ? null : scores[from + at])),
        others.map((other, at) => (other < 0 ? null : evidenceOf(compared, from + at, other))),
      );
      batch = { ...batch, origins: joinedOrigins(context.node, batch.origins, all.origins, others) };
    }
    await context.emit({ out: withColumns(batch, schema, [...storedColumns(batch), ...added]) });
    await pace.rest();
  }
  await emitReview(compared, closeCalls, context);
}

// What `replace` leaves out, it removes. Tables and the store are both held to these rules.
import { formatCount } from '../../core/diagnostics/counts.js';
import { Failure } from '../../core/diagnostics/problems.js';
import type { ReplaceLimits } from '../../sdk/action/replace.js';
import type { NodeView } from '../services/service.js';

/** A smaller table may well halve from one day to the next. */
const FEWEST_GUARDED = 100;

export interface Replacement extends ReplaceLimits {
  readonly node: string;
  /** The table or ontology, as messages name it. */
  readonly target: string;
}

const refusal = ({ node, target }: Replacement, reason: string, hint: string): Failure =>
  new Failure('unsafe-replace', `node "${node}" will not replace ${target}: ${reason}`, { hint });

/** Refuses where rows may be missing. `writers` are all the nodes that bring rows to the target. */
export function refuseIncomplete(replacement: Replacement, rows: number, writers: readonly NodeView[]): void {
  if (replacement.force) return;
  const refuse = (reason: string, advice: string): never => {
    throw refusal(replacement, reason, `${advice}, or set "force": true if that is meant`);
  };
  const losses = writers.map((writer) => writer.lost());
  const rejected = Math.max(0, ...losses.map((loss) => loss.rejected));
  if (rejected > 0) {
    const subject = rejected === 1 ? '1 row was' : `${formatCount(rejected)} rows were`;
    refuse(`${subject} rejected on the way, and what it leaves out is removed`, 'mend the rows');
  }
  if (losses.some(({ withheld }) => withheld > 0)) {
    refuse('marked objects were withheld from the run, and would be removed', 'give --clearance');
  }
  const cutBy = losses.find((loss) => loss.cutBy !== undefined)?.cutBy;
  if (cutBy !== undefined) {
    const hint = `remove "${cutBy}", or set "force": true on it if its rows are all that is meant to stay`;
    throw refusal(replacement, `node "${cutBy}" left rows out, and they would be removed`, hint);
  }
  if (rows === 0) refuse('the run brought no rows, so everything would be removed', 'check its input');
}

/** A `maxRemoved` that is given holds at any size, and beside `force`. */
function mostRemoved({ maxRemoved, force }: ReplaceLimits, stored: number): number {
  if (typeof maxRemoved === 'number') return maxRemoved;
  if (maxRemoved !== undefined) return (parseFloat(maxRemoved) * stored) / 100;
  return force || stored < FEWEST_GUARDED ? Infinity : stored / 2;
}

/** Refuses where so much would go that the input was more likely cut short. */
export function refuseLargeRemoval(replacement: Replacement, removed: number, stored: number): void {
  if (removed <= mostRemoved(replacement, stored)) return;
  const { maxRemoved } = replacement;
  const limit = maxRemoved === undefined ? 'which is more than half' : `and maxRemoved is ${maxRemoved}`;
  throw refusal(
    replacement,
    `it would remove ${formatCount(removed)} of ${formatCount(stored)}, ${limit}`,
    'check that its input is whole; if it is, allow that many with "maxRemoved", a count or a percentage',
  );
}

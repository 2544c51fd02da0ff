// Signs, in the values of a column, that its cursor would miss rows.
import { compareAs } from '../../../sdk/actions.js';
import type { Database } from '../../../sdk/databases.js';
import { Failure, type RunContext } from '../../../sdk/index.js';
import { quote } from '../../../sdk/values.js';
import { highestIn } from './advance.js';
import type { Window } from './window.js';

export async function warnIfBehind(run: RunContext, database: Database, window: Window): Promise<void> {
  const highest = await highestIn({ run, database, window: window.with({ from: undefined }) });
  const { kind, name } = window.column;
  if (highest !== undefined && kind !== 'text' && compareAs(kind, highest, window.from as string) >= 0) return;
  const found = highest === undefined ? `no row has a "${name}"` : `the highest "${name}" is ${highest}`;
  run.warn(
    'cursor-ahead',
    `${found}, but the cursor is at ${window.from}. If the table was restored or numbers its rows anew, rows below that are missed until "finishline state reset ${run.node}"`,
  );
}

/** A counter without leading zeros. One of eight digits or more is a date, or a code of one length. */
const COUNTER = /^[A-Za-z_ #-]*[1-9]\d{0,6}$/;
const DAY_OR_MONTH_FIRST = /^\d\d?[/. -]\w+[/. -]\d{4}\b/;

/** As text, 10 comes before 9, and so would never be new. */
export async function refuseFalseOrder(
  run: RunContext,
  database: Database,
  window: Window,
  highest: string,
): Promise<void> {
  const longer = COUNTER.test(highest)
    ? await run.databases.readText(database, window.longerBefore(highest))
    : undefined;
  if (longer === undefined && !DAY_OR_MONTH_FIRST.test(highest)) return;
  const reason =
    longer === undefined
      ? `${quote(highest)} does not start with its year`
      : `${quote(longer)} sorts before ${quote(highest)}`;
  const advice =
    database.engine.hasLooseTypes && /^\d+$/.test(highest) ? 'declare it INT in "columns"' : 'convert it in the query';
  throw new Failure('unordered-values', `"${window.column.name}" is text, and does not rise: ${reason}`, {
    param: ['incremental'],
    hint: advice,
  });
}

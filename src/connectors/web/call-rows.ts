import { setImmediate as yieldToEvents } from 'node:timers/promises';
import {
  type BadRows,
  BadValue,
  type Batch,
  type HttpClient,
  type HttpReply,
  type HttpRequest,
  type Outcome,
  type RunContext,
  type Schema,
  sift,
  sliceRows,
  storedColumns,
  type Value,
  withColumns,
} from '../../sdk/index.js';
import { trailAt } from '../../sdk/values.js';
import { trailWithReply } from './kept-reply.js';

/** The values that a row gains, or the request whose reply gives them. */
export type Call = readonly Value[] | { readonly request: HttpRequest; read(reply: HttpReply): readonly Value[] };

export interface Calls {
  readonly client: HttpClient;
  readonly concurrency: number;
  /** The input's columns, then the new ones. */
  readonly schema: Schema;
  /** The function that it gives throws BadValue. */
  over(batch: Batch): (row: number) => Call;
  countsOf?(out: Batch): Outcome['counts'];
}

type Result = readonly Value[] | BadValue;

interface Waiting {
  readonly batch: Batch;
  readonly results: (Result | undefined)[];
  /** The length of each row's reply. */
  readonly sizes: number[];
  /** Of the rows that have had a reply, where rows have trails. */
  readonly trails: (string | undefined)[];
  emitted: number;
}

const EMIT_MILLISECONDS = 100;
const MOST_CHARACTERS_HELD = 32_000_000;

function outcomeOf(input: Batch, results: readonly Result[], schema: Schema): Outcome {
  const bad: BadRows = new Map();
  results.forEach((result, row) => result instanceof BadValue && bad.set(row, result.message));
  const added = schema
    .slice(input.schema.length)
    .map((_, column) => results.map((result) => (result instanceof BadValue ? null : result[column])));
  return sift(input, withColumns(input, schema, [...storedColumns(input), ...added]), bad);
}

/** The rows from the last emitted up to `end`. */
function answeredRows({ batch, trails, emitted }: Waiting, end: number): Batch {
  const rows = sliceRows(batch, emitted, end);
  const { origins } = rows;
  if (origins.trails === undefined) return rows;
  return {
    ...rows,
    origins: { ...origins, trails: origins.lines.map((_, row) => trails[emitted + row] ?? trailAt(origins, row)) },
  };
}

/** Makes each row's call in a sliding window that spans batches, and emits the rows in order as they become ready. */
export async function callRows(
  context: RunContext,
  { client, concurrency, schema, over, countsOf }: Calls,
): Promise<void> {
  // Rows that may be answered and held behind a slow one.
  const lookAhead = Math.max(512, concurrency * 32);
  const queue: Waiting[] = [];
  let active = 0;
  let held = 0;
  let charactersHeld = 0;
  let isFed = false;
  // The first bad row may fail the run, so no further call starts until it has been emitted.
  let badRows: 'none' | 'first' | 'tolerated' = 'none';
  let failure: { readonly error: unknown } | undefined;

  let waiters: (() => void)[] = [];
  function changed(): void {
    for (const wake of waiters) wake();
    waiters = [];
  }
  async function until(isReady: () => boolean): Promise<void> {
    while (!failure && !isReady()) await new Promise<void>((wake) => waiters.push(wake));
    if (failure) throw failure.error;
  }
  function fail(error: unknown): void {
    failure ??= { error };
    changed();
  }

  function start({ batch, results, sizes, trails }: Waiting, row: number, callOf: (row: number) => Call): void {
    const settle = (result: unknown, isError: boolean): void => {
      if (isError && !(result instanceof BadValue)) return fail(result);
      if (isError && badRows === 'none') badRows = 'first';
      results[row] = result as Result;
      changed();
    };
    try {
      const call = callOf(row);
      if (!('request' in call)) return settle(call, false);
      const slots = client.merges(call.request) ? 0 : 1;
      const release = (isError: boolean) => (result: unknown) => {
        active -= slots;
        settle(result, isError);
      };
      active += slots;
      const read = (reply: HttpReply): readonly Value[] => {
        charactersHeld += reply.body.length - (sizes[row] ?? 0);
        sizes[row] = reply.body.length;
        if (context.demand.trails) {
          trails[row] = trailWithReply(
            trailAt(batch.origins, row),
            { node: context.node, client },
            call.request,
            reply,
          );
        }
        return call.read(reply);
      };
      client.request(call.request, read).then(release(false), release(true));
    } catch (error) {
      settle(error, true);
    }
  }

  async function feed(): Promise<void> {
    for await (const batch of context.input()) {
      const waiting: Waiting = { batch, results: [], sizes: [], trails: [], emitted: 0 };
      const callOf = over(batch);
      queue.push(waiting);
      for (let row = 0; row < batch.length; row++) {
        await until(
          () =>
            active < concurrency && held < lookAhead && charactersHeld < MOST_CHARACTERS_HELD && badRows !== 'first',
        );
        held++;
        start(waiting, row, callOf);
      }
      if (context.mode === 'preview') await until(() => queue.length === 0);
    }
    isFed = true;
    changed();
  }

  async function drain(): Promise<void> {
    for (let due = 0; ; due = performance.now() + EMIT_MILLISECONDS) {
      await until(() => queue[0]?.results[queue[0].emitted] !== undefined || (isFed && queue.length === 0));
      if (queue.length === 0) return;
      const [waiting] = queue;
      const { batch, results, emitted } = waiting;
      let end = emitted;
      await until(() => {
        while (results[end] !== undefined) end++;
        return (
          end === batch.length || end - emitted >= lookAhead / 2 || badRows === 'first' || performance.now() >= due
        );
      });

      const ready = results.slice(emitted, end) as Result[];
      const outcome = outcomeOf(answeredRows(waiting, end), ready, schema);
      waiting.trails.fill(undefined, emitted, end);
      results.fill(undefined, emitted, end);
      await context.emit({ ...outcome, counts: outcome.out && countsOf?.(outcome.out) });
      // Cached replies never wait, and would keep signals and the progress bar from their turn.
      await yieldToEvents();
      if (outcome.rejected) badRows = 'tolerated';
      held -= ready.length;
      charactersHeld -= waiting.sizes.slice(emitted, end).reduce((sum, size) => sum + size, 0);
      waiting.emitted = end;
      if (end === batch.length) queue.shift();
      changed();
    }
  }

  const abort = (): void => fail(context.signal.reason);
  const ticker = setInterval(changed, EMIT_MILLISECONDS);
  context.signal.addEventListener('abort', abort);
  try {
    context.signal.throwIfAborted();
    feed().catch(fail);
    await drain();
  } catch (error) {
    fail(error);
    throw error;
  } finally {
    clearInterval(ticker);
    context.signal.removeEventListener('abort', abort);
  }
}

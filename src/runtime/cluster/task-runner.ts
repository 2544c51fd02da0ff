import os from 'node:os';
import v8 from 'node:v8';
import { errorCode, messageOf } from '../../data/problems.js';
import { inOrder } from '../dispatcher.js';
import type { PackedResult } from '../portable-stage.js';
import { Stopped } from '../stopped.js';
import { type PooledStage, ThreadPool } from '../threads/pool.js';
import { pluginChecksum, thisBuild } from './checksums.js';
import {
  fileOf,
  readValue,
  type Refusal,
  type StageFile,
  type Task,
  type TaskResult,
  type Ticket,
  writeWhole,
} from './protocol.js';
import { OtherInput, withBytes } from './ranges.js';

const IDLE_MS = 20_000;
const JOBS_AHEAD_FOR_EACH_THREAD = 6;

export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(JSON.stringify(refusal));
  }
}

/** Each run has threads of its own, so it never meets another run's plugins, and their memory goes when it ends. */
interface Visit {
  readonly pool: ThreadPool;
  readonly stages: Map<string, Promise<PooledStage>>;
  tasks: number;
  idle?: NodeJS.Timeout;
}

export interface TaskRunner {
  /** Leaves the result in the shared folder. Throws Refused when this worker is not fit for the task. */
  run(ticket: Ticket): Promise<void>;
  close(): Promise<void>;
}

export function taskRunner(threads: number, onRun: (run: string) => void): TaskRunner {
  const name = `${os.hostname()}:${process.pid}`;
  const build = thisBuild();
  const visits = new Map<string, Visit>();
  const refused = (code: Refusal['code'], what: string): Refused =>
    new Refused({ code, message: `the worker ${name} ${what}` });

  async function inFolder<Result>({ folder }: Ticket, verb: string, work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } catch (error) {
      throw refused(
        'worker-folder',
        `cannot ${verb} the shared folder ${folder} (${errorCode(error) ?? messageOf(error)})`,
      );
    }
  }

  async function openStage(ticket: Ticket, { pool }: Visit): Promise<PooledStage> {
    const { stage, pluginChecksums } = await inFolder(
      ticket,
      'see',
      readValue<StageFile>(fileOf(ticket.folder, 'stage', ticket.stage)),
    );
    stage.plugins.forEach((url, index) => {
      let checksum: string;
      try {
        checksum = pluginChecksum(url);
      } catch (error) {
        throw refused('worker-plugins', `lacks a plugin: ${messageOf(error)}`);
      }
      if (checksum !== pluginChecksums[index])
        throw refused(
          'worker-plugins',
          `has other code for the plugin ${decodeURIComponent(url).replace(/\?t=\d+$/, '')}`,
        );
    });
    return pool.add({ ...stage, now: BigInt(ticket.now) }, () =>
      Promise.reject(new Error('a worker cannot ask the coordinator')),
    );
  }

  async function work(ticket: Ticket, visit: Visit): Promise<void> {
    if (!visit.stages.has(ticket.stage)) visit.stages.set(ticket.stage, openStage(ticket, visit));
    const stage = await (visit.stages.get(ticket.stage) as Promise<PooledStage>);
    const task = await inFolder(ticket, 'see', readValue<Task>(fileOf(ticket.folder, 'task', ticket.task)));
    const jobs = await withBytes(task).catch((error: unknown) => {
      throw error instanceof OtherInput ? refused('worker-input', 'cannot see an input file') : error;
    });
    const results: PackedResult[] = [];
    let failure: TaskResult['failure'];
    try {
      for await (const result of inOrder(each(jobs), () => threads * JOBS_AHEAD_FOR_EACH_THREAD, stage.submit))
        results.push(result);
    } catch (error) {
      // An error in the rows is a result, which no retry would change.
      if (!(error instanceof Stopped)) throw error;
      failure = error.diagnostic;
    }
    const result: TaskResult = { results, failure, now: ticket.now, worker: { name, threads: visit.pool.started } };
    await inFolder(ticket, 'write to', writeWhole(fileOf(ticket.folder, 'result', ticket.task), v8.serialize(result)));
  }

  async function leave(run: string): Promise<void> {
    const visit = visits.get(run);
    visits.delete(run);
    clearTimeout(visit?.idle);
    await visit?.pool.close();
  }

  return {
    async run(ticket) {
      if (ticket.build !== build)
        throw refused('worker-version', `runs Finishline ${build}, and this run ${ticket.build}`);
      if (!visits.has(ticket.run)) {
        for (const [run, { tasks }] of visits) if (tasks === 0 && visits.size > 1) void leave(run);
        visits.set(ticket.run, { pool: new ThreadPool(threads), stages: new Map(), tasks: 0 });
        onRun(ticket.run);
      }
      const visit = visits.get(ticket.run) as Visit;
      clearTimeout(visit.idle);
      visit.tasks++;
      try {
        await work(ticket, visit);
      } finally {
        if (--visit.tasks === 0) visit.idle = setTimeout(() => void leave(ticket.run), IDLE_MS);
      }
    },
    close: async () => void (await Promise.all([...visits.keys()].map(leave))),
  };
}

async function* each<Item>(items: readonly Item[]): AsyncGenerator<Item> {
  yield* items;
}

import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { errorCode, Failure, messageOf } from '../../../core/diagnostics/problems.js';
import { packageFolder } from '../../../version.js';
import type { Obstacle, TaskOrder } from '../cluster/protocol.js';
import type { PackedJob, PackedResult, PortableStage } from '../../stage/portable-stage.js';
import type { TakeTurn } from '../../stage/stage-work.js';
import { Stopped } from '../../stopped.js';
import type { FromThread, ToThread } from './protocol.js';

// Nearly all of a job's objects die with it, and a young generation that holds several jobs never has to copy them.
const YOUNG_GENERATION_MB = 48;
const JOBS_QUEUED_FOR_EACH_THREAD = 6;

interface Thread {
  readonly worker: Worker;
  /** The stages that it has prepared. */
  readonly ready: Set<number>;
  readonly jobs: Map<number, { readonly stage: number; resolve(result: unknown): void; reject(error: unknown): void }>;
}

export interface PooledStage {
  /** Some thread is ready for the stage, and short of work. */
  hasRoom(): boolean;
  submit(job: PackedJob): Promise<PackedResult>;
  /** For a cluster's worker: the thread reads the task and writes its result itself. */
  submitTask(order: TaskOrder): Promise<Obstacle | undefined>;
  forget(): void;
}

/** Worker threads, started with the first stage. */
export class ThreadPool {
  private readonly threads: Thread[] = [];
  private readonly turns = new Map<number, TakeTurn>();
  private serial = 0;
  private failure?: unknown;

  constructor(readonly size: number) {}

  get started(): number {
    return this.threads.length;
  }

  add(stage: PortableStage, takeTurn: TakeTurn): PooledStage {
    const key = ++this.serial;
    this.turns.set(key, takeTurn);
    while (!this.failure && this.threads.length < this.size) this.start();
    for (const thread of this.threads) send(thread, { type: 'stage', key, stage });
    const load = ({ ready, jobs }: Thread): number => jobs.size + (ready.has(key) ? 0 : JOBS_QUEUED_FOR_EACH_THREAD);
    const ask = <Result>(message: (id: number) => ToThread, transfer?: ArrayBuffer[]): Promise<Result> =>
      new Promise((resolve, reject) => {
        if (this.failure) throw this.failure;
        const thread = this.threads.reduce((best, other) => (load(other) < load(best) ? other : best));
        thread.jobs.set(++this.serial, { stage: key, resolve, reject });
        send(thread, message(this.serial), transfer);
      });
    return {
      // After a failure, `submit` is what reports it.
      hasRoom: () =>
        this.failure !== undefined || this.threads.some((thread) => load(thread) < JOBS_QUEUED_FOR_EACH_THREAD),
      submit(job) {
        if ('rows' in job || 'unread' in job.partition) return ask((id) => ({ type: 'job', key, id, job }));
        // A copy, since the source may still be reading from the buffer.
        const partition = { ...job.partition, bytes: new Uint8Array(job.partition.bytes) };
        return ask((id) => ({ type: 'job', key, id, job: { ...job, partition } }), [partition.bytes.buffer]);
      },
      submitTask: (order) => ask((id) => ({ type: 'task', key, id, order })),
      forget: () => {
        this.turns.delete(key);
        for (const thread of this.threads) {
          send(thread, { type: 'forget', key });
          // A stage that stopped early leaves jobs whose questions get no answer. They are no load.
          for (const [id, { stage: own }] of thread.jobs) if (own === key) thread.jobs.delete(id);
        }
      },
    };
  }

  /** Jobs under way are rejected with `reason`. */
  async close(reason: unknown = new Error('the threads were closed')): Promise<void> {
    this.fail(reason);
    await Promise.all(this.threads.map(({ worker }) => worker.terminate()));
  }

  private fail(reason: unknown): void {
    this.failure ??= reason;
    for (const { jobs } of this.threads) for (const { reject } of jobs.values()) reject(this.failure);
  }

  private start(): void {
    const worker = new Worker(path.join(packageFolder, 'dist/thread.js'), {
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    const thread: Thread = { worker, ready: new Set(), jobs: new Map() };
    worker.on('message', (message: FromThread) => {
      if (message.type === 'ready') return void thread.ready.add(message.key);
      if (message.type === 'question') {
        const reply = (answer: unknown): void => send(thread, { type: 'answer', id: message.id, answer });
        return void this.turns
          .get(message.key)?.(...message.turn)
          .then(reply, (error: unknown) => this.fail(error));
      }
      const job = thread.jobs.get(message.id);
      thread.jobs.delete(message.id);
      return message.type === 'result' ? job?.resolve(message.result) : job?.reject(new Stopped(message.diagnostic));
    });
    worker.on('error', (error) => {
      const cause = errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? 'it ran out of memory' : messageOf(error);
      this.fail(new Failure('thread', `a thread stopped: ${cause}`));
    });
    worker.on('exit', (code) => this.fail(new Failure('thread', `a thread ended early, with the code ${code}`)));
    this.threads.push(thread);
  }
}

function send({ worker }: Thread, message: ToThread, transfer: ArrayBuffer[] = []): void {
  worker.postMessage(message, transfer);
}

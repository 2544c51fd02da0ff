import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { errorCode, Failure, messageOf } from '../../data/problems.js';
import { packageFolder } from '../../version.js';
import type { PackedJob, PackedResult, PortableStage } from '../portable-stage.js';
import type { TakeTurn } from '../stage-work.js';
import { Stopped } from '../stopped.js';
import type { FromThread, ToThread } from './protocol.js';

// Nearly all of a job's objects die with it, and a young generation that holds several jobs never has to copy them.
const YOUNG_GENERATION_MB = 48;

interface Thread {
  readonly worker: Worker;
  readonly stages: Set<number>;
  readonly jobs: Map<number, { resolve(result: PackedResult): void; reject(error: unknown): void }>;
}

export interface PooledStage {
  submit(job: PackedJob): Promise<PackedResult>;
  forget(): void;
}

/** Worker threads, each started when the others are all busy. */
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
    return {
      submit: (job) =>
        new Promise((resolve, reject) => {
          if (this.failure) throw this.failure;
          const thread = this.leastBusy();
          if (!thread.stages.has(key)) send(thread, { type: 'stage', key, stage });
          thread.stages.add(key);
          const id = ++this.serial;
          thread.jobs.set(id, { resolve, reject });
          if ('rows' in job) return send(thread, { type: 'job', key, id, job });
          // A copy, since the source may still be reading from the buffer.
          const bytes = new Uint8Array(job.partition.bytes);
          send(thread, { type: 'job', key, id, job: { ...job, partition: { ...job.partition, bytes } } }, [
            bytes.buffer,
          ]);
        }),
      forget: () => {
        this.turns.delete(key);
        for (const thread of this.threads) if (thread.stages.delete(key)) send(thread, { type: 'forget', key });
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

  private leastBusy(): Thread {
    const [best] = this.threads.toSorted((left, right) => left.jobs.size - right.jobs.size);
    return best && (best.jobs.size === 0 || this.threads.length >= this.size) ? best : this.start();
  }

  private start(): Thread {
    const worker = new Worker(path.join(packageFolder, 'dist/thread.js'), {
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    const thread: Thread = { worker, stages: new Set(), jobs: new Map() };
    worker.on('message', (message: FromThread) => {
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
    return thread;
  }
}

function send({ worker }: Thread, message: ToThread, transfer: ArrayBuffer[] = []): void {
  worker.postMessage(message, transfer);
}

import { type ChildProcess, fork } from 'node:child_process';
import path from 'node:path';
import type { RunEvent } from '../../runtime/report.js';
import { Stopped } from '../../runtime/stopped.js';
import { packageFolder } from '../../version.js';
import type { EngineSettings, FromEngine, TaskName, ToEngine } from '../engine/task.js';
import type { Draft } from '../protocol.js';

interface Pending {
  resolve(answer: unknown): void;
  reject(error: unknown): void;
  onEvent?(event: RunEvent): void;
}

/** One child process, and the tasks that it has been given. */
export class EngineProcess {
  readonly ended: Promise<void>;
  isUsable = true;
  wasKilled = false;
  private readonly child: ChildProcess;
  private readonly pending = new Map<number, Pending>();
  private serial = 0;

  constructor(
    folder: string,
    private readonly settings: EngineSettings,
  ) {
    const entry = path.join(packageFolder, 'dist/studio-engine.js');
    this.child = fork(entry, { cwd: folder, execArgv: [], stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
    this.child.on('message', (message: FromEngine) => this.receive(message));
    this.ended = new Promise<void>((resolve) => this.child.on('exit', () => resolve()).on('error', () => resolve()));
    void this.ended.then(() => {
      this.isUsable = false;
      const message = this.wasKilled ? 'the work was stopped by force' : 'the process that ran the graph has ended';
      const hint = this.wasKilled
        ? undefined
        : "a plugin or a script may have crashed; the studio's terminal says more";
      const error = new Stopped({ severity: 'error', code: 'engine-ended', message, hint });
      for (const { reject } of this.pending.values()) reject(error);
    });
  }

  ask(name: TaskName, request: Draft, signal: AbortSignal, onEvent?: Pending['onEvent']): Promise<unknown> {
    signal.throwIfAborted();
    const id = ++this.serial;
    const abort = (): void => this.send({ id, name: 'abort' });
    signal.addEventListener('abort', abort);
    this.send({ id, name, request, settings: this.settings });
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject, onEvent })).finally(() => {
      signal.removeEventListener('abort', abort);
      this.pending.delete(id);
      if (!this.isUsable) this.retire();
    });
  }

  /** Ends once it has answered what it was asked. */
  retire(): void {
    this.isUsable = false;
    if (this.pending.size === 0 && this.child.connected) this.child.disconnect();
  }

  kill(): void {
    this.isUsable = false;
    this.wasKilled = true;
    this.child.kill('SIGKILL');
  }

  private send(message: ToEngine): void {
    // A process that has gone is dealt with at its exit.
    this.child.send(message, () => {});
  }

  private receive(message: FromEngine): void {
    const pending = this.pending.get(message.id);
    if (message.type === 'event') pending?.onEvent?.(message.event);
    else if (message.type === 'answer') pending?.resolve(message.answer);
    else pending?.reject(new Stopped(message.diagnostic));
  }
}

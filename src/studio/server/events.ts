import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { Project, StudioEvent } from '../protocol.js';

const LEAST_PAUSE_MILLISECONDS = 300;
const FLUSH_MILLISECONDS = 100;

export interface Events {
  publish(event: StudioEvent): void;
  /** Waits until what has been published is on its way. */
  flush(): Promise<void>;
  /** Answers with the latest event of each subject, and then each new one. */
  stream(context: Context): Response;
}

/**
 * Looks at the project for as long as a page listens. It polls, since `fs.watch` misses changes on shared drives and
 * cannot leave out node_modules.
 */
export function createEvents(scan: () => Promise<Project>): Events {
  const listeners = new Set<(data: string) => void>();
  const latest = new Map<string, string>();
  let isPolling = false;

  function publish(event: StudioEvent): void {
    const [subject, data] = [event.type === 'run' ? `run ${event.run.draft.file}` : event.type, JSON.stringify(event)];
    if (latest.get(subject) === data) return;
    latest.set(subject, data);
    for (const listener of listeners) listener(data);
  }

  async function poll(): Promise<void> {
    isPolling = true;
    while (listeners.size > 0) {
      const started = performance.now();
      publish({ type: 'project', project: await scan() });
      await sleep(LEAST_PAUSE_MILLISECONDS + 5 * (performance.now() - started), undefined, { ref: false });
    }
    latest.delete('project');
    isPolling = false;
  }

  const stream = (context: Context): Response =>
    streamSSE(context, async (output) => {
      const listener = (data: string): void => void output.writeSSE({ data, retry: 1000 });
      latest.forEach(listener);
      listeners.add(listener);
      if (!isPolling) void poll();
      await new Promise<void>((resolve) => output.onAbort(resolve));
      listeners.delete(listener);
    });

  return { publish, flush: () => (listeners.size > 0 ? sleep(FLUSH_MILLISECONDS) : Promise.resolve()), stream };
}

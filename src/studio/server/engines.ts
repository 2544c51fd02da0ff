import type { EngineSettings } from '../engine/task.js';
import type { Draft, GraphCalls } from '../protocol.js';
import { EngineProcess } from './engine-process.js';

const PATIENCE_MILLISECONDS = 5000;

/** Checks have a process of their own, so that a slow preview does not hold up typing. */
const lanes = {
  catalog: 'check',
  analyse: 'check',
  lineage: 'check',
  rows: 'preview',
  samples: 'preview',
  profile: 'preview',
  closeCalls: 'preview',
  draftOntology: 'preview',
} as const;

export interface Engines {
  ask(name: keyof GraphCalls, request: Draft, signal: AbortSignal): Promise<unknown>;
  /** A process for one run. */
  start(): EngineProcess;
  /** Later calls get new processes, which import plugins afresh. */
  renew(): void;
  close(): Promise<void>;
  kill(): void;
}

export function createEngines(folder: string, settings: EngineSettings): Engines {
  const current = new Map<string, EngineProcess>();
  const living = new Set<EngineProcess>();

  function start(): EngineProcess {
    const engine = new EngineProcess(folder, settings);
    living.add(engine);
    void engine.ended.then(() => living.delete(engine));
    return engine;
  }

  async function ask(name: keyof GraphCalls, request: Draft, signal: AbortSignal): Promise<unknown> {
    const last = current.get(lanes[name]);
    const engine = last?.isUsable ? last : start();
    current.set(lanes[name], engine);
    // Work that ignores its abort, such as a plugin in an endless loop, would block all that follows.
    let timer: NodeJS.Timeout | undefined;
    const losePatience = (): void => void (timer = setTimeout(() => engine.kill(), PATIENCE_MILLISECONDS));
    signal.addEventListener('abort', losePatience);
    try {
      return await engine.ask(name, request, signal);
    } catch (error) {
      if (engine.wasKilled && !signal.aborted) return await ask(name, request, signal);
      throw error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', losePatience);
    }
  }

  return {
    ask,
    start,
    renew: () => current.forEach((engine) => engine.retire()),
    kill: () => living.forEach((engine) => engine.kill()),
    async close() {
      for (const engine of living) engine.retire();
      await Promise.all([...living].map(({ ended }) => ended));
    },
  };
}

import { isPublicNominatim } from '../../plugin/http.js';
import type { Transport } from './transport.js';

/** The pace of one origin, which every node of the run shares. */
export interface Lane {
  /** Whether the server has answered in this run, so that a refused connection may be a restart. */
  hasAnswered: boolean;
  limitTo(rate: number): void;
  /** Holds back every request, as `Retry-After` asks. */
  pause(milliseconds: number): void;
  inTurn<Result>(send: () => Promise<Result>): Promise<Result>;
}

function createLane(clock: Pick<Transport, 'now' | 'wait'>, isPublic: boolean): Lane {
  let interval = isPublic ? 1000 : 0;
  let last = -Infinity;
  let pausedUntil = -Infinity;
  let queue: Promise<unknown> = Promise.resolve();

  async function awaitTurn(): Promise<void> {
    const remaining = (): number => Math.max(last + interval, pausedUntil) - clock.now();
    for (let wait = remaining(); wait > 0; wait = remaining()) await clock.wait(wait);
    last = clock.now();
  }

  return {
    hasAnswered: false,
    limitTo: (rate) => void (interval = Math.max(interval, 1000 / rate)),
    pause: (milliseconds) => void (pausedUntil = Math.max(pausedUntil, clock.now() + milliseconds)),
    inTurn(send) {
      const turn = queue.then(awaitTurn);
      const sent = turn.then(send);
      // The public server gets one connection, and a full second after each reply whatever connecting took.
      const done = isPublic ? sent.finally(() => (last = clock.now())) : turn;
      queue = done.catch(() => {});
      return sent;
    },
  };
}

export function createLanes(clock: Pick<Transport, 'now' | 'wait'>): (url: string) => Lane {
  const lanes = new Map<string, Lane>();
  return (text) => {
    const url = new URL(text);
    const isPublic = isPublicNominatim(url);
    const name = isPublic ? 'public' : url.origin;
    const lane = lanes.get(name) ?? createLane(clock, isPublic);
    lanes.set(name, lane);
    return lane;
  };
}

// A 403 or a 500 may be about the server, or about that one request. Only the replies to other requests tell.
import type { Entry } from './progress.js';
import type { StoredRequest } from './segments.js';

/** A failure that is older has outlasted a night, and a usual outage. */
const LASTING_MILLISECONDS = 12 * 3600 * 1000;
/** As many failures in a row are an outage. A server that comes back among them gets their rows out of order. */
const MOST_DOUBTS = 20;
const MOST_LASTING_DOUBTS = 500;

export interface Doubt {
  readonly request: StoredRequest;
  readonly entry: Entry;
}

export const setAside = (entry: Entry): Entry => ({
  ...entry,
  state: 'refused',
  reason: `${entry.reason} (again, while it accepted later requests)`,
});

/** The failed requests past which a delivery has gone on. */
export class Doubts {
  private open: readonly Doubt[] = [];
  private isLasting = false;

  /** `isWary` once a request has failed in two commands. Until then, a failure is taken for the start of an outage. */
  constructor(private isWary: boolean) {}

  get all(): readonly Doubt[] {
    return this.open;
  }

  private covers({ doubt }: Entry): boolean {
    return doubt === 'likely' || (doubt === 'unlikely' && this.isLasting);
  }

  /** Whether the delivery may go on. `since` is when the request failed in an earlier command, if it did. */
  admit(doubt: Doubt, since: number | undefined): boolean {
    this.isLasting ||= since !== undefined && Date.now() - since > LASTING_MILLISECONDS;
    if (!this.covers(doubt.entry)) return false;
    this.isWary ||= since !== undefined;
    if (!this.isWary) return false;
    this.open = [...this.open, doubt];
    return this.open.length < (this.isLasting && doubt.entry.doubt === 'likely' ? MOST_LASTING_DOUBTS : MOST_DOUBTS);
  }

  /** Gives those of `doubts` that no other request has taken yet. */
  take(doubts: readonly Doubt[]): Doubt[] {
    const taken = this.open.filter((doubt) => doubts.includes(doubt));
    if (taken.length > 0) this.open = this.open.filter((doubt) => !taken.includes(doubt));
    return taken;
  }

  /** For a server that has turned out to fail by chance. */
  relax(): void {
    this.isWary = this.isLasting = false;
  }
}

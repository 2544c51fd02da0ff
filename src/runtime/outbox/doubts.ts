// A 403 or a 500 may be about the server, or about that one request. Only the replies to other requests tell.
import type { Entry } from './progress.js';
import type { StoredRequest } from './segments.js';

/** As many failures in a row are an outage. */
const MOST_DOUBTS = 20;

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

  /** `isWary` once a request has failed in two commands. Until then, a failure is taken for the start of an outage. */
  constructor(private isWary: boolean) {}

  get all(): readonly Doubt[] {
    return this.open;
  }

  /** Whether the delivery may go on. */
  admit(doubt: Doubt, hadFailed: boolean): boolean {
    if (!doubt.entry.isDoubtful) return false;
    this.isWary ||= hadFailed;
    if (!this.isWary) return false;
    this.open = [...this.open, doubt];
    return this.open.length < MOST_DOUBTS;
  }

  /** Gives those of `doubts` that no other request has taken yet. */
  take(doubts: readonly Doubt[]): Doubt[] {
    const taken = this.open.filter((doubt) => doubts.includes(doubt));
    if (taken.length > 0) this.open = this.open.filter((doubt) => !taken.includes(doubt));
    return taken;
  }

  /** For a server that has turned out to fail by chance. */
  relax(): void {
    this.isWary = false;
  }
}

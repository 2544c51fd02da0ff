import type { HttpClientOptions } from './http.js';

/** Where and how requests are delivered. Plain data, which is stored with them. */
export interface Destination extends Pick<HttpClientOptions, 'auth' | 'rate' | 'retries' | 'timeout'> {
  /** Each `{name}` in it is filled from a request's `path`. */
  readonly url: string;
  readonly method: string;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  readonly concurrency: number;
  /** Statuses that mean that a request was accepted, or refused for good, whatever they mean otherwise. */
  readonly acceptOn: readonly number[];
  readonly refuseOn: readonly number[];
}

export interface QueuedRequest {
  readonly rows: number;
  /** Where its rows come from, such as `in.csv:2-101`. */
  readonly lines: string;
  /** The percent-encoded text for each `{name}` of the URL. */
  readonly path?: Readonly<Record<string, string>>;
  /** Encoded, to be added to the URL's query. */
  readonly query?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
}

export interface QueueOptions {
  /** That of the bodies, unless a header gives one. */
  readonly contentType?: string;
  /**
   * Headers, and `?name` for the query, that the run has computed, such as from a login. They are stored only as
   * references to secrets.
   */
  readonly credentials: Readonly<Record<string, string>>;
}

export interface RequestQueue {
  add(request: QueuedRequest): Promise<void>;
  end(): Promise<void>;
}

/** Requests that are sent once the run is committed, and kept until they are accepted. */
export interface Outbox {
  /** Once for a node. */
  open(destination: Destination, options: QueueOptions): Promise<RequestQueue>;
}

/** The counts that the outbox keeps for a node, beside those of its HTTP client. */
export const outboxCounts = {
  delivered: 'Rows that the server accepted.',
  refused: 'Rows that the server refused, and which are kept.',
  waiting: 'Rows that could not be sent, and which are kept.',
} as const;

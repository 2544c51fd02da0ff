export interface HttpRequest {
  readonly url: string;
  /** GET by default. */
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
}

export interface HttpReply {
  /** Where the reply came from, after any redirects. */
  readonly url: string;
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

export interface HttpClientOptions<Answer> {
  /**
   * Makes sense of the last reply to a request, whatever its status. A reply on which it throws is never cached:
   * BadValue makes a bad row, and Failure fails the run. Equal requests share one answer.
   */
  read(reply: HttpReply): Answer;
  /** The most requests a second. Of the nodes that call one origin, the lowest rate holds for all. */
  readonly rate?: number;
  /** Further tries after a time-out, a reset, a 429 or a 5xx. */
  readonly retries: number;
  /** Seconds for one try. */
  readonly timeout: number;
  /** Whether a request may be merged, retried, cached and sent by a preview. By default only GET and HEAD may. */
  readonly idempotent?: boolean;
  /** How long replies are kept: for some days, or until a run succeeds and an hour at most. */
  readonly keep: { readonly days: number } | 'until-success' | 'never';
  /** With this advice, a server that cannot be reached at all fails the run and makes no bad row. */
  readonly unreachableHint?: string;
}

export interface HttpClient<Answer> {
  /** False when this run would not send such a request: a POST in a preview or a dry run. */
  sends(method: string): boolean;
  /** Rejects with BadValue when no reply came, and with Failure when the run cannot go on. */
  request(request: HttpRequest): Promise<Answer>;
  /** Gives up the requests under way, and counts the others for the summary. */
  close(): void;
}

/** Pacing, retries, the cache, mocks and recordings all happen behind it. */
export interface Http {
  client<Answer>(options: HttpClientOptions<Answer>): HttpClient<Answer>;
}

export interface HttpRequest {
  readonly url: string;
  /** In capitals; GET by default. */
  readonly method?: string;
  /** By lower-case name. */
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

/** A reply whose body has yet to come. It must be closed. */
export interface StreamedReply extends Omit<HttpReply, 'body'> {
  /** The bytes as they are sent. A cut or a silence throws an Interruption. */
  readonly body: AsyncIterable<Uint8Array>;
  /** Where the status is worth another try: the milliseconds that the server asks to wait first. */
  readonly pause?: number;
  /** Given a local file that holds the body, gives one in which its `Content-Encoding` is undone. */
  unpacked(file: string): Promise<string>;
  close(): void;
}

/** Client credentials. */
export interface OAuth2 {
  readonly tokenUrl: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope?: string;
  /** Further fields of the request for a token. */
  readonly params?: Readonly<Record<string, string>>;
  /** By default the header. */
  readonly credentialsIn?: 'header' | 'body';
}

export interface HttpClientOptions {
  /** Every request gets a token, which caches and recordings never see. */
  readonly auth?: { readonly oauth2: OAuth2 };
  /** `unchanged` follows only a 307 or a 308 within the origin, and gives any other redirect as the reply. */
  readonly redirects?: 'all' | 'unchanged';
  /** The most requests a second. Of the nodes that call one origin, the lowest rate holds for all. */
  readonly rate?: number;
  /** Further tries after a time-out, a reset, a 429 or a 5xx. */
  readonly retries: number;
  /** Seconds for one try. */
  readonly timeout: number;
  /** Whether sending a request twice does no harm, so that it may be retried. By default, if it is `readOnly`. */
  readonly idempotent?: boolean;
  /**
   * Whether a request changes nothing, so that it may be merged, cached, and sent by a preview or a dry run.
   * By default GET and HEAD are, unless `idempotent` is false.
   */
  readonly readOnly?: boolean;
  /** How long replies are kept: for some days, or until a run of the graph succeeds and an hour at most. */
  readonly keep: { readonly days: number } | 'until-success';
  /** With this advice, a server that cannot be reached at all fails the run and makes no bad row. */
  readonly unreachableHint?: string;
  /** How the server's operator can reach the user. It is added to the User-Agent. */
  readonly contact?: string;
}

/** Requests whose replies belong together, such as the pages of a list. */
export interface HttpSeries {
  request: HttpClient['request'];
  /** Says that the last reply has been read. Only then can the cache give these replies to a later run. */
  complete(): Promise<void>;
}

export interface HttpClient {
  /** False when this run would not send such a request: a POST in a preview or a dry run. */
  sends(method: string): boolean;
  /** True when the request would be merged with one that this run has made, and so costs nothing. */
  merges(request: HttpRequest): boolean;
  /**
   * `read` makes sense of the last reply, whatever its status; a reply on which it throws is never cached.
   * Rejects with BadValue when no reply came, and with Failure when the run cannot go on.
   */
  request<Answer>(request: HttpRequest, read: (reply: HttpReply) => Answer): Promise<Answer>;
  /** All its replies come from the cache, or none does. `rule` stands for how the requests after `first` are chosen. */
  series(first: HttpRequest, rule: string): Promise<HttpSeries>;
  /** The status and the start of the body, on one line and without secrets. */
  describe(reply: HttpReply): string;
  /** The body without secrets. */
  maskedBody(reply: HttpReply): string;
}

/** Pacing, retries, the cache, mocks and recordings all happen behind it. */
export interface Http {
  client(options: HttpClientOptions): HttpClient;
}

/** The counts that a client keeps for its node. */
export const httpCounts = {
  requests: 'Requests that were sent, retries included.',
  retries: 'Requests that were tried again.',
  cached: 'Replies that came from the cache.',
} as const;

/** Judged by its lower-case name. */
export const isCredentialHeader = (name: string): boolean =>
  /auth|cookie|key|token|secret|password|signature|session/.test(name);

/** The OpenStreetMap Foundation's geocoder, whose usage policy the client keeps to. */
export const isPublicNominatim = ({ hostname }: URL): boolean =>
  /^nominatim\.(openstreetmap|osm)\.org\.?$/.test(hostname);

type ExampleRows = readonly Readonly<Record<string, unknown>>[];

/** Shown in the reference and run as a test, in an empty folder. */
export interface ActionExample {
  readonly title: string;
  readonly params: Readonly<Record<string, unknown>>;
  /** The input rows, or the rows of each named input. */
  readonly input?: ExampleRows | Readonly<Record<string, ExampleRows>>;
  /** Files that exist beforehand: text, or a value that is saved as JSON. */
  readonly files?: Readonly<Record<string, unknown>>;
  /** Further nodes of the graph. The example's own node has the id `example`. */
  readonly nodes?: readonly Readonly<Record<string, unknown>>[];
  readonly after?: readonly string[];
  /** Replies to requests, by URL. */
  readonly http?: readonly {
    readonly url: string;
    readonly method?: string;
    readonly status?: number;
    readonly body: unknown;
  }[];
  /** The rows that leave the node, or the node that `outputOf` names. */
  readonly output?: ExampleRows;
  readonly outputOf?: string;
  /** The text of files afterwards. */
  readonly written?: Readonly<Record<string, string>>;
}

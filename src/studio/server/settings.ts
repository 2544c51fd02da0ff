export interface StudioOptions {
  /** The project. No file outside it is served or saved. */
  readonly folder: string;
  readonly home: string;
  /** By default, any that is free. */
  readonly port?: number;
  readonly clearance?: readonly string[];
  readonly variables?: Readonly<Record<string, string>>;
  /** A URL with `{z}`, `{x}` and `{y}`. */
  readonly tiles?: string;
}

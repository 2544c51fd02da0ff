import type { Database } from '../database/define-database.js';
import type { TableName } from '../database/table.js';
import type { CheckContext } from './check-context.js';

/** Something outside a run that one graph may write and another read. */
export type Resource =
  /** An absolute path, glob or URL. In one that is written, `{name}` may stand for a value. */
  | { readonly kind: 'file'; readonly path: string }
  | { readonly kind: 'table'; readonly database: Database; readonly table: TableName }
  /** Without a name, it may be any ontology of the graph's folder. */
  | { readonly kind: 'objects'; readonly ontology?: string };

export interface Touches {
  readonly reads?: readonly Resource[];
  readonly writes?: readonly Resource[];
}

export interface TouchContext extends Pick<CheckContext, 'databaseEngines' | 'resolve'> {
  /** The node's input, where the graph itself spells it out. */
  readonly inlineRows?: readonly unknown[];
}

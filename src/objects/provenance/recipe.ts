import type { Shape } from './shapes.js';

/**
 * How one node's objects were made: all that is the same for each of its rows. It is stored once for each write, as
 * JSON, and each claim has only what differs, in its trail. A change to it is a change to the store's format.
 */
export interface Recipe {
  /** The graph's file. */
  readonly file: string;
  readonly steps: readonly RecipeStep[];
  /** The index of the step behind each property that the write gives. */
  readonly properties: readonly (readonly [property: string, step: number])[];
  /** Of the files that the node read by itself, those that have no column for some properties. */
  readonly absent?: readonly { readonly properties: readonly string[]; readonly files: readonly string[] }[];
  /** Those of the claims' trails. */
  readonly shapes?: readonly Shape[];
}

/** A column where a node makes it, or where its rows may be swapped for others. Steps refer to each other by index. */
export interface RecipeStep {
  readonly node: string;
  readonly action: string;
  /** Null stands for the row itself, as `count(*)` reads it. */
  readonly column: string | null;
  /** As the node's plan declares it. Without it, nothing is known. */
  readonly trace?: 'rows' | 'lines' | 'source';
  /** The file, table or service behind it. */
  readonly source?: string;
  readonly expressions?: readonly string[];
  /** It is the first of `inputs` that the row has, unchanged. */
  readonly isCopy?: boolean;
  readonly inputs?: readonly RecipeInput[];
  /** Other columns of the same node that it is computed from. */
  readonly own?: readonly RecipeLink[];
  /** The input's row itself, for a group's column that reads no column. */
  readonly row?: number;
  /** The columns that each Lookup node gives to the expression of that number: at one `site`, or else at any. */
  readonly lookups?: readonly {
    readonly expression: number;
    readonly table: string;
    readonly site?: number;
    readonly steps: number[];
  }[];
  /** Of a reader: the same column at each node that wrote one of its files. */
  readonly written?: readonly { readonly writer: string; readonly step: number }[];
  /** What else it rests on, and cannot be followed. */
  readonly gaps?: readonly string[];
}

export interface RecipeLink {
  readonly step: number;
  /** The number of the expression that reads it, and its place among that one's columns. A mark may leave it out. */
  readonly read?: readonly [expression: number, place: number];
}

export interface RecipeInput extends RecipeLink {
  readonly input: string;
  /** The rows of this input have no mark that says so. */
  readonly isMain: boolean;
  readonly column: string | null;
}

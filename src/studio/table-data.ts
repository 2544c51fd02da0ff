export interface Column {
  readonly name: string;
  readonly type: string;
}

/** A value for showing. Long texts and collections are cut; `size` counts all entries. */
export type Cell =
  | null
  | string
  | { readonly kind: 'list' | 'record'; readonly size: number; readonly entries: readonly (readonly [string, Cell])[] };

export interface TableData {
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Cell[])[];
}

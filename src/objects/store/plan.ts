export type Change = 'added' | 'changed' | 'removed';

export interface Difference {
  readonly property: string;
  /** As text. */
  readonly before: string | null;
  readonly after: string | null;
}

export interface Sample {
  readonly change: Change;
  readonly key: string;
  /** `file:line` */
  readonly source?: string;
  readonly differences: readonly Difference[];
}

export interface Counts {
  readonly added: number;
  readonly changed: number;
  readonly unchanged: number;
  readonly removed: number;
}

/** What a run would do, or did, to one ontology. The counts cover all objects, the samples only those within clearance. */
export interface StorePlan extends Counts {
  readonly ontology: string;
  /** How many claims change while their objects stay as they are, if any do. */
  readonly outranked?: number;
  readonly samples: readonly Sample[];
  /** How many of the added, changed and removed objects are outside the clearance. */
  readonly withheld: number;
  readonly markings: readonly { readonly from: string; readonly to: string; readonly objects: number }[];
  readonly brokenLinks: readonly {
    readonly property: string;
    readonly target: string;
    readonly rows: number;
    /** `file:line` of the first. */
    readonly source: string;
  }[];
  /** How its stored definition changes, one phrase each. */
  readonly definition: readonly string[];
}

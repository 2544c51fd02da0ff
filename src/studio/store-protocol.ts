// What the page and the server say to each other about the store. Types only.
import type { Bounds, LinkEnd, Operator, Points } from '../objects/read/index.js';
import type { Change, Difference, StorePlan } from '../objects/store/plan.js';
import type { Cell, Column, TableData } from './table-data.js';

export type { Bounds, Difference, LinkEnd, Operator, Points };

/** A text for each part. */
export type Key = readonly string[];

export interface StoredOntology {
  readonly name: string;
  readonly description?: string;
  readonly parent?: string;
  readonly objects: number;
  readonly withheld: number;
  readonly properties: readonly Column[];
}

export interface Filter {
  readonly property: string;
  /** `has` finds a part of a text, or an element of an array. */
  readonly test: 'eq' | 'neq' | 'gt' | 'gte' | 'lt' | 'lte' | 'has' | 'empty' | 'filled';
  readonly value: string;
}

/** The objects in view. */
export interface Selection {
  readonly ontology: string;
  readonly search?: string;
  readonly filters?: readonly Filter[];
  readonly bounds?: Bounds;
  readonly sortBy?: string;
  readonly descending?: boolean;
}

export interface Named {
  readonly ontology: string;
  readonly key: Key;
  readonly title: string;
}

export interface ObjectPage extends TableData {
  readonly keys: readonly Key[];
  readonly matches: number;
  /** By a column's name: the keys in its cells, or the first of an array, each with the object that it links to. */
  readonly targets: Readonly<Record<string, readonly (readonly [key: Cell, target: Named])[]>>;
}

/** A run that changed the store: that of a graph, a rollback or a correction. */
export interface StoreRun {
  readonly run: string;
  readonly time: string;
  readonly graph?: string;
  readonly undoes?: string;
  readonly editor?: string;
}

export interface ObjectVersion extends StoreRun {
  readonly change: Change | 'written';
  readonly source: string | null;
  readonly reason?: string;
  readonly differences: readonly Difference[];
}

export interface Property extends Column {
  readonly value: Cell;
  /** Whole, as a correction takes it. */
  readonly text: string | null;
  readonly isKey: boolean;
  /** Whose claim it is. */
  readonly source?: string;
  readonly isDisputed: boolean;
}

export interface LinkPage {
  readonly objects: readonly Named[];
  readonly total: number;
}

export interface ObjectDetails {
  /** Absent where it has been removed. */
  readonly current?: Named & {
    readonly marking: string;
    readonly version: number;
    readonly properties: readonly Property[];
  };
  /** Newest first. */
  readonly versions: readonly ObjectVersion[];
  readonly withheld: number;
  readonly links: readonly (LinkEnd & LinkPage)[];
}

export interface ShownClaim {
  readonly source: string;
  readonly value: Cell;
  readonly hasWon: boolean;
  readonly run: string;
  readonly time: string;
  /** The graph, expressions, replies and lines behind it, or who corrected it and why. */
  readonly facts: readonly (readonly [label: string, text: string])[];
}

export interface Listing<Item> {
  readonly items: readonly Item[];
  readonly hasMore: boolean;
  readonly withheld: number;
}

export interface ShownConflict extends Named {
  readonly property: string;
  /** The winner first. */
  readonly claims: readonly { readonly source: string; readonly value: Cell }[];
}

export interface ShownChange extends Named {
  /** `unchanged` where only a claim that does not count has changed. */
  readonly change: Change | 'unchanged';
  readonly differences: readonly Difference[];
}

interface ObjectName {
  readonly ontology: string;
  readonly key: Key;
}

interface Paging {
  readonly offset?: number;
  readonly limit?: number;
}

export interface Correction extends ObjectName {
  readonly property: string;
  /** NULL sets NULL. Without it, the correction is taken back. */
  readonly text?: string | null;
  readonly reason: string;
  /** The one that the user was looking at. */
  readonly version: number;
}

export interface StoreCalls {
  ontologies(request: object): readonly StoredOntology[];
  objects(request: Selection & Paging): ObjectPage;
  points(request: Selection & Pick<Paging, 'limit'>): Points;
  object(request: ObjectName): ObjectDetails;
  links(request: ObjectName & Paging & { link: LinkEnd }): LinkPage;
  why(request: ObjectName & { property: string }): readonly ShownClaim[];
  correct(request: Correction): null;
  conflicts(request: Paging & { ontology: string; property?: string }): Listing<ShownConflict>;
  /** Newest first. */
  storeRuns(request: object): readonly StoreRun[];
  changes(request: Paging & { run: string }): Listing<ShownChange>;
  rollBack(request: { run: string; isDry: boolean }): { readonly run: string; readonly plans: readonly StorePlan[] };
}

/** `api/download` is a GET, with these as JSON in `request`. */
export interface Download extends Selection {
  readonly format: 'csv' | 'jsonl' | 'geojson';
}

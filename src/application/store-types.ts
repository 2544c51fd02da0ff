// The types of `openStore`. They import nothing, so that a program's compiler needs no more than this file for them.

/** Filled in by the declarations that `finishline store types` writes. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface StoredOntologies {}

type Scalar = string | number | bigint | boolean;

/** What is known of an ontology without those declarations. */
interface AnyOntology {
  object: Record<string, unknown>;
  key: Scalar | Readonly<Record<string, unknown>>;
  keyProperties: never;
  links: Record<string, string>;
}

export type DefaultOntologies = keyof StoredOntologies extends never ? Record<string, AnyOntology> : StoredOntologies;

type Part<All, Name, Field extends keyof AnyOntology> = Name extends keyof All
  ? All[Name] extends Record<Field, infer Found>
    ? Found
    : never
  : never;

type NameIn<All> = keyof All & string;
type ObjectOf<All, Name> = Part<All, Name, 'object'>;
type KeyOf<All, Name> = Part<All, Name, 'key'>;
type LinksOf<All, Name> = Part<All, Name, 'links'>;
type PropertyOf<All, Name> = Exclude<keyof ObjectOf<All, Name> & string, '_marking'>;

interface AnyOperators<Value> {
  /** Whether it has no value. */
  readonly is?: null | (Value & boolean);
  readonly not?: Filter<Value>;
}

type ScalarOperators<Value> = AnyOperators<Value> & {
  readonly [Operator in 'eq' | 'neq' | 'isdistinct' | 'gt' | 'gte' | 'lt' | 'lte']?: Value;
} & { readonly in?: readonly Value[] } & ([Value] extends [string]
    ? { readonly [Operator in 'like' | 'ilike' | 'match' | 'imatch']?: string }
    : unknown);

/** A value stands for `eq`, and `null` for `is: null`. */
export type Filter<Value> = unknown extends Value
  ? unknown
  : | null
    | ([Value] extends [Scalar | Uint8Array]
        ? Value | ScalarOperators<Value>
        : [Value] extends [readonly (infer Element)[]]
          ? AnyOperators<Value> & { readonly [Operator in 'cs' | 'cd' | 'ov']?: readonly NonNullable<Element>[] }
          : [Value] extends [ReadonlyMap<unknown, infer Entry>]
            ? AnyOperators<Value> & { readonly fields?: Where<Record<string, Entry>> }
            : AnyOperators<Value> & { readonly fields?: Where<Value> });

type AllOf<Found> = {
  readonly [Property in keyof Found]?: unknown extends Found[Property] ? unknown : Filter<NonNullable<Found[Property]>>;
};

/** All the filters of an object must hold, and of an array any one object. */
export type Where<Found> = AllOf<Found> | readonly AllOf<Found>[];

type OrderBy<Found> =
  `${keyof Found & string}${'' | `->${string}`}${'' | '.asc' | '.desc'}${'' | '.nullsfirst' | '.nullslast'}`;

export interface ObjectCriteria<Found> {
  readonly where?: Where<Found>;
  /** Words, each of which some value must hold, whatever the case and accents. */
  readonly search?: string;
  readonly bbox?: readonly [west: number, south: number, east: number, north: number];
  /** The GEOPOINT that `bbox` is about; by default the first. */
  readonly geometry?: keyof Found & string;
}

export interface ObjectQuery<Found> extends ObjectCriteria<Found> {
  /** Such as `'seats.desc'`. By default the key. */
  readonly order?: OrderBy<Found> | readonly OrderBy<Found>[];
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string | null;
}

export interface ObjectPage<Found> {
  readonly objects: Found[];
  readonly next: string | null;
}

interface Happening {
  readonly change: 'added' | 'changed' | 'removed';
  readonly run: string;
  readonly time: string;
}

export interface ObjectVersion<Found> extends Omit<Happening, 'change'> {
  /** `written` is added or changed: any version before it has been pruned. */
  readonly change: Happening['change'] | 'written';
  readonly ontology: string;
  /** The input lines that its run brought, as `file:line`. */
  readonly source: string | null;
  /** The run that a rollback took back. */
  readonly undoes?: string;
  /** Of a correction. */
  readonly editor?: string;
  readonly reason?: string;
  /** Null for a removal. */
  readonly object: Found | null;
}

export type ObjectChange<All> = {
  [Name in NameIn<All>]: Happening & {
    readonly ontology: Name;
    readonly key: KeyOf<All, Name>;
    /** Null for a removal. */
    readonly object: ObjectOf<All, Name> | null;
  };
}[NameIn<All>];

export interface ChangesQuery<All> {
  /** The id of a run. By default, the empty store. */
  readonly since?: string;
  readonly ontology?: NameIn<All>;
  readonly limit?: number;
  readonly cursor?: string | null;
}

export interface ValueClaim<Value> {
  /** `edit` for a correction, which also has an editor and a reason. */
  readonly source: string;
  readonly value: Value | null;
  readonly run: string;
  readonly editor?: string;
  readonly reason?: string;
  readonly origins: readonly { readonly file: string; readonly line: number }[];
}

export interface ValueExplanation<Value> {
  readonly value: Value;
  /** The one whose claim won. */
  readonly source: string | null;
  readonly claims: readonly ValueClaim<Value>[];
}

export interface ValueConflict<Key> {
  readonly key: Key;
  readonly property: string;
  /** The winner first. */
  readonly claims: readonly { readonly source: string; readonly value: unknown }[];
}

export interface ObjectEdit<Editable> {
  readonly set?: Partial<Editable>;
  /** Takes back the corrections of these properties. */
  readonly unset?: readonly (keyof Editable & string)[];
  readonly reason: string;
  /** In whose name it is recorded. By default, the system's user. */
  readonly editor?: string;
  /** What `version` gave. The edit is refused if the object has changed since. */
  readonly version?: number;
}

export interface StoreOptions {
  /** By default `FINISHLINE_HOME`, or else `./.finishline`. */
  readonly home?: string;
  /** The labels that may be read beside PUBLIC. */
  readonly clearance?: readonly string[];
  /** After which a query is stopped. By default 10. */
  readonly querySeconds?: number;
}

/** The stored objects within a clearance. Each call sees the last commit. */
export interface Store<All = DefaultOntologies> {
  get<Name extends NameIn<All>>(ontology: Name, key: KeyOf<All, Name>): Promise<ObjectOf<All, Name> | undefined>;
  find<Name extends NameIn<All>>(
    ontology: Name,
    query?: ObjectQuery<ObjectOf<All, Name>>,
  ): Promise<ObjectPage<ObjectOf<All, Name>>>;
  /** Every match, read a page at a time. */
  all<Name extends NameIn<All>>(
    ontology: Name,
    query?: Omit<ObjectQuery<ObjectOf<All, Name>>, 'limit' | 'cursor'>,
  ): AsyncIterable<ObjectOf<All, Name>>;
  count<Name extends NameIn<All>>(ontology: Name, criteria?: ObjectCriteria<ObjectOf<All, Name>>): Promise<number>;
  /** `link` is a property of the object, or `ONTOLOGY/property` for one that points at it. */
  linked<Name extends NameIn<All>, Link extends keyof LinksOf<All, Name> & string>(
    ontology: Name,
    key: KeyOf<All, Name>,
    link: Link,
    query?: ObjectQuery<ObjectOf<All, LinksOf<All, Name>[Link]>>,
  ): Promise<ObjectPage<ObjectOf<All, LinksOf<All, Name>[Link]>>>;
  /** Oldest first. */
  history<Name extends NameIn<All>>(
    ontology: Name,
    key: KeyOf<All, Name>,
  ): Promise<ObjectVersion<ObjectOf<All, Name>>[]>;
  why<Name extends NameIn<All>, Property extends PropertyOf<All, Name>>(
    ontology: Name,
    key: KeyOf<All, Name>,
    property: Property,
  ): Promise<ValueExplanation<ObjectOf<All, Name>[Property]>>;
  changes(query?: ChangesQuery<All>): Promise<{ readonly changes: ObjectChange<All>[]; readonly next: string | null }>;
  /** The values on which sources disagree. */
  conflicts<Name extends NameIn<All>>(
    ontology: Name,
    property?: PropertyOf<All, Name>,
  ): Promise<ValueConflict<KeyOf<All, Name>>[]>;
  /** A number that changes with the object, for `edit`. */
  version<Name extends NameIn<All>>(ontology: Name, key: KeyOf<All, Name>): Promise<number>;
  /** A correction that outlasts loads. Gives the object as it is then. */
  edit<Name extends NameIn<All>>(
    ontology: Name,
    key: KeyOf<All, Name>,
    edit: ObjectEdit<Omit<ObjectOf<All, Name>, (Part<All, Name, 'keyProperties'> & string) | '_marking'>>,
  ): Promise<ObjectOf<All, Name>>;
  close(): Promise<void>;
}

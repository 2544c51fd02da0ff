import { type DataType, formatType } from '../../core/values/types.js';
import type { Connection } from '../../engine/index.js';
import { parseType } from '../../language/syntax/parse-type.js';
import type { Declaration, Ontologies } from '../ontology/ontology.js';
import { resolveOntologies } from '../ontology/resolve.js';

/** Columns are numbered, so that renaming a property moves no value. */
export interface StoredColumn {
  readonly column: string;
  readonly property: string;
  readonly type: DataType;
  /** Its property is gone, and only old versions have values in it. */
  readonly retired?: boolean;
}

export interface Layout {
  readonly table: string;
  readonly columns: readonly StoredColumn[];
  /** See `trail-columns.ts`. */
  readonly hasTrailNumbers?: boolean;
}

/** The column that holds a property's values today. */
export const currentColumn = (layout: Layout | undefined, name: string): StoredColumn | undefined =>
  layout?.columns.find(({ property, retired }) => property === name && !retired);

/** The stored ontologies, and the table of each. */
export interface Catalog {
  readonly ontologies: Ontologies;
  /** By ontology. */
  readonly layouts: ReadonlyMap<string, Layout>;
  /** The layouts that exist now. They differ from `layouts` while a change of definitions is only planned. */
  readonly existing: ReadonlyMap<string, Layout>;
  /** The number of the last run. */
  readonly last: number;
  /** If the store has been pruned: the earliest run after which its objects are still known. */
  readonly horizon?: { readonly number: number; readonly run: string };
}

export const emptyCatalog = (): Catalog => ({ ontologies: [], layouts: new Map(), existing: new Map(), last: 0 });

/** Types are kept as users write them, which does not change from version to version. */
export const catalogJson = (value: object): string =>
  JSON.stringify(value, (key, part: unknown) => (key === 'type' ? formatType(part as DataType) : part));

const parse = (json: unknown): unknown =>
  JSON.parse(json as string, (key, part: unknown) => (key === 'type' ? parseType(part as string) : part));

export async function readCatalog(database: Connection): Promise<Catalog> {
  const rows = await database.rows(`
    SELECT ontology, arg_max(definition, number), arg_max(layout, number) FROM store.definitions GROUP BY ontology`);
  const [[last]] = await database.rows('SELECT coalesce(max(number), 0) FROM store.runs');
  const pruned = await database.rows(
    'SELECT number, run FROM store.runs WHERE number = (SELECT max(before) FROM store.erasures)',
  );
  const [horizon] = pruned.map(([number, run]) => ({ number: number as number, run: run as string }));
  const layouts = new Map(rows.map(([name, , layout]) => [name as string, parse(layout) as Layout]));
  const ontologies = resolveOntologies(rows.map(([, definition]) => parse(definition) as Declaration));
  return { ontologies, layouts, existing: layouts, last: last as number, horizon };
}

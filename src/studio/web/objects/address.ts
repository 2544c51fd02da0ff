// What the objects page shows is all in its address, which may have been typed by hand.
import type { Filter, Key, Named, Selection } from '../../store-protocol.js';
import { linkTo, type Route } from '../app/route.js';

export const tests = {
  eq: 'is',
  neq: 'is not',
  has: 'contains',
  gt: '>',
  gte: '≥',
  lt: '<',
  lte: '≤',
  empty: 'is NULL',
  filled: 'is not NULL',
} satisfies Record<Filter['test'], string>;

function listIn(json = ''): unknown[] | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A bare text is a key of one part. */
export const keyOf = ({ key }: Route): Key | undefined =>
  key === undefined ? key : (listIn(key)?.map(String) ?? [key]);

export const linkToObject = ({ ontology, key }: Omit<Named, 'title'>): string =>
  linkTo({ objects: ontology, key: JSON.stringify(key) });

export const filtersText = (filters: readonly Filter[]): string | undefined =>
  filters.length > 0 ? JSON.stringify(filters.map(({ property, test, value }) => [property, test, value])) : undefined;

export function selectionOf(ontology: string, { search, filters, sort }: Route): Selection {
  const written = (listIn(filters) ?? []).map((parts) => (Array.isArray(parts) ? parts.map(String) : []));
  return {
    ontology,
    search,
    filters: written.flatMap(([property, test, value = '']) =>
      Object.hasOwn(tests, test) ? { property, test: test as Filter['test'], value } : [],
    ),
    sortBy: sort?.replace(/^[-+]/, '') || undefined,
    descending: sort?.startsWith('-'),
  };
}

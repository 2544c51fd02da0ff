// Made-up lists, and the graphs that match them.
import { person, randomOf, retyped } from '../../../../bench/people.mjs';

export const COLUMNS = ['name', 'street', 'town', 'born'];

const rowOf = (id, cells) => ({ id, ...Object.fromEntries(COLUMNS.map((name, at) => [name, cells[at] || null])) });
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

export const people = (from, to, isSkewed) => range(from, to).map((id) => rowOf(id, person(id, isSkewed)));

/** The same people with typos, abbreviations and gaps. */
export function retypedPeople(from, to, isSkewed) {
  const random = randomOf(from + to);
  return range(from, to).map((id) => rowOf(id, retyped(person(id, isSkewed), random)));
}

export function shuffled(rows) {
  const random = randomOf(1);
  const places = new Map(rows.map((row) => [row, random()]));
  return rows.toSorted((one, other) => places.get(one) - places.get(other));
}

export const table = (id, rows, columns) => ({ id, action: 'InlineTable', params: { rows, columns } });

export const matching = (left, right, params, columns) => [
  table('left', left, columns),
  table('right', right, columns),
  { id: 'match', action: 'Match', from: { left: 'left', right: 'right' }, params: { prefix: 'r_', ...params } },
];

export const finding = (rows, params, columns) => [
  table('rows', rows, columns),
  { id: 'find', action: 'FindDuplicates', from: 'rows', params },
];

export const pairsOf = (rows) => rows.map(({ id, r_id }) => [id, r_id]);

/** F1, where a pair is right if its ids are equal. */
export const f1Of = (rows, wanted) => (2 * rows.filter(({ id, r_id }) => id === r_id).length) / (rows.length + wanted);

/** F1 over all pairs of rows, where rows are the same thing if their ids are equal. */
export function clusterF1Of(rows) {
  function pairsBy(keyOf) {
    const sizes = new Map();
    for (const row of rows) sizes.set(keyOf(row), (sizes.get(keyOf(row)) ?? 0) + 1);
    return [...sizes.values()].reduce((sum, size) => sum + (size * (size - 1)) / 2, 0);
  }
  return (2 * pairsBy((row) => `${row.id} ${row.entity}`)) / (pairsBy((row) => row.id) + pairsBy((row) => row.entity));
}

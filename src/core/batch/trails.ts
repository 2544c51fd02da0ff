import type { Origins } from './batch.js';

// A row's trail says what its file and line do not: which other rows it rests on, and where they came in. It is a text
// of marks, each a comma and a JSON array, so that adding one is a concatenation, and it travels as any text does.

/** A row as another's trail holds it. */
export type TrailRow = readonly [file: string, line: number, ...marks: Mark[]];

export type GroupMark = readonly [node: string, kind: 'group', count: number, ...first: TrailRow[]];

/** Each starts with the id of the node that left it. */
export type Mark =
  /** The row came by this input, and not by the node's main one. */
  | readonly [node: string, kind: 'input', name: string]
  | readonly [node: string, kind: 'with', partner: TrailRow]
  | GroupMark
  /** The value in this column has a group of its own, within that of the row. */
  | readonly [node: string, kind: 'cell', column: string, group: GroupMark]
  /** Of the columns that a value may come from, it came from this one. */
  | readonly [node: string, kind: 'column', name: string]
  /** The node's expression of this number asked a Lookup node, at this offset, and got this entry or none. */
  | readonly [node: string, kind: 'lookup', expression: number, table: string, entry: TrailRow | null, site?: number]
  /** That expression made a choice, and read only these of its columns. */
  | readonly [node: string, kind: 'read', expression: number, ...places: number[]]
  /** The line of the node's own file that answered, such as a file of addresses. */
  | readonly [node: string, kind: 'line', file: string, line: number]
  | readonly [node: string, kind: 'reply', status: number, body: string | null, isCut: boolean]
  /** The row was read from a file to which that node of the same run had written this one. */
  | readonly [node: string, kind: 'written', writer: string, row: TrailRow | null]
  /** The node promised to hand trails on, and did not. */
  | readonly [node: string, kind: 'lost'];

export const trailAt = ({ trails = '' }: Origins, row: number): string =>
  typeof trails === 'string' ? trails : trails[row];

/** For a table or a record that the rows pass through. `OriginNumbers.originsOf` takes it back. */
export function trailColumnOf({ trails = '', lines }: Origins): readonly (string | null)[] {
  return typeof trails === 'string' ? lines.map(() => trails || null) : trails;
}

export const markText = (mark: Mark): string => `,${JSON.stringify(mark)}`;

/** The start of a mark that `]` ends, and to which the texts of rows are added. */
export const openMark = (...start: [node: string, kind: Mark[1], ...rest: (string | number)[]]): string =>
  `,${JSON.stringify(start).slice(0, -1)}`;

/** Gives the function that spells a row as a TrailRow, after a comma. */
export function rowTextsOf(origins: Origins): (row: number) => string {
  const { file, lines } = origins;
  let [last, start] = ['', ',["",'];
  return (row) => {
    const own = typeof file === 'string' ? file : file[row];
    if (own !== last) [last, start] = [own, `,[${JSON.stringify(own)},`];
    return `${start}${lines[row]}${trailAt(origins, row)}]`;
  };
}

/** Adds marks to every row, or to each its own. Rows that have no trails get none. */
export function withMarks(origins: Origins, marks: string | ((row: number) => string)): Origins {
  const { trails, lines } = origins;
  if (trails === undefined) return origins;
  if (typeof marks !== 'string')
    return { ...origins, trails: lines.map((_, row) => trailAt(origins, row) + marks(row)) };
  return { ...origins, trails: typeof trails === 'string' ? trails + marks : trails.map((trail) => trail + marks) };
}

export const marksOf = (trail: string): Mark[] => JSON.parse(`[${trail.slice(1)}]`) as Mark[];

/** The inverse of `marksOf`. `replacer` is that of `JSON.stringify`. */
export const trailOf = (marks: readonly Mark[], replacer?: (key: string, value: unknown) => unknown): string =>
  marks.map((mark) => `,${JSON.stringify(mark, replacer)}`).join('');

/** The trail with each of its texts masked. Numbers stay, whatever they look like. */
export function maskedTrail(trail: string, mask: (text: string) => string): string {
  if (mask(trail) === trail) return trail;
  return trailOf(marksOf(trail), (_, value) => (typeof value === 'string' ? mask(value) : value));
}

/** For a column that is, in each row, one of the columns that its lineage lists. */
export function chosenOrigins(node: string, origins: Origins, columns: readonly string[]): Origins {
  return withMarks(origins, (row) => markText([node, 'column', columns[row]]));
}

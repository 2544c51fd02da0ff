import { type Batch, withColumns } from '../../core/batch/batch.js';
import { type CompactColumn, type StoredColumn, storedColumns, takeValues, valuesOf } from '../../core/batch/column.js';
import { markText, openMark, trailAt } from '../../core/batch/trails.js';
import type { Expression } from '../../language/expression/expression.js';
import type { Usage } from './node-scope.js';

// What some expressions read differs from row to row: the entries of a Lookup, or the branch of a choice. An action
// knows nothing of that, so the expression itself adds it to the trails of the batch that it is computed over.

const CHOICE = /\b(coalesce|ifnull|nvl2?|if|iff|case|decode)\b/i;

/** The trails that a node may add to, since no other has them. */
const openTrails = new WeakSet<object>();

export const isChoice = ({ text, columns }: Expression): boolean => columns.length > 1 && CHOICE.test(text);

/** The same rows, with trails that the node's expressions may add to. */
export function withOpenTrails(batch: Batch, { noted }: Usage): Batch {
  const { origins } = batch;
  // A row without a trail has all its values from one line, whatever is chosen.
  if (!noted || origins.trails === undefined || (origins.trails === '' && !noted.looksUp)) return batch;
  const trails = origins.lines.map((_, row) => trailAt(origins, row));
  openTrails.add(trails);
  return { ...batch, origins: { ...origins, trails } };
}

/** The same column, which tells when a value other than NULL is read. */
function watched(column: StoredColumn, onRead: () => void): CompactColumn {
  const values = new Proxy(valuesOf(column), {
    get(all, key) {
      const value: unknown = Reflect.get(all, key);
      if (value !== null) onRead();
      return value;
    },
  });
  const take = (rows: ArrayLike<number>): CompactColumn => watched(takeValues(column, rows), onRead);
  return { length: column.length, at: (row) => values[row], values: () => values, take };
}

/** `number` stands for the expression in its marks. */
export function notingReads(expression: Expression, node: string, number: number, usage: Usage): Expression {
  const { columns } = expression;
  const chooses = isChoice(expression);
  const readMarks = new Map<string, string>();

  function readMark(isRead: Uint8Array): string {
    const key = isRead.join('');
    let mark = readMarks.get(key);
    if (mark === undefined) {
      const read = [...isRead.keys()].filter((at) => isRead[at]);
      mark = read.length > 0 && read.length < isRead.length ? markText([node, 'read', number, ...read]) : '';
      readMarks.set(key, mark);
    }
    return mark;
  }

  const isOpen = ({ origins: { trails } }: Batch): boolean => typeof trails === 'object' && openTrails.has(trails);
  return {
    ...expression,
    quickColumn: (batch, ...rest) => (isOpen(batch) ? undefined : expression.quickColumn?.(batch, ...rest)),
    over(batch) {
      if (!isOpen(batch)) return expression.over(batch);
      const trails = batch.origins.trails as string[];
      const isRead = new Uint8Array(columns.length);
      const stored = [...storedColumns(batch)];
      if (chooses) columns.forEach((index, at) => (stored[index] = watched(stored[index], () => (isRead[at] = 1))));
      const compute = expression.over(withColumns(batch, batch.schema, stored));
      let marks = '';
      const start = openMark(node, 'lookup', number);
      const onLookup: Usage['onLookup'] = (table, site, entry = ',null') =>
        (marks += `${start},${JSON.stringify(table)}${entry},${site}]`);
      return (row) => {
        [marks, usage.onLookup] = ['', onLookup];
        isRead.fill(0);
        try {
          const value = compute(row);
          if (marks !== '' || trails[row] !== '') trails[row] += chooses ? marks + readMark(isRead) : marks;
          return value;
        } finally {
          usage.onLookup = undefined;
        }
      };
    },
  };
}

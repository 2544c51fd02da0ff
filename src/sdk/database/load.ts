import { readBatchFile } from '../../core/batch/batch-file.js';
import { originOf, rowOf } from '../../core/batch/batch.js';
import { findName } from '../../core/diagnostics/names.js';
import { Failure, quote } from '../../core/diagnostics/problems.js';
import { jsonOf } from '../../core/json/index.js';
import type { DataType, Schema } from '../../core/values/types.js';
import type { ReplaceLimits } from '../action/replace.js';
import type { GuardedColumn, Table, TableName } from './table.js';

/** What one node brings to a table. Plain JSON, for the journal. */
export interface Load extends ReplaceLimits {
  readonly node: string;
  /** The staged batches. */
  readonly file: string;
  readonly rows: number;
  readonly table: TableName;
  readonly mode: 'append' | 'upsert' | 'replace' | 'remove';
  /** The columns that the table lacks are added to it. */
  readonly addsColumns?: boolean;
  /** The columns of the rows, with the names and types that they have in the table. */
  readonly schema: Schema;
  /** Indexes into `schema`. No two rows may agree in them, and a new table has them as its primary key. */
  readonly key: readonly number[];
  /** The types that the columns had before they were converted. A timestamp in a text column is still one. */
  readonly inputTypes?: readonly DataType[];
}

export interface StagedLoad {
  readonly load: Load;
  readonly table: Table;
  /** The temporary table that holds the load's rows: their number `n`, and the columns `c0`, `c1`… */
  readonly staged: string;
}

/** Whether its rows are matched with those of the table. */
export const matchesByKey = ({ mode }: Pick<Load, 'mode'>): boolean => mode === 'upsert' || mode === 'remove';

/** The load's columns that have to be added to the table. */
export function newColumnsOf({ load, table }: { load: Pick<Load, 'schema' | 'addsColumns'>; table: Table }): Schema {
  const known = table.columns.map(({ name }) => name);
  return load.addsColumns ? load.schema.filter(({ name }) => findName(known, name) < 0) : [];
}

/** The table's column for each of the load's. */
export function columnsOf({ load, table }: Pick<StagedLoad, 'load' | 'table'>): GuardedColumn[] {
  const known = table.columns.map(({ name }) => name);
  return load.schema.map(({ name }) => {
    const column = table.columns[findName(known, name)];
    if (!column) throw new Failure('database', `${tableLabel(load)} has no column "${name}" any more`);
    return column;
  });
}

export const tableLabel = ({ table: { schema, name } }: Pick<Load, 'table'>): string =>
  `table "${schema === undefined ? '' : `${schema}.`}${name}"`;

const SHOWN_COLUMNS = 6;
const SHOWN_CHARACTERS = 80;

/** `file:line (name = value…)` for the row with this number, showing `columns` or else the first few. */
export async function describeRow(load: Load, number: number, columns: readonly number[]): Promise<string> {
  let row = number - 1;
  for await (const batch of readBatchFile(load.file, load.schema)) {
    if (row >= batch.length) {
      row -= batch.length;
      continue;
    }
    const values = rowOf(batch, row);
    const shown = (columns.length > 0 ? columns : [...values.keys()]).slice(0, SHOWN_COLUMNS).map((index) => {
      const text = jsonOf(load.schema[index].type)(values[index]);
      const cut = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
      return `${quote(load.schema[index].name)} = ${cut}`;
    });
    return `${originOf(batch, row)} (${shown.join(', ')})`;
  }
  return `row ${number}`;
}

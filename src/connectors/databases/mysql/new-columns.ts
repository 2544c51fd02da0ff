// ALTER TABLE commits by itself. So a run's rows are tried without their new columns, which only the commit adds.
import type { Schema } from '../../../sdk/index.js';
import { readColumns, type ServerTable } from './catalog.js';
import type { Column } from './columns.js';
import type { Connection } from './connection.js';

const STAND_IN = 'finishline_altered';

export class NewColumns {
  /** By the table's `sqlName`. */
  private readonly pending = new Map<string, Column[]>();

  constructor(
    private readonly connection: Connection,
    private readonly definitionOf: (column: Schema[number]) => string,
  ) {}

  async add({ sqlName }: ServerTable, columns: Schema): Promise<void> {
    await this.connection.run(`ALTER TABLE ${sqlName} ${this.additions(columns)}`);
  }

  /** Finds now whatever would keep the commit from adding them: a missing right, a bad name, a row that is too wide. */
  async pretend({ sqlName, columns: old }: ServerTable, columns: Schema): Promise<void> {
    const { connection } = this;
    // This changes nothing, and needs the right.
    await connection.run(`ALTER TABLE ${sqlName}`);
    // LIKE would fail for a table with partitions or a full-text index, which a temporary one cannot have.
    await connection.run(`CREATE TEMPORARY TABLE ${STAND_IN} ENGINE = InnoDB SELECT * FROM ${sqlName} LIMIT 0`);
    await connection.run(`ALTER TABLE ${STAND_IN} ${this.additions(columns)}`);
    const added = (await readColumns(connection, STAND_IN)).slice(-columns.length);
    await connection.run(`DROP TEMPORARY TABLE ${STAND_IN}`);
    const earlier = old.filter(({ isPending }) => isPending);
    this.pending.set(sqlName, [...earlier, ...added.map((column) => ({ ...column, isPending: true }))]);
  }

  withPending(table: ServerTable): ServerTable {
    return { ...table, columns: [...table.columns, ...(this.pending.get(table.sqlName) ?? [])] };
  }

  private additions(columns: Schema): string {
    return columns.map((column) => `ADD COLUMN ${this.definitionOf(column)}`).join();
  }
}

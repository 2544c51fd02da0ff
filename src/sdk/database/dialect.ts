import { type DataType, decimalOf, type DecimalType, type Field, type Schema } from '../../core/values/types.js';
import { ROOMY_SCALE } from './measured.js';
import { columnsOf, type Load, type StagedLoad } from './load.js';
import type { Table, TableColumn, TableName } from './table.js';

export const quoteIdentifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const quoteLiteral = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export interface LoadStatements {
  /** Gives the numbers of two rows with one key, if there are any. */
  readonly duplicates?: string;
  /** Each gives a value that its column would change, if there is any. `effect` stands between the two in the message. */
  readonly changes: readonly { readonly column: string; readonly effect?: string; readonly sql: string }[];
  readonly update?: string;
  readonly insert?: string;
  readonly remove?: string;
}

/** A quoted column of the table, and the SQL for its value in the staged row `s`. */
export interface StagedValue {
  readonly name: string;
  readonly value: string;
}

/** The SQL of a load, as most databases take it. A driver extends it, and overrides what its own spells otherwise. */
export abstract class Dialect {
  /** The SQL type of a new column. */
  abstract columnType(type: DataType): string;

  /** That of a new column whose later values may have more decimals than these. */
  unsizedDecimal({ precision, scale }: DecimalType): string {
    return this.columnType(decimalOf(precision, Math.max(scale, ROOMY_SCALE)));
  }

  /** Outside a key, whose values must be spelt alike in every run. */
  roomyType(type: DataType): string {
    const sqlType = this.columnType(type);
    if (type.kind === 'ARRAY' && sqlType.endsWith('[]')) return `${this.roomyType(type.element)}[]`;
    return type.kind === 'DECIMAL' && type.isMeasured ? this.unsizedDecimal(type) : sqlType;
  }

  quote(name: string): string {
    return quoteIdentifier(name);
  }

  /** Turns a column of the staged table into what is assigned to `column`. */
  cast(sql: string, _column: TableColumn): string {
    return sql;
  }

  /** A query whose rows change whenever those of the table do. */
  digest(table: string): string {
    return `SELECT * FROM ${table}`;
  }

  firstRow(query: string): string {
    return `${query} LIMIT 1`;
  }

  tableName({ schema, name }: TableName): string {
    return (schema === undefined ? [name] : [schema, name]).map((part) => this.quote(part)).join('.');
  }

  /** What stands between the parentheses of CREATE TABLE. */
  tableColumns({ schema, key }: Load): string {
    const names = schema.map(({ name }) => this.quote(name));
    const parts = schema.map(
      ({ type }, at) => `${names[at]} ${key.includes(at) ? `${this.columnType(type)} NOT NULL` : this.roomyType(type)}`,
    );
    if (key.length > 0) parts.push(`PRIMARY KEY (${key.map((at) => names[at]).join(', ')})`);
    return parts.join(', ');
  }

  /** The same for the table of runs. */
  readonly runColumns: string = 'run TEXT PRIMARY KEY';

  addColumn(table: string, { name, type }: Field): string {
    return `ALTER TABLE ${table} ADD COLUMN ${this.quote(name)} ${this.roomyType(type)}`;
  }

  /** Changes no row if the run is there already. */
  insertRun(table: string, run: string): string {
    return `INSERT INTO ${table} VALUES (${quoteLiteral(run)}) ON CONFLICT DO NOTHING`;
  }

  /** An INSERT that adds nothing, for a database to say whether it would take rows with these columns. */
  emptyInsert(table: Table, columns: Schema): string {
    return `INSERT INTO ${table.sqlName} (${columns.map(({ name }) => this.quote(name)).join()})
      SELECT ${columns.map(() => 'NULL').join()} WHERE false`;
  }

  /** Lets a rehearsal find staged rows by their number. Undefined where `load` has seen to that. */
  indexOfNumbers(staged: string): string | undefined {
    return `CREATE INDEX ${staged}_n ON ${staged} (n)`;
  }

  /** Updates the table, as `t`, from the staged rows, as `s`. */
  update({ table, staged }: StagedLoad, assignments: readonly string[], condition: string): string {
    return `UPDATE ${table.sqlName} AS t SET ${assignments.join()} FROM ${staged} s WHERE ${condition}`;
  }

  /** Deletes the table's rows whose `keys` have the values of a staged row `s` that meets the condition `taken`. */
  remove({ table, staged }: StagedLoad, keys: readonly StagedValue[], taken: string): string {
    const [names, values] = [keys.map(({ name }) => name), keys.map(({ value }) => value)];
    return `DELETE FROM ${table.sqlName} WHERE (${names.join()}) IN (SELECT ${values.join()} FROM ${staged} s WHERE ${taken})`;
  }

  /** Moves the staged rows `s` that meet the condition `taken` into the table. */
  loadStatements(target: StagedLoad, taken: string): LoadStatements {
    const { load, table, staged } = target;
    const stored = columnsOf(target);
    const columns = stored.map((column, at) => ({
      name: this.quote(column.name),
      value: this.cast(`s.c${at}`, column),
    }));
    const keys = load.key.map((index) => columns[index]);
    const rows = `${staged} s WHERE ${taken}`;
    const changes = stored.flatMap(({ name, changes }, at) =>
      changes
        ? { column: name, sql: this.firstRow(`SELECT s.c${at} FROM ${rows} AND ${changes(columns[at].value)}`) }
        : [],
    );
    if (load.mode === 'remove') return { changes, remove: this.remove(target, keys, taken) };

    const present = columns.filter((_, at) => !stored[at].isPending);
    const repeats = `GROUP BY ${keys.map(({ value }) => value).join()} HAVING count(*) > 1 ORDER BY 1`;
    const duplicates = keys[0] && this.firstRow(`SELECT min(s.n), max(s.n) FROM ${rows} ${repeats}`);
    const insert = `INSERT INTO ${table.sqlName} (${present.map(({ name }) => name).join()})
      SELECT ${present.map(({ value }) => value).join()} FROM`;
    if (load.mode !== 'upsert') return { duplicates, changes, insert: `${insert} ${rows} ORDER BY s.n` };

    // Two statements in place of ON CONFLICT, which needs a unique index and a value for every NOT NULL column.
    const matches = keys.map(({ name, value }) => `t.${name} = ${value}`).join(' AND ');
    const assignments = present.filter((one) => !keys.includes(one)).map(({ name, value }) => `${name} = ${value}`);
    return {
      duplicates,
      changes,
      update: assignments[0] && this.update(target, assignments, `${taken} AND ${matches}`),
      insert: `${insert} ${staged} s LEFT JOIN ${table.sqlName} t ON ${matches}
        WHERE ${taken} AND t.${keys[0].name} IS NULL ORDER BY s.n`,
    };
  }
}

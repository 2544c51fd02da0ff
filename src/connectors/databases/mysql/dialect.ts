import {
  columnsOf,
  Dialect,
  type Load,
  type LoadStatements,
  matchesByKey,
  type StagedLoad,
  type StagedValue,
  type TableColumn,
} from '../../../sdk/databases.js';
import type { Field } from '../../../sdk/index.js';
import type { ServerTable } from './catalog.js';
import { type Column, mostBytesOf } from './columns.js';
import { columnType, quoteName, quoteText } from './types.js';

/** InnoDB's limit for an index, and the most that a column of a fixed size takes of it. */
const KEY_BYTES = 3072;
const FIXED_BYTES = 20;

const charsetOf = (collation: string): string => collation.split('_')[0];
const bytesOf = (sql: string): string => `CAST(CONVERT(${sql} USING utf8mb4) AS BINARY)`;

/** A condition under which a text would lose characters that the column's set lacks, or that are past its end. */
function lossOf({ collation, sqlType }: Column, staged: string, cast: string): string | undefined {
  if (!collation) return undefined;
  const [, characters] = /^varchar\((\d+)/.exec(sqlType) ?? [];
  const conditions = [
    charsetOf(collation) !== 'utf8mb4' && `${bytesOf(cast)} <> ${bytesOf(staged)}`,
    /^(?:tiny|medium)?text/.test(sqlType) && `LENGTH(${cast}) > ${mostBytesOf(sqlType)}`,
    characters && `CHAR_LENGTH(${staged}) > ${characters}`,
  ];
  return conditions.filter(Boolean).join(' OR ') || undefined;
}

export class MysqlDialect extends Dialect {
  columnType = columnType;
  override unsizedDecimal = (): string => 'DECIMAL(65,30)';
  override quote = quoteName;
  override readonly runColumns = 'run VARCHAR(190) PRIMARY KEY';

  /** `exactCollation` tells all texts apart, also by the spaces at their end. */
  constructor(readonly exactCollation: string) {
    super();
  }

  /** A key is compared as its column does it, so that the column's index serves. */
  override cast(sql: string, column: TableColumn): string {
    const { castType, collation } = column as Column;
    if (castType) return `CAST(${sql} AS ${castType})`;
    return collation ? `CONVERT(${sql} USING ${charsetOf(collation)}) COLLATE ${collation}` : sql;
  }

  override tableColumns({ schema, key }: Load): string {
    const unsized = key.filter((at) => /^LONG|JSON/.test(columnType(schema[at].type)));
    const bytes = Math.floor((KEY_BYTES - FIXED_BYTES * (key.length - unsized.length)) / unsized.length);
    const parts = schema.map(({ name, type }, at) => {
      if (!key.includes(at)) return this.newColumn({ name, type });
      const sized = type.kind === 'BINARY' ? `VARBINARY(${bytes})` : `VARCHAR(${Math.floor(bytes / 4)})`;
      return `${this.newColumn({ name, type }, unsized.includes(at) ? sized : columnType(type))} NOT NULL`;
    });
    if (key.length > 0) parts.push(`PRIMARY KEY (${key.map((at) => quoteName(schema[at].name)).join(', ')})`);
    return parts.join(', ');
  }

  /** With its type, as CREATE TABLE has it. */
  newColumn({ name, type }: Field, sqlType = this.roomyType(type)): string {
    const collation = /TEXT|CHAR/.test(sqlType) ? ` CHARACTER SET utf8mb4 COLLATE ${this.exactCollation}` : '';
    return `${quoteName(name)} ${sqlType}${collation}`;
  }

  override insertRun(table: string, run: string): string {
    return `INSERT IGNORE INTO ${table} VALUES (${quoteText(run)})`;
  }

  /** CREATE INDEX would commit, so a staged table has its numbers as its primary key. */
  override indexOfNumbers(): undefined {
    return undefined;
  }

  override update({ table, staged }: StagedLoad, assignments: readonly string[], condition: string): string {
    const qualified = assignments.map((assignment) => `t.${assignment}`);
    return `UPDATE ${staged} s JOIN ${table.sqlName} t SET ${qualified.join()} WHERE ${condition}`;
  }

  override remove({ table, staged }: StagedLoad, keys: readonly StagedValue[], taken: string): string {
    const matches = keys.map(({ name, value }) => `t.${name} = ${value}`).join(' AND ');
    return `DELETE t FROM ${staged} s JOIN ${table.sqlName} t WHERE ${taken} AND ${matches}`;
  }

  override loadStatements(target: StagedLoad, taken: string): LoadStatements {
    const table = target.table as ServerTable;
    // A new table is a temporary one so far, which MySQL does not let a statement name twice.
    const load = table.isFresh ? { ...target.load, mode: 'append' as const } : target.load;
    const statements = super.loadStatements({ ...target, load }, taken);
    const columns = columnsOf(target) as Column[];
    const valueOf = (at: number): string => this.cast(`s.c${at}`, columns[at]);
    const first = (at: number, join: string, condition: string): string =>
      this.firstRow(`SELECT s.c${at} FROM ${target.staged} s ${join} WHERE ${taken} AND (${condition})`);

    const changes: LoadStatements['changes'][number][] = columns.flatMap((column, at) => {
      const loss = lossOf(column, `s.c${at}`, valueOf(at));
      const effect = `is a ${column.sqlType} in ${column.collation}, which cannot hold`;
      return loss ? { column: column.name, effect, sql: first(at, '', loss) } : [];
    });
    if (!matchesByKey(load)) return { ...statements, changes };

    const stored = (at: number): string => `t.${quoteName(columns[at].name)}`;
    const join = `LEFT JOIN ${table.sqlName} t ON ${load.key.map((at) => `${stored(at)} = ${valueOf(at)}`).join(' AND ')}`;
    for (const at of load.key.filter((index) => columns[index].collation)) {
      const sql = first(at, join, `${bytesOf(stored(at))} <> ${bytesOf(`s.c${at}`)}`);
      changes.push({ column: columns[at].name, effect: 'has another spelling, which its collation takes for', sql });
    }
    // The server refuses an INSERT that leaves such a column out, even one of no rows.
    const lacking = table.columns.find((one) => one.refusesNull && !one.hasDefault && !columns.includes(one));
    if (!lacking || load.mode === 'remove') return { ...statements, changes };
    const sql = first(load.key[0], join, `${stored(load.key[0])} IS NULL`);
    changes.push({ column: lacking.name, effect: 'needs a value in the new row with the key', sql });
    return { ...statements, changes, insert: undefined };
  }
}

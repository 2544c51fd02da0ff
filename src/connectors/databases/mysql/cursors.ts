import { type CursorColumn, CursorSql, type OpenTransaction, type Query, selectFrom } from '../../../sdk/databases.js';
import type { Connection } from './connection.js';
import { rowsOf } from './query.js';
import { quoteName } from './types.js';

export class MysqlCursors extends CursorSql {
  override readonly keepsOrder = false;
  override quote = quoteName;

  /** A FLOAT is compared as a DOUBLE, whose digits it does not show by itself. */
  override text(column: CursorColumn): string {
    return `CAST(${this.key(column)}${column.type?.kind === 'DOUBLE' ? ' + 0e0' : ''} AS CHAR)`;
  }

  /** A number in quotes would be compared as a DOUBLE. Hex means the same in every `sql_mode`. */
  override literal(value: string, column: CursorColumn): string {
    if (column.kind === 'text') return `_utf8mb4 X'${Buffer.from(value).toString('hex')}'`;
    if (column.kind === 'time') return super.literal(value, column);
    return column.type?.kind === 'DOUBLE' ? Number(value).toExponential() : value;
  }
}

/** The list of transactions needs a right that few users have. But anybody may read what they have not committed. */
export async function openTransactions(
  connection: Connection,
  query: Query,
  { name }: CursorColumn,
): Promise<OpenTransaction[]> {
  const summary = selectFrom(query, `count(*), sum(crc32(${quoteName(name)}))`);
  const summaries = new Set<string>();
  for (const level of ['READ UNCOMMITTED', 'READ COMMITTED']) {
    for (const sql of [
      'COMMIT AND NO CHAIN NO RELEASE',
      `SET TRANSACTION ISOLATION LEVEL ${level}`,
      'START TRANSACTION READ ONLY',
    ]) {
      await connection.run(sql);
    }
    summaries.add(String(await rowsOf(connection, summary)));
  }
  return summaries.size > 1 ? [{ id: 'uncommitted' }] : [];
}

// SQLite has no types of its own for times and long numbers, and any column can hold any value.
import { instantOf } from '../../../sdk/actions.js';
import { type CursorColumn, CursorSql, quoteLiteral } from '../../../sdk/databases.js';
import { formatTimestamp } from '../../../sdk/values.js';
import { columnType } from './types.js';

/** In microseconds: SQLite reads no zone of 15 hours. */
const WIDEST_OFFSET = 15n * 3_600_000_000n;

/** In UTC, rounded to the millisecond as `julianday` rounds. NULL for a text that is no time. */
const timeOf = (sql: string): string => `strftime('%Y-%m-%d %H:%M:%f', julianday(${sql}))`;

const isStoredAsText = ({ type }: CursorColumn): boolean => type !== undefined && columnType(type).includes('TEXT');

export class SqliteCursors extends CursorSql {
  override key(column: CursorColumn): string {
    const name = this.quote(column.name);
    if (column.kind === 'time') return timeOf(name);
    return column.kind === 'number' && isStoredAsText(column) ? `CAST(${name} AS NUMERIC)` : name;
  }

  /** A cast would keep only 15 digits. */
  override text(column: CursorColumn): string {
    return this.key(column);
  }

  override literal(value: string, { kind }: CursorColumn): string {
    if (kind === 'time') return timeOf(quoteLiteral(value));
    if (kind === 'text') return `(${quoteLiteral(value).replaceAll('\0', "' || char(0) || '")})`;
    // SQLite may read a long fraction as the next higher float, which would be past the rows that have it.
    return /^[+-]?\d{1,19}$/.test(value) ? value : `(${Number(value) - Math.abs(Number(value)) * 1e-15})`;
  }

  override isUsable(column: CursorColumn): string {
    const name = this.quote(column.name);
    if (column.kind === 'number')
      return `typeof(${this.key(column)}) IN ('integer', 'real') AND ${this.key(column)} < 9e999`;
    return `typeof(${name}) = 'text' AND ${this.key(column)} IS NOT NULL`;
  }

  /** Without statistics, SQLite would take a range for a large part of the table, and scan it. */
  override atLeast(value: string, column: CursorColumn): string {
    if (column.kind !== 'time') return `likelihood(${super.atLeast(value, column)}, 0.001)`;
    // In any zone, and with a T or a space, the text of a later time sorts after this.
    const earliest = value < '0001-01-02' ? '0' : formatTimestamp((instantOf(value) as bigint) - WIDEST_OFFSET);
    const name = this.quote(column.name);
    const isLater = `julianday(${name}) >= julianday(${quoteLiteral(value)})`;
    return `(likelihood(${name} >= '${earliest.slice(0, 16)}', 0.001) AND coalesce(${isLater}, 1))`;
  }

  /** Numbers sort before all texts, and would otherwise never be looked at. */
  override notBefore(value: string, column: CursorColumn): string {
    const name = this.quote(column.name);
    const numbers = column.kind === 'number' ? '' : ` OR likelihood(${name} < '', 0.001)`;
    return `(${this.atLeast(value, column)} OR likelihood(${name} IS NULL, 0.001)${numbers})`;
  }
}

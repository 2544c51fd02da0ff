import { Mistake } from '../../core/diagnostics/problems.js';
import { type DataType, STRING } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { Bindings } from './bindings.js';
import { type OperandName, requireOperand } from './operand.js';
import type { View } from './view.js';

export interface Order extends OperandName {
  readonly descending?: boolean;
  /** By default NULL comes last, either way. */
  readonly nullsFirst?: boolean;
}

/** One thing that rows are sorted by. */
export interface Term {
  readonly sql: string;
  readonly type: DataType;
  readonly isCollated?: boolean;
  readonly descending?: boolean;
  readonly nullsFirst?: boolean;
}

const MOST_ORDERS = 4;

/** A cursor holds what its row was sorted by, and must fit in a URL. */
const SORTED_CHARACTERS = 200;

const OWN_ORDER = ['INT', 'DOUBLE', 'DECIMAL', 'DATE', 'TIMESTAMP', 'BOOLEAN'];

/** Unicode's order for no language in particular, which English has unchanged: `e`, `É`, `f`. */
export const collated = (sql: string): string => `(${sql} COLLATE "en")`;

export const keyTermsOf = ({ hierarchy }: View, descending?: boolean): Term[] =>
  hierarchy.key.map(({ column, type }) => ({ sql: column, type, descending }));

/** The key comes last, so that no two objects tie. */
export function termsOf(view: View, orders: readonly Order[], bindings: Bindings): Term[] {
  if (orders.length > MOST_ORDERS) throw new Mistake('bad-order', `an order has at most ${MOST_ORDERS} properties`);
  const terms = orders.map(({ descending, nullsFirst, ...name }): Term => {
    const { sql, type } = requireOperand(view, name, bindings);
    if (OWN_ORDER.includes(type.kind)) return { sql, type, descending, nullsFirst };
    return {
      sql: `left(${sql}::VARCHAR, ${SORTED_CHARACTERS})`,
      type: STRING,
      isCollated: true,
      descending,
      nullsFirst,
    };
  });
  return [...terms, ...keyTermsOf(view, orders.at(-1)?.descending)];
}

const sortedSql = ({ sql, isCollated }: Term): string => (isCollated ? collated(sql) : sql);

export const orderSql = (terms: readonly Term[]): string =>
  terms
    .map((term) => `${sortedSql(term)} ${term.descending ? 'DESC' : 'ASC'} NULLS ${term.nullsFirst ? 'FIRST' : 'LAST'}`)
    .join(', ');

export const reversed = (terms: readonly Term[]): Term[] =>
  terms.map((term) => ({ ...term, descending: !term.descending, nullsFirst: !term.nullsFirst }));

/** Whether a row comes after the one whose terms have these values. The last term is never NULL. */
export function afterSql(
  [term, ...later]: readonly Term[],
  [value, ...rest]: readonly Value[],
  bindings: Bindings,
): string {
  const { sql, type, descending, nullsFirst } = term;
  const bound = value === null ? undefined : bindings.add(type, value);
  const beyond = bound
    ? `${sortedSql(term)} ${descending ? '<' : '>'} ${bound}`
    : nullsFirst
      ? `${sql} IS NOT NULL`
      : 'false';
  if (later.length === 0) return beyond;
  const tie = bound ? `${sortedSql(term)} = ${bound}` : `${sql} IS NULL`;
  const nulls = bound && !nullsFirst ? ` OR ${sql} IS NULL` : '';
  return `(${beyond}${nulls} OR (${tie} AND ${afterSql(later, rest, bindings)}))`;
}

import { findField } from '../../core/diagnostics/names.js';
import type { Batch } from '../../core/batch/batch.js';
import { storedColumns, valueAt } from '../../core/batch/column.js';
import { BadValue, Mistake, quote } from '../../core/diagnostics/problems.js';
import { textOf } from '../../core/values/text.js';
import { NULL_TYPE, type Schema } from '../../core/values/types.js';
import type { Expression } from '../../language/expression/expression.js';

const MOST_VALUES_SHOWN = 4;

/** What an expression that a node asked for reads, for lineage. */
export interface Reads {
  readonly fields: Schema;
  /** The ids of Lookup nodes. */
  readonly lookups: readonly string[];
  /** The ids of the nodes whose variables it reads. */
  readonly publishers: readonly string[];
  /** What messages call it. */
  readonly label: string;
  /** What stands for it in the marks that it adds to trails, if it adds any. */
  readonly number?: number;
}

export type NodeExpression = Expression & { readonly reads?: Reads };

/** Stands in for an expression with a mistake. NULL fits anywhere, so no further mistake follows from it. */
export const brokenExpression = (text: string): Expression => ({
  text,
  type: NULL_TYPE,
  columns: [],
  over: () => () => null,
});

/** In standard SQL, `"postal code" = '01000'` reads a column. Here it compares two texts, and is false in every row. */
export function quotedColumns(text: string, schema: Schema): Mistake[] {
  const quoted = text.matchAll(/'(?:\\.|[^'\\])*'|`[^`]*`|"((?:\\.|[^"\\])*)"(?=(\s*[=<>!])?)/gsu);
  return [...quoted]
    .filter(([, name, compared]) => name && findField(schema, name) >= 0 && (compared || /\W/.test(name)))
    .map(
      ({ 0: whole, 1: name, index }) =>
        new Mistake('quoted-column', `${whole} is a text here, and not the column of that name`, {
          offset: index,
          length: whole.length,
          hint: `write \`${name}\` for the column, or '${name}' for the text`,
        }),
    );
}

/** Makes a bad row's message name the expression, and the columns and values that it read. */
export function withContext(expression: Expression, schema: Schema, reads: Omit<Reads, 'fields'>): NodeExpression {
  const { label } = reads;
  const shown = expression.columns.slice(0, MOST_VALUES_SHOWN);
  function explained(error: unknown, batch: Batch, row: number): unknown {
    if (!(error instanceof BadValue)) return error;
    const values = shown.map((index) => {
      const value = valueAt(storedColumns(batch)[index], row);
      return `${schema[index].name} is ${value === null ? 'NULL' : quote(textOf(schema[index].type)(value))}`;
    });
    return new BadValue(`"${label}": ${error.message}${values.length > 0 ? ` (${values.join(', ')})` : ''}`);
  }
  return {
    text: expression.text,
    type: expression.type,
    columns: expression.columns,
    reads: { ...reads, fields: expression.columns.map((index) => schema[index]) },
    quickColumn: (batch, skipped, onError) =>
      expression.quickColumn?.(batch, skipped, (row, error) => onError(row, explained(error, batch, row))),
    over(batch) {
      const compute = expression.over(batch);
      return (row) => {
        try {
          return compute(row);
        } catch (error) {
          throw explained(error, batch, row);
        }
      };
    },
  };
}

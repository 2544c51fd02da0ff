import { type CheckContext, type DataType, type Expression, formatType, Mistake } from '../../../sdk/index.js';
import { compileExpression } from '../../../sdk/language.js';
import { checkOrderOf, findField } from '../../../sdk/values.js';
import type { SortKey } from './key-bytes.js';

export interface SortKeys {
  /** The keys that are not columns. They count on from the input's last column. */
  readonly expressions: readonly Expression[];
  readonly keys: readonly SortKey[];
}

const DIRECTION = /(?:\s(ASC|DESC))?(?:\s+NULLS\s+(FIRST|LAST))?\s*$/i;

function hasOrder(type: DataType): boolean {
  if (type.kind === 'ARRAY') return hasOrder(type.element);
  if (type.kind === 'STRUCT') return type.fields.every((field) => hasOrder(field.type));
  return type.kind !== 'JSON' && type.kind !== 'MAP';
}

/** Reads each entry of the parameter `name`: a column or an expression, then perhaps a direction and a place for NULL. */
export function prepareSortKeys(by: readonly string[], context: CheckContext, name = 'by'): SortKeys {
  const expressions: Expression[] = [];

  function keyOf(entry: string, param: readonly [string, number]): SortKey {
    const suffix = findField(context.input, entry) < 0 ? DIRECTION.exec(entry) : null;
    const text = entry.slice(0, suffix?.index).trimEnd();
    const isDescending = suffix?.[1]?.toUpperCase() === 'DESC';
    const nulls = suffix?.[2] ?? (isDescending ? 'LAST' : 'FIRST');
    if (/^\s*\$[\p{L}\p{N}_]+$/u.test(text) && findField(context.input, text.trim()) < 0) {
      const hint = `to sort by the column that it names, write \${${text.trim().slice(1)}}`;
      throw new Mistake('not-sortable', `${text.trim()} is the same in every row`, { hint });
    }
    const isColumn = findField(context.input, text.trim()) >= 0 || /^[\p{L}\p{N}_ ]*$/u.test(text);
    const index = isColumn
      ? context.column(text.trim(), param)
      : context.input.length + expressions.push(compileExpression(text, context.scope())) - 1;
    const { type } = [...context.input, ...expressions][index];
    if (!hasOrder(type)) {
      const hint = `sort by a value taken from it, such as CAST(${text} AS STRING) or CAST(${text} AS DOUBLE)`;
      throw new Mistake('not-sortable', `${formatType(type)} values have no order to sort by`, { hint });
    }
    checkOrderOf(type);
    return { index, type, isDescending, hasNullsFirst: nulls.toUpperCase() === 'FIRST' };
  }

  const keys = by.flatMap((entry, position) => {
    try {
      return [keyOf(entry, [name, position])];
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      context.code([name, position]).report(error);
      return [];
    }
  });
  return { expressions, keys };
}

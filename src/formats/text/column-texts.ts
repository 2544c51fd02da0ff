import { type Batch, originOf } from '../../data/batch.js';
import { BadValue, Failure } from '../../data/problems.js';
import { textOf } from '../../data/text.js';

/** The text of each value of a column, or null. */
export function columnTexts(batch: Batch, column: number): readonly (string | null)[] {
  const { name, type } = batch.schema[column];
  const values = batch.columns[column];
  if (type.kind === 'STRING') return values as readonly (string | null)[];
  const write = textOf(type);
  return values.map((value, row) => {
    try {
      return value === null ? null : write(value);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      throw new Failure('bad-value', `${originOf(batch, row)}: column "${name}": ${error.message}`);
    }
  });
}

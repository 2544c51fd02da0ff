import {
  type BadRows,
  BadValue,
  type Batch,
  type Column,
  computeColumn,
  type Expression,
  type Outcome,
  type RunContext,
  sift,
  withColumns,
} from '../../plugin/index.js';

/** The values of an expression. A bad row's message starts with the expression's text. */
export function columnOf(expression: Expression, batch: Batch, bad: BadRows): Column {
  const compute = expression.over(batch);
  const explaining = (row: number): ReturnType<typeof compute> => {
    try {
      return compute(row);
    } catch (error) {
      throw error instanceof BadValue ? new BadValue(`${expression.text}: ${error.message}`) : error;
    }
  };
  return computeColumn(batch.length, explaining, bad);
}

/** Streams the input with the values of `expressions` after its own columns, and rejects the rows on which one fails. */
export async function* withComputed(context: RunContext, expressions: readonly Expression[]): AsyncGenerator<Batch> {
  const fields = expressions.map(({ text, type }) => ({ name: text, type }));
  for await (const batch of context.input()) {
    const bad: BadRows = new Map();
    const columns = [...batch.columns, ...expressions.map((expression) => columnOf(expression, batch, bad))];
    const { out, rejected }: Outcome = sift(batch, withColumns(batch, [...batch.schema, ...fields], columns), bad);
    if (rejected) await context.emit({ rejected });
    if (out?.length) yield out;
  }
}

import { Mistake, quote } from '../../core/diagnostics/problems.js';
import { TextColumn } from '../../core/batch/text-column.js';
import { storedColumns } from '../../core/batch/column.js';
import { ownWriterOf, writeColumn } from './text-bytes.js';
import type { DataType } from '../../core/values/types.js';
import { checkAs, checkNode } from './check.js';
import { asBadValue, type Compiled, frameOver } from './compiled.js';
import type { FunctionDefinition } from '../functions/define-function.js';
import { environmentOf, type Environment } from './environment.js';
import type { Expression } from './expression.js';
import { parseExpression } from '../syntax/parse.js';
import type { Scope } from './scope.js';

/** Wraps what was compiled in an environment, once all its columns are known. */
export function expressionOf(text: string, compiled: Compiled, { columns }: Environment): Expression {
  const { type, evaluate } = compiled;
  const write = ownWriterOf(compiled);
  return {
    text,
    type,
    columns: [...columns],
    quickColumn(batch, skipped, onError) {
      const stored = storedColumns(batch);
      if (evaluate.columnIndex !== undefined) return stored[evaluate.columnIndex];
      const readsBytes = [...columns].some((index) => stored[index] instanceof TextColumn);
      return write && readsBytes ? writeColumn(write, batch, skipped, onError) : undefined;
    },
    over(batch) {
      const frame = frameOver(batch);
      return (row) => {
        frame.row = row;
        try {
          return evaluate(frame);
        } catch (error) {
          throw asBadValue(error);
        }
      };
    },
  };
}

/** Throws a Mistake whose `offset` is into the text. */
export function compileExpression(text: string, scope: Scope, options: { readonly as?: DataType } = {}): Expression {
  const node = parseExpression(text);
  const environment = environmentOf(scope);
  const compiled = options.as ? checkAs(node, environment, options.as) : checkNode(node, environment);
  return expressionOf(text, compiled, environment);
}

/** A scope outside any graph: no columns, variables or lookups. `now` is a TIMESTAMP. */
export function standaloneScope(functions: ReadonlyMap<string, FunctionDefinition>, now: bigint): Scope {
  return {
    schema: [],
    isQualifier: () => false,
    functions,
    variableNames: [],
    variable([name]) {
      throw new Mistake('unknown-variable', `there is no variable ${quote(name)} here`);
    },
    lookup(id) {
      throw new Mistake('unknown-lookup', `there is no Lookup node ${quote(id)} here`);
    },
    now: () => now,
    useColumn: () => undefined,
    requireUniform: () => undefined,
    explainMissing: () => undefined,
  };
}

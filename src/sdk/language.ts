// `finishline/language`: the expression compiler, for actions with a language of their own.
import type * as Dsql from '../language/dsql/compile.js';
import type * as Templates from '../language/templates/template.js';

export {
  type AggregateFunction,
  aggregateOperand,
  fewestArguments,
  type Fold,
  type GroupStates,
} from '../language/aggregates/define-aggregate.js';
export { detached } from '../language/aggregates/folds.js';
export { groupStatesOf } from '../language/aggregates/group-states.js';
export { aggregateFunctions } from '../language/aggregates/index.js';
export type { CompiledQuery } from '../language/dsql/compile.js';
export { Call } from '../language/expression/call.js';
export { checkNode } from '../language/expression/check.js';
export { compileExpression, expressionOf } from '../language/expression/compile.js';
export { type Compiled, constant, NO_ROW, readColumn } from '../language/expression/compiled.js';
export { environmentOf } from '../language/expression/environment.js';
export { checking } from '../language/expression/literals.js';
export { type Node, type NodeOf, spanOf } from '../language/syntax/ast.js';
export { parseExpression } from '../language/syntax/parse.js';

// These two are large, and most graphs use neither.
export const loadDsql = (): Promise<typeof Dsql> => import('../language/dsql/compile.js');
export const loadTemplates = (): Promise<typeof Templates> => import('../language/templates/template.js');

import { standaloneScope } from '../../src/language/compile.ts';
import { functionRegistry } from '../../src/language/define-function.ts';
import { evaluate, formatResult } from '../../src/language/evaluate.ts';
import { builtinFunctions } from '../../src/language/functions/index.ts';

/** Its clock shows 2025-05-17 20:45:00. */
export const scope = standaloneScope(functionRegistry(builtinFunctions), 1_747_514_700_000_000n);

export const resultOf = (text) => formatResult(evaluate(text, scope));

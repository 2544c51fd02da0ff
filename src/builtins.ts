import { builtinActions } from './actions/index.js';
import type { Registry } from './graph/registry.js';
import { functionRegistry } from './language/define-function.js';
import { builtinFunctions } from './language/functions/index.js';

export const builtins = (): Registry => ({ actions: builtinActions, functions: functionRegistry(builtinFunctions) });

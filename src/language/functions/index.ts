import type { FunctionDefinition } from '../define-function.js';
import { nullFunctions } from './nulls.js';
import { textFunctions } from './text.js';

const groups: Readonly<Record<string, readonly FunctionDefinition[]>> = {
  'Conditions and NULL': nullFunctions,
  Text: textFunctions,
};

export const builtinFunctions: readonly FunctionDefinition[] = Object.entries(groups).flatMap(([group, definitions]) =>
  definitions.map((definition) => ({ ...definition, group })),
);

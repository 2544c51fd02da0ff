// `finishline`: what a plugin imports. The entries beside this one hold what the built-ins need beyond it.
export { plainRows } from '../core/values/plain.js';
export { castOf, coercionOf, commonType } from '../core/values/cast.js';
export { comparatorOf, keyOf } from '../core/values/compare.js';
export { fromJson, jsonOf, parseJson } from '../core/json/index.js';
export { textOf } from '../core/values/text.js';
export { defineFunction, type FunctionDefinition } from '../language/functions/define-function.js';
export * from '../core/batch/batch.js';
export {
  type CompactColumn,
  type StoredColumn,
  storedColumns,
  takeValues,
  valueAt,
  valuesOf,
} from '../core/batch/column.js';
export { GroupOrigins, joinedOrigins, pairedOrigins } from '../core/batch/origins.js';
export { chosenOrigins } from '../core/batch/trails.js';
export { BadValue, Failure, Mistake, type ParamPath, type ProblemDetails } from '../core/diagnostics/problems.js';
export * from '../core/values/types.js';
export * from '../core/values/values.js';
export type * from '../language/expression/expression.js';
export type * from '../language/expression/scope.js';
export type * from './action/check-context.js';
export * from './action/define-action.js';
export { type DatabaseDefinition, defineDatabase } from './database/define-database.js';
export * from './commit/define-commit-part.js';
export * from './file-system/define-file-system.js';
export { defineFormat, type FileRecord, type FormatDefinition } from './format/define-format.js';
export type * from './services/files.js';
export * from './services/http.js';
export * from './action/outcome.js';
export { param } from './action/params.js';
export type * from './action/plan.js';
export type * from './action/relation.js';
export type * from './action/run-context.js';

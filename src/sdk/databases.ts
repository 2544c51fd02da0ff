// `finishline/databases`: what database drivers share.
export { readNumbers } from '../core/batch/number-text.js';
export { conversionOrRefusal, exactConversion, isDocument } from './database/conversion.js';
export * from './database/cursor-sql.js';
export * from './database/define-database.js';
export * from './database/dialect.js';
export * from './database/guards.js';
export * from './database/load.js';
export * from './database/query-syntax.js';
export * from './database/session.js';
export * from './database/statement.js';
export { storingConversion } from './database/storing.js';
export type * from './database/table.js';
export { asText, type RowSieve, type TableWriter } from './services/databases.js';
export { measuredDecimal, ROOMY_SCALE } from './database/measured.js';

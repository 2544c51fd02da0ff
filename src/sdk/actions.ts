// `finishline/actions`: parameters and helpers that several built-in actions share.
export { checkHeaderName, checkHeaders, checkHeaderValues, fileHeadersParam, headersParam } from './action/headers.js';
export { forceFileParam, replaceParams } from './action/replace.js';
export { refuseIdleState, stateParam } from './action/state-param.js';
export { describeGiven, importUserModule, isPlainObject, moduleUrl } from './action/user-module.js';
export { namesSecret } from '../core/text/credentials.js';
export { type Destination, outboxCounts, type QueuedRequest } from './services/outbox.js';
export { type Cursor, type CursorSource, describeCursor, NO_ROWS } from './cursor/cursor.js';
export { countOf, fingerprintOf, GivenRows, RowMemory, type RowTexts } from './cursor/fingerprints.js';
export * from './cursor/incremental.js';
export { checkOverlap, compareAs, type CursorKind, instantOf, isOfKind } from './cursor/values.js';

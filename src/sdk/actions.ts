// `finishline/actions`: parameters and helpers that several built-in actions share.
export { checkHeaderName, checkHeaders, fileHeadersParam, headersParam } from './action/headers.js';
export { forceFileParam, replaceParams } from './action/replace.js';
export { refuseIdleState, stateParam } from './action/state-param.js';
export { describeGiven, importUserModule, isPlainObject, moduleUrl } from './action/user-module.js';
export { type Destination, outboxCounts, type QueuedRequest } from './services/outbox.js';

// `finishline/values`: values, JSON, names and limits, for code that goes past what `finishline` itself offers.
export { createBatchFile, frameOf, readBatchFile } from '../core/batch/batch-file.js';
export { KeyTable, type KeyTableData } from '../core/batch/key-table.js';
export { type Labels, MARKING_COLUMN, unionOfAll, unionOfLabels } from '../core/batch/labels.js';
export { NumberColumn } from '../core/batch/number-column.js';
export { credentialMaskOf, withoutCredentials } from '../core/text/credentials.js';
export { OriginNumbers, withLabels } from '../core/batch/origins.js';
export { markText, maskedTrail, openMark, trailAt, trailColumnOf, withMarks } from '../core/batch/trails.js';
export { type RowKeys, rowKeysOf } from '../core/batch/row-keys.js';
export { copyBytes, NULL_BOUND, SPARE_BYTES, textBuffer, TextColumn, viewOf } from '../core/batch/text-column.js';
export { bytesBelow, bytesEqual, firstFlagged, repeated } from '../core/batch/word-search.js';
export { formatCount } from '../core/diagnostics/counts.js';
export { formatMegabytes, limits } from '../core/diagnostics/limits.js';
export { closestName, findField, findName, nameHint, namesOf } from '../core/diagnostics/names.js';
export { errorCode, messageOf, Problem, quote } from '../core/diagnostics/problems.js';
export { formatJson, isJsonArray, isJsonObject, JsonSyntaxError, toJson } from '../core/json/index.js';
export { rowsOfObjects, schemaOfObjects } from '../core/json/objects.js';
export { TooManyKeys } from '../core/json/parse.js';
export { rowsToJson } from '../core/json/rows.js';
export {
  dateOfTimestamp,
  formatIsoTimestamp,
  formatTimestamp,
  makeDate,
  MICROS_PER_DAY,
  MILLIS_PER_DAY,
  timestampOfDate,
} from '../core/time/calendar.js';
export { findTimeZone } from '../core/time/time-zones.js';
export { type Conversion, isNested, unchanged } from '../core/values/cast.js';
export { isPrimitive } from '../core/values/compare.js';
export { exactOf, fitsDouble, formatExact, MAX_PRECISION, parseExact } from '../core/values/decimal.js';
export { widen } from '../core/values/float.js';
export { geoDistance } from '../core/values/geopoint.js';
export { fromPlain, toPlain } from '../core/values/plain.js';
export { bufferOf, bytesOf } from '../core/values/scalar-text.js';
export {
  apparentNumber,
  isPlainWord,
  checkOrderOf,
  commonText,
  Numerals,
  orderWatcher,
} from '../core/values/undeclared-text.js';
export { withoutLogin } from '../core/text/urls.js';
export { foldText } from '../core/text/fold.js';

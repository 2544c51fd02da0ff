// `finishline/formats`: what readers and writers of files share.
export { columnBytes, columnTexts } from '../core/batch/column-texts.js';
export { plainNumberAt } from '../core/batch/number-text.js';
export { type FileRange, readRange, stampOf } from '../core/disk/file-range.js';
export { type Block, parseRecord, recordAt, textAt } from '../core/json/cutting/block.js';
export {
  BACKSLASH,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  LINE_FEED,
  type LineRun,
  OPEN_OBJECT,
  plainLineEnds,
  QUOTE,
  SPACE,
} from '../core/json/cutting/cursor.js';
export { asBlock, cutRecords } from '../core/json/cutting/cut.js';
export type { Selection } from '../core/json/cutting/walker.js';
export { featureWriterOf } from '../core/json/geojson.js';
export { declaredLayout, type Layout, RecordSurvey, tooManyFields } from '../core/json/records/layout.js';
export { parseRecordsPath, recordsOf, type RecordsPath, Trail } from '../core/json/records/path.js';
export { type FieldReader, fieldReadersOf, rowReaderOf, type Rows } from '../core/json/records/rows.js';
export { mergeTypes } from '../core/json/types.js';
export { asText, type DecodedRows, type Projection, rowDecoder, wholeTable } from '../core/table/decode-rows.js';
export { type ExtraLines, extraLineTest, withoutLines } from '../core/table/extra-lines.js';
export type { FileRows, PlainCsv } from '../core/table/file-rows.js';
export { ExtraRowFinder } from '../core/table/finding/extra-rows.js';
export { findTableStart, holdsNames, type TableStart } from '../core/table/finding/header.js';
export { type RowPattern, rowPatternOf } from '../core/table/finding/row-pattern.js';
export { leadingNames } from '../core/table/finding/row-signs.js';
export { TOP_ROWS, type TopRow } from '../core/table/finding/top-rows.js';
export { TOTAL_WORD } from '../core/table/finding/totals.js';
export { type Cell, cellText, extentOf, filledOf, type Grid, isFilled, textsOf } from '../core/table/grid.js';
export { mergeTables } from '../core/table/merge.js';
export { Survey, type Table, type TableOptions } from '../core/table/survey.js';
export { type ByteSource, ByteWindow } from '../core/text/byte-source.js';
export { decodeText, Utf8Stream } from '../core/text/decode.js';
export { countLineEnds, offsetAfterLines } from '../core/text/lines.js';
export { refuseOtherFormats, sniffFormat } from '../core/text/sniff.js';
export { formatBatches } from '../core/text/terminal-table.js';
export { requireLocalPath } from '../core/text/urls.js';
export {
  defineReader,
  defineWriter,
  type ReadContext,
  type Reading,
  type WriteContext,
} from './format/define-format.js';
export { encodingParam, fileSourceParams } from './format/read-action.js';
export {
  declaredRecordType,
  layoutOfFields,
  recordColumnsParam,
  recordCounts,
  type RecordRows,
  recordSchemaParam,
  REJECTED_RECORD,
  rowsOfRecords,
  surveyedLayout,
} from './format/records.js';
export { startThread } from './format/start-thread.js';
export {
  delimiterParam,
  describeExtra,
  describeSkipped,
  LINES_SHOWN,
  sheetParam,
  tableCounts,
  tableOptions,
  tableParams,
} from './format/table-params.js';
export { prepareTableSource } from './format/table-source.js';
export { SAMPLED_FILES, UndeclaredColumns } from './format/undeclared-columns.js';
export { findFormat, formatByEnding, formatOfFile, openFile } from './format/use-format.js';
export { textTargetParams } from './format/write-action.js';
export { APOSTROPHE, guardFormula, isFormulaAt, mayStartFormula, unguardFormula } from '../core/text/formula-guard.js';
export { decisionLinesOf } from '../core/table/decision-file.js';

import { BATCH_ROWS } from '../../data/batch.js';
import { findName, nameHint, namesOf } from '../../data/names.js';
import { Failure, Mistake } from '../../data/problems.js';
import { NULL_TYPE } from '../../data/types.js';
import { type DecodedRows, type Projection, rowDecoder } from '../table/decode-rows.js';
import { cellText, isFilled } from '../table/grid.js';
import { findFirstRow, findHeader, holdsNames, TOP_ROWS, type TopRow } from '../table/header.js';
import { Survey, type Table, type TableOptions } from '../table/survey.js';
import type { WorkbookSource } from './archive.js';
import { scanSheet } from './scan-sheet.js';
import { gridOf, sheetRows, type Span } from './sheet-rows.js';
import { openWorkbook, type Sheet, type Workbook } from './workbook.js';

export interface ExcelOptions extends TableOptions {
  /** A name, or a position from 1. */
  readonly sheet?: string | number;
}

/** Plain data. */
export interface ExcelLayout extends Table {
  readonly sheet: Sheet;
  readonly sheetCount: number;
  readonly span: Span;
  readonly dataLine: number;
  /** The first cell of the last row that holds something. */
  readonly lastLabel: string;
}

/** Reads the whole sheet, so that no later cell can contradict the type of a column that is not declared. */
export async function inspectExcel(source: WorkbookSource, options: ExcelOptions): Promise<ExcelLayout> {
  const workbook = await openWorkbook(source);
  try {
    const { sheet, first } = await findSheet(workbook, options);
    const hasHeader = options.header !== false;
    const dataLine = first.line + (hasHeader ? 1 : 0);
    const { types, lastLabel } = await scanSheet(sheetRows(workbook, sheet, dataLine, BATCH_ROWS), options.nulls ?? []);
    const columns = Array.from(
      { length: Math.max(types.length, first.cells.length) },
      (_, at) => first.cells[at] ?? '',
    );
    const left = hasHeader ? columns.findIndex((name, at) => isFilled(name) || types[at] !== undefined) : 0;
    const span = { left, width: columns.length - left };

    const survey = new Survey(source.label, { ...first, cells: columns.slice(left) }, options, types.length - left);
    if (survey.wantsRows) {
      for await (const rows of sheetRows(workbook, sheet, dataLine, BATCH_ROWS)) {
        survey.add(gridOf(rows, span));
        if (!survey.wantsRows) break;
      }
    }
    const table = survey.finish();
    const schema = table.schema.map((field, index) =>
      options.columns?.includes(field) ? field : { ...field, type: types[left + index] ?? NULL_TYPE },
    );
    return { ...table, schema, sheet, sheetCount: workbook.sheets.length, span, dataLine, lastLabel };
  } finally {
    workbook.archive.close();
  }
}

export async function* readExcelRows(
  source: WorkbookSource,
  layout: ExcelLayout,
  projection: Projection,
  options: ExcelOptions,
): AsyncGenerator<DecodedRows> {
  const decode = rowDecoder(layout, projection, options);
  const workbook = await openWorkbook(source);
  try {
    for await (const rows of sheetRows(workbook, layout.sheet, layout.dataLine, BATCH_ROWS)) {
      yield decode(gridOf(rows, layout.span));
    }
  } finally {
    workbook.archive.close();
  }
}

/** Unless one is named: the first visible sheet that holds the declared columns, or else a table and not just notes. */
async function findSheet(workbook: Workbook, options: ExcelOptions): Promise<{ sheet: Sheet; first: TopRow }> {
  const { label } = workbook.archive;
  const names = options.header === false ? [] : namesOf(options.columns ?? []);
  const sheets =
    options.sheet === undefined
      ? workbook.sheets.filter(({ isHidden }) => !isHidden)
      : [namedSheet(workbook, options.sheet)];
  let fallback: { sheet: Sheet; first: TopRow } | undefined;
  for (const sheet of sheets) {
    const top = await topRows(workbook, sheet, (options.skipLines ?? 0) + 1);
    const first =
      options.header === false
        ? findFirstRow(top)
        : findHeader(top, { names, skipsTitles: options.skipLines === undefined });
    if (!first) continue;
    const isTable = top.some(({ cells }) => cells.filter(isFilled).length > 1);
    if (names.length > 0 ? holdsNames(first.cells, names) : isTable) return { sheet, first };
    fallback ??= { sheet, first };
  }
  if (fallback) return fallback;
  const where = options.sheet === undefined ? label : `sheet "${sheets[0].name}" of ${label}`;
  throw new Failure('empty-file', `${where} is empty: there is not even a header`);
}

function namedSheet({ sheets, archive }: Workbook, wanted: string | number): Sheet {
  const names = sheets.map(({ name }) => name);
  const index = typeof wanted === 'number' ? wanted - 1 : findName(names, wanted);
  if (index in sheets) return sheets[index];
  throw new Mistake('unknown-sheet', `${archive.label} has no sheet ${JSON.stringify(wanted)}`, {
    param: ['sheet'],
    hint: nameHint(String(wanted), names, 'sheets'),
  });
}

async function topRows(workbook: Workbook, sheet: Sheet, firstLine: number): Promise<TopRow[]> {
  for await (const rows of sheetRows(workbook, sheet, firstLine, TOP_ROWS)) {
    return rows.map(({ line, cells }) => ({
      line,
      cells: Array.from(cells, (cell = '') => cellText(cell)),
      isMarked: typeof cells[0] === 'string' && cells[0].startsWith('#') && cells.length === 1,
    }));
  }
  return [];
}

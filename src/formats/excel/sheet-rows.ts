import { Failure } from '../../data/problems.js';
import { type Cell, cellText, type Grid, isFilled } from '../table/grid.js';
import { type Attributes, notAWorkbook, type XmlHandlers } from './archive.js';
import { RichText, unescapeText } from './cell-text.js';
import { readPlainNumber } from './number-formats.js';
import { sheetLimits } from './sheet-limits.js';
import type { Sheet, Workbook } from './workbook.js';

export interface SheetRow {
  readonly line: number;
  /** With holes, and none at all in a blank row. */
  readonly cells: readonly (Cell | undefined)[];
}

/** The columns that a table takes up in its sheet, counted from 0. */
export interface Span {
  readonly left: number;
  readonly width: number;
}

/** The rows from `firstLine` to the last that holds something, at least `least` at a time. */
export async function* sheetRows(
  workbook: Workbook,
  sheet: Sheet,
  firstLine: number,
  least: number,
): AsyncGenerator<SheetRow[]> {
  const parser = new RowParser(workbook, firstLine);
  const blocks = workbook.archive.stream(sheet.part, parser)[Symbol.asyncIterator]();
  try {
    while (!(await blocks.next()).done) if (parser.rows.length >= least) yield parser.rows.splice(0);
  } finally {
    await blocks.return?.();
  }
  if (parser.rows.length > 0) yield parser.rows;
}

/** A sheet does not store empty cells, so no row is too short. */
export const gridOf = (rows: readonly SheetRow[], { left, width }: Span): Grid => ({
  length: rows.length,
  isAllText: false,
  lines: rows.map(({ line }) => line),
  width: (row) => (rows[row].cells.length === 0 ? 0 : width),
  cell: (row, column) => rows[row].cells[left + column] ?? '',
  column: (column, wanted) => wanted.map((row) => rows[row].cells[left + column] ?? null),
});

/** For `C7` it is 2. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 0x41; at++) column = column * 26 + reference.charCodeAt(at) - 0x40;
  return column - 1;
}

class RowParser implements XmlHandlers {
  readonly rows: SheetRow[] = [];
  private readonly inline = new RichText();
  private line = 0;
  private column = -1;
  private cells: Cell[] = [];
  private attributes: Attributes = {};
  private element = '';
  private stored = '';
  private formula = '';

  constructor(
    private readonly workbook: Workbook,
    private nextLine: number,
  ) {}

  open(name: string, attributes: Attributes): void {
    this.element = name;
    this.inline.open(name);
    if (name === 'row') {
      this.line = attributes.r === undefined ? this.line + 1 : Number(attributes.r);
      this.column = -1;
      this.cells = [];
      this.checkLimit(this.line, 'rows');
    } else if (name === 'c') {
      this.column = attributes.r === undefined ? this.column + 1 : columnOf(attributes.r);
      this.attributes = attributes;
      this.stored = this.formula = '';
      this.checkLimit(this.column + 1, 'columns');
    }
  }

  text(text: string): void {
    if (this.element === 'v') this.stored += text;
    else if (this.element === 'f') this.formula += text;
    else this.inline.add(text);
  }

  close(name: string): void {
    this.element = '';
    this.inline.close(name);
    if (name === 'c') {
      const cell = this.cell();
      if (cell !== '') this.cells[this.column] = cell;
    } else if (name === 'row' && this.line >= this.nextLine && this.cells.some((cell) => isFilled(cellText(cell)))) {
      while (this.nextLine < this.line) this.rows.push({ line: this.nextLine++, cells: [] });
      this.rows.push({ line: this.nextLine++, cells: this.cells });
    }
  }

  private cell(): Cell {
    const { stored, workbook } = this;
    const { t: type, s: style = '0' } = this.attributes;
    if (type === 'inlineStr') return this.inline.take() || unescapeText(stored);
    // A formula is read as its last result. One that no spreadsheet has worked out has only its text.
    if (stored === '') return type === 'str' || this.formula === '' ? '' : `=${this.formula}`;
    switch (type) {
      case 's':
        if (Number(stored) in workbook.sharedTexts) return workbook.sharedTexts[Number(stored)];
        throw notAWorkbook(workbook.archive.label, `is damaged: row ${this.line} refers to a text that is not there`);
      case 'str':
        return unescapeText(stored);
      case 'b':
        return { kind: 'boolean', text: String(stored === '1' || stored === 'true') };
      case 'e':
        return { kind: 'error', text: stored };
      case 'd':
        return /^\d{4}-/.test(stored) ? { kind: stored.length > 10 ? 'timestamp' : 'date', text: stored } : stored;
      default:
        return (workbook.numberReaders.at(Number(style)) ?? readPlainNumber)(stored);
    }
  }

  private checkLimit(count: number, limit: 'rows' | 'columns'): void {
    if (count <= sheetLimits[limit]) return;
    const message = `${this.workbook.archive.label} has more than a sheet's limit of ${sheetLimits[limit]} ${limit}`;
    throw new Failure('sheet-limit', message);
  }
}

import { findName } from '../../data/names.js';
import { extentOf, isFilled } from './grid.js';

/** A row from the top of a file. */
export interface TopRow {
  readonly line: number;
  readonly cells: readonly string[];
  /** It starts with a `#` that is not in quotes. */
  readonly isMarked: boolean;
}

export interface HeaderSearch {
  /** The header is the first row that holds all of these. */
  readonly names: readonly string[];
  /** False where the user has said how many lines stand above the table. */
  readonly skipsTitles: boolean;
}

/** The header is looked for in at least this many rows. */
export const TOP_ROWS = 200;

/** A title and the details of an export take up at most this many rows. */
const MOST_TITLES = 40;
const ROWS_JUDGED = 50;

const filledOf = ({ cells }: TopRow): number => cells.filter(isFilled).length;
const looksNumeric = (text = ''): boolean => /^[-+−(]?[.,]?\d[\d\s.,:/'-]*\)?$/.test(text.trim());
const isPeriod = (text: string): boolean => /^(?:\d\d?[./]){0,2}(?:19|20)\d\d(?:-\d\d){0,2}$/.test(text.trim());

/** A row that starts with a number is data, unless it is all years or dates. */
const startsAsData = ({ cells }: TopRow): boolean =>
  looksNumeric(cells.find(isFilled)) && !cells.filter(isFilled).every(isPeriod);

/** Trimmed names, `column_N` for a blank cell and `name_2` for a repeat. */
export function columnNames(cells: readonly string[]): string[] {
  const written = cells.map((cell) => cell.trim().normalize());
  const reserved = new Set(written);
  const used = new Set<string>();
  return written.map((text, index) => {
    const base = text || `column_${index + 1}`;
    let name = base;
    for (let count = 2; used.has(name) || (name !== text && reserved.has(name)); count++) name = `${base}_${count}`;
    used.add(name);
    return name;
  });
}

export function holdsNames(cells: readonly string[], wanted: readonly string[]): boolean {
  const names = columnNames(cells);
  return wanted.every((name) => findName(names, name.normalize()) >= 0);
}

/** Undefined where there are only blank rows and comments. */
export function findHeader(top: readonly TopRow[], { names, skipsTitles }: HeaderSearch): TopRow | undefined {
  const filled = top.filter((row) => filledOf(row) > 0);
  const table = filled.slice(commentCount(filled));
  const likely = table.at(skipsTitles ? titleCount(table, top) : 0);
  // Any row with a blank cell would pass for one that holds `column_3`.
  const wanted = names.filter((name) => !/^column_\d+$/i.test(name));
  if (wanted.length === 0 || (likely && holdsNames(likely.cells, wanted))) return likely;
  return filled.find(({ cells }) => holdsNames(cells, wanted)) ?? likely;
}

/** In a file without a header. Titles are not looked for, since a sparse first row of data looks like one. */
export function findFirstRow(top: readonly TopRow[]): TopRow | undefined {
  const width = top.find((row) => !row.isMarked && filledOf(row) > 0)?.cells.length;
  const isComment = ({ isMarked, cells }: TopRow): boolean =>
    isMarked && (!/^#[^\s#]/.test(cells[0]) || (width !== undefined && cells.length !== width));
  return top.find((row) => row.cells.length > 0 && !isComment(row));
}

function commentCount(rows: readonly TopRow[]): number {
  const count = rows.findIndex(({ isMarked }) => !isMarked);
  if (count < 0) return rows.length;
  if (count === 0) return 0;
  // `#,name,price` and `# x,y` are headers where they span the table and what follows is plainly data.
  const [last, next] = [rows[count - 1], rows[count]];
  const spans = filledOf(last) === extentOf(last.cells) && last.cells.length === next.cells.length;
  const isNumbered = last.cells[0].trim() === '#' && filledOf(last) > 1;
  return spans && (isNumbered || namesNumbers(rows, count - 1, 1)) ? count - 1 : count;
}

function titleCount(rows: readonly TopRow[], top: readonly TopRow[]): number {
  let count = 0;
  for (let index = 1; index < Math.min(rows.length, MOST_TITLES) && filledOf(rows[index - 1]) <= 2; index++) {
    const isSetOff = top.indexOf(rows[index]) > top.indexOf(rows[index - 1]) + 1;
    if (standsBelowTitles(rows, index, isSetOff)) count = index;
  }
  return namesGroups(rows, count) ? count + 1 : count;
}

function standsBelowTitles(rows: readonly TopRow[], index: number, isSetOff: boolean): boolean {
  const header = rows[index];
  const titles = rows.slice(0, index);
  const titleCells = Math.max(...titles.map(filledOf));
  // A blank row among the data of a narrow table does not turn what is above it into a title.
  if (filledOf(header) <= titleCells) {
    const startsAsHeader = filledOf(rows[0]) === titleCells && !rows[0].cells.some((cell) => looksNumeric(cell));
    return isSetOff && (titleCells === 1 ? index === 1 : !startsAsHeader) && namesNumbers(rows, index, 2);
  }
  const below = rows.slice(index + 1, index + 1 + ROWS_JUDGED);
  if (below.filter(({ cells }) => cells.length > titleCells).length * 2 < below.length) return false;
  if (isSetOff) return !looksNumeric(header.cells[0]) || header.cells.every(looksNumeric);
  return (
    below.length > 0 &&
    filledOf(header) >= 2 * titleCells &&
    titles.every(({ cells }) => extentOf(cells) < extentOf(header.cells)) &&
    !startsAsData(header)
  );
}

/** A row with gaps, as merged cells leave, above a full row that is evidently the header. */
function namesGroups(rows: readonly TopRow[], index: number): boolean {
  const next = rows.at(index + 1);
  if (!next || filledOf(next) < extentOf(next.cells)) return false;
  const hasGap = next.cells.some((cell, at) => at > 0 && isFilled(cell) && !isFilled(rows[index].cells[at] ?? ''));
  return hasGap && namesNumbers(rows, index + 1, 2);
}

/** Whether the row is all words, and one of them stands above nothing but numbers, at least `least` of them. */
function namesNumbers(rows: readonly TopRow[], index: number, least: number): boolean {
  const { cells } = rows[index];
  if (cells.some((cell) => looksNumeric(cell))) return false;
  const below = rows.slice(index + 1, index + 1 + ROWS_JUDGED);
  return cells.some((cell, column) => {
    const values = below.map((row) => row.cells[column] ?? '').filter(isFilled);
    return isFilled(cell) && values.length >= least && values.every((value) => looksNumeric(value));
  });
}

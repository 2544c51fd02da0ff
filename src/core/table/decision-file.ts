// The CSV file in which people say which pairs are the same thing. Matching reads it, and the studio writes it.
import { BadValue } from '../diagnostics/problems.js';
import { guardFormula, unguardFormula } from '../text/formula-guard.js';

const COLUMNS = ['left', 'right', 'same'];

export interface DecisionLine {
  readonly left: string;
  readonly right: string;
  /** As it was written. */
  readonly same: string;
  readonly line: number;
}

interface ParsedLine {
  readonly record: string[];
  /** `bytes` is where the line ends. */
  readonly info: { readonly lines: number; readonly bytes: number };
}

interface DecisionFile {
  readonly delimiter: string;
  readonly header?: ParsedLine;
  /** Where `left`, `right` and `same` stand in a line. */
  readonly indexes: readonly number[];
  readonly lines: readonly ParsedLine[];
}

async function parsed(text: string): Promise<DecisionFile> {
  const { parse } = await import('csv-parse/sync');
  const delimiter = /(?:left|right|same)"? *([,;\t])/i.exec(text)?.[1] ?? ',';
  const [header, ...lines] = parse(text, {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    skip_empty_lines: true,
    trim: true,
    bom: true,
    info: true,
  }) as never as ParsedLine[];
  const indexes = COLUMNS.map((name) => header?.record.findIndex((cell) => cell.trim().toLowerCase() === name));
  if (indexes.includes(-1)) throw new BadValue(`it has no column "${COLUMNS[indexes.indexOf(-1)]}"`);
  return { delimiter, header, indexes, lines };
}

function decisionOf({ indexes }: DecisionFile, { record, info }: ParsedLine): DecisionLine {
  const [left, right, same] = indexes.map((index) => unguardFormula(record[index]));
  return { left, right, same, line: info.lines };
}

/** Throws for text that is not CSV, and a BadValue where a column is missing. */
export async function decisionLinesOf(text: string): Promise<DecisionLine[]> {
  const file = await parsed(text);
  return file.lines.map((line) => decisionOf(file, line));
}

/** With this answer for the pair in place of any other. An empty `same` leaves it undecided. Other lines stay as they are. */
export async function withDecision(
  text: string,
  { left, right, same }: Omit<DecisionLine, 'line'>,
  isOneList: boolean,
): Promise<string> {
  const { stringify } = await import('csv-stringify/sync');
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const whole = text.trim() === '' ? COLUMNS.join() + lineEnd : text.endsWith('\n') ? text : text + lineEnd;
  const file = await parsed(whole);
  const { delimiter, indexes, lines } = file;
  const header = file.header as ParsedLine;
  const isOfPair = (line: ParsedLine): boolean => {
    const other = decisionOf(file, line);
    return (
      (other.left === left && other.right === right) || (isOneList && other.left === right && other.right === left)
    );
  };
  // Its further cells, such as a remark, stay with the pair.
  const cells = [...(lines.find(isOfPair)?.record ?? header.record.map(() => ''))];
  [left, right, same].forEach((cell, at) => (cells[indexes[at]] = guardFormula(cell)));
  const bytes = Buffer.from(whole);
  const kept = [header, ...lines].map((line, index, all) =>
    index > 0 && isOfPair(line) ? '' : bytes.toString('utf8', all[index - 1]?.info.bytes ?? 0, line.info.bytes),
  );
  const isBlank = same === '' && cells.every((cell, index) => cell === '' || indexes.includes(index));
  return (
    kept.join('') +
    (isBlank ? '' : stringify([cells], { delimiter, record_delimiter: lineEnd, quoted_match: /[\r\n]|^\s|\s$/ }))
  );
}

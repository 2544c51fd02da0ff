import { DELIMITERS } from './dialect.js';

const SAMPLE_CHARACTERS = 256 * 1024;
const SAMPLE_LINES = 200;

const quotedCell = /(?<=^|[\t;|,] ?)"[^"]*(?:""[^"]*)*"/gm;

/** The delimiters that occur outside quotes, the one that splits the lines most evenly first. */
export function rankDelimiters(text: string): string[] {
  const all = text
    .slice(0, SAMPLE_CHARACTERS)
    .replace(quotedCell, 'x')
    .split(/[\r\n]+/, 10 * SAMPLE_LINES)
    .filter((line) => line.trim() !== '');
  const start = all.findIndex((line) => !line.startsWith('#'));
  const lines = all.slice(Math.max(0, start)).slice(0, SAMPLE_LINES);
  return DELIMITERS.map((delimiter) => ({ delimiter, score: evenness(lines, delimiter) }))
    .filter(({ score }) => score > 0)
    .sort((left, right) => right.score - left.score)
    .map(({ delimiter }) => delimiter);
}

/** The lines that hold the delimiter, plus those that hold it the commonest number of times. */
function evenness(lines: readonly string[], delimiter: string): number {
  const counts = lines.map((line) => line.split(delimiter).length - 1).filter((count) => count > 0);
  const tally = new Map<number, number>();
  for (const count of counts) tally.set(count, (tally.get(count) ?? 0) + 1);
  return counts.length + Math.max(0, ...tally.values());
}

/** Whether a space follows each delimiter of the header, given as the file has it. */
export function isPadded(header: string, delimiter: string): boolean {
  const cells = header.replace(quotedCell, 'x').split(delimiter).slice(1);
  if (cells.at(-1)?.trim() === '') cells.pop();
  return cells.length > 0 && cells.every((cell) => cell.startsWith(' '));
}

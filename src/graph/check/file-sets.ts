// What can be known before the run of files that are named by rows. `pieces` are the fixed parts of their path.
import { escapeRegExp } from '../../core/text/regexp.js';

const patternOf = (pieces: readonly string[]): RegExp => new RegExp(`^${pieces.map(escapeRegExp).join('[^/]+')}$`);

/** Whether some value could name a file that this path or glob reads. Of a glob, only the two ends are compared. */
export function mayBeRead(pieces: readonly string[], path: string): boolean {
  const fixed = path.split(/\*\*\/|[*?[\]{}]/);
  if (fixed.length === 1) return patternOf(pieces).test(path);
  const [start, end] = [pieces[0], pieces[pieces.length - 1]];
  const [globStart, globEnd] = [fixed[0], fixed[fixed.length - 1]];
  return (
    (start.startsWith(globStart) || globStart.startsWith(start)) && (end.endsWith(globEnd) || globEnd.endsWith(end))
  );
}

/** The glob that matches every name that some value would give. */
export function globOf(pieces: readonly string[]): string {
  const folder = pieces[0].slice(0, pieces[0].lastIndexOf('/') + 1);
  const rest = [pieces[0].slice(folder.length), ...pieces.slice(1)];
  return folder + rest.map((piece) => piece.replace(/[*?[{]/g, '[$&]')).join('*');
}

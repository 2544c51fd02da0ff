import { findNodeAtOffset, getNodePath, type Node, parseTree } from 'jsonc-parser';
import type { Diagnostic } from '../core/diagnostics/problems.js';
import type { Finding } from './protocol.js';

/** How many characters of a string's value stand before an offset in the file. */
const indexInString = (text: string, node: Node, offset: number): number =>
  text.slice(node.offset + 1, offset).replace(/\\(?:u....|.)/g, '?').length;

/** Adds the places by which the page finds each diagnostic's field. `label` is the name that they give the graph. */
export function findingsOf(diagnostics: readonly Diagnostic[], label: string, text: string): Finding[] {
  const lineStarts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)];
  const tree = parseTree(text, [], { allowTrailingComma: true });
  return diagnostics.map((diagnostic) => {
    const { file, line, column = 1, length = 1 } = diagnostic;
    if (file !== label || line === undefined) return diagnostic;
    const offset = lineStarts[line - 1] + column - 1;
    const node = tree && findNodeAtOffset(tree, offset);
    if (!node) return { ...diagnostic, offset };
    const found = { ...diagnostic, offset, path: getNodePath(node) };
    if (node.type !== 'string' || offset === node.offset) return found;
    return { ...found, range: [indexInString(text, node, offset), indexInString(text, node, offset + length)] };
  });
}

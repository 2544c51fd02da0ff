// Takes records out of a text file and leaves their line ends, so that every other record keeps its line. It works on
// the file's own code units, so whatever stays is the same byte for byte, in any encoding.
import { type Node, parseTree } from 'jsonc-parser';
import { limits } from '../../core/diagnostics/limits.js';
import { markedEncoding, wideEncoding } from '../../core/text/encoding.js';
import type { InputFile } from '../../sdk/index.js';

const LINES = /[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g;
const MARK = /^(?:\xef\xbb\xbf|\ufeff)/;

interface Units {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
  readonly isWide: boolean;
}

function unitsOf(start: Buffer): Units {
  const encoding = markedEncoding(start) ?? wideEncoding(start) ?? '';
  const name = encoding.startsWith('UTF-16') ? 'utf16le' : 'latin1';
  const ordered = (bytes: Buffer): Buffer => (encoding === 'UTF-16BE' ? Buffer.from(bytes).swap16() : bytes);
  return {
    decode: (bytes) => ordered(bytes).toString(name),
    encode: (text) => ordered(Buffer.from(text, name)),
    isWide: name === 'utf16le',
  };
}

/** Pieces that end with a line. */
async function* piecesOf(file: InputFile): AsyncGenerator<[text: string, units: Units]> {
  let [units, odd, rest]: [Units | undefined, Buffer, string] = [undefined, Buffer.alloc(0), ''];
  for await (const chunk of file.open()) {
    const bytes = Buffer.concat([odd, chunk]);
    units ??= unitsOf(bytes);
    const whole = bytes.length - (units.isWide ? bytes.length % 2 : 0);
    const text = units.decode(bytes.subarray(0, whole));
    odd = bytes.subarray(whole);
    // A carriage return at the very end may have its line feed in the next chunk.
    const end = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r')) + 1;
    if (end > 0) yield [rest + text.slice(0, end), units];
    rest = (end > 0 ? '' : rest) + text.slice(end);
  }
  if (units) yield [rest, units];
}

const lineEndsOf = (text: string): string => text.replace(/[^\r\n]+/g, '');

/** `isErased` gets each line's number, and a function that gives its text as well as can be. */
export async function* blankLines(
  file: InputFile,
  isErased: (line: number, text: () => string) => boolean,
): AsyncGenerator<Buffer> {
  let line = 0;
  for await (const [piece, units] of piecesOf(file)) {
    const readable = (text: string): string => (units.isWide ? text : `${text}\n${units.encode(text).toString()}`);
    const blanked = (text: string): string => ((line === 1 && MARK.exec(text)?.[0]) || '') + lineEndsOf(text);
    yield units.encode(piece.replace(LINES, (text) => (isErased(++line, () => readable(text)) ? blanked(text) : text)));
  }
}

/** The elements of each list of that length that is in no other list. */
export function* listsIn(node: Node, length: number): Generator<Node[]> {
  if (node.type === 'array' && node.children?.length === length) yield node.children;
  else if (node.type !== 'array') for (const child of node.children ?? []) yield* listsIn(child, length);
}

/** For a JSON document with a list of `count` records. `erased` are positions in it. Undefined for any other file. */
export async function blankElements(
  file: InputFile,
  count: number,
  erased: ReadonlySet<number>,
): Promise<Buffer | undefined> {
  let [text, units]: [string, Units | undefined] = ['', undefined];
  for await (const piece of piecesOf(file)) {
    [text, units] = [text + piece[0], piece[1]];
    if (text.length > limits.recordBytes || /^[^\s[{\xef\ufeff]/.test(text)) return undefined;
  }
  const errors: [] = [];
  const tree = parseTree(
    text.replace(MARK, (mark) => ' '.repeat(mark.length)),
    errors,
  );
  const [elements] = tree && errors.length === 0 ? listsIn(tree, count) : [];
  if (!elements || !units) return undefined;
  const pieces = [text.slice(0, elements[0].offset)];
  const lastKept = elements.findLastIndex((_, index) => !erased.has(index));
  elements.forEach(({ offset, length }, index) => {
    const [element, gap] = [
      text.slice(offset, offset + length),
      text.slice(offset + length, elements[index + 1]?.offset),
    ];
    const hasComma = index === count - 1 || (!erased.has(index) && index < lastKept);
    pieces.push(erased.has(index) ? lineEndsOf(element) : element, hasComma ? gap : gap.replace(',', ''));
  });
  return units.encode(pieces.join(''));
}

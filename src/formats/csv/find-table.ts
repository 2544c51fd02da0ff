import { namesOf } from '../../data/names.js';
import { Failure } from '../../data/problems.js';
import { textsOf } from '../table/grid.js';
import { findFirstRow, findHeader, holdsNames, TOP_ROWS, type TopRow } from '../table/header.js';
import { type ByteSource, ByteWindow } from '../text/byte-source.js';
import { Utf8Stream } from '../text/decode.js';
import { countLineEnds, offsetAfterLines } from '../text/lines.js';
import { refuseOtherFormats } from '../text/sniff.js';
import { chunksFrom, type Place } from './chunks.js';
import { CHUNK_BYTES } from './cut.js';
import { isPadded, rankDelimiters } from './detect-delimiter.js';
import { type Dialect, NO_DELIMITER } from './dialect.js';
import type { CsvOptions } from './options.js';
import { createSplitter } from './split.js';

export interface FoundTable {
  readonly dialect: Dialect;
  /** The header, or else the first row. */
  readonly first: TopRow;
  readonly data: Place;
}

/** Finds the delimiter and the header. */
export async function findTable(source: ByteSource, options: CsvOptions): Promise<FoundTable> {
  await refuseOtherFormats(source, 'CSV');
  const { start, sample, announced } = await readOpening(source, options);
  if (/^[^\n]*\0.\0/.test(sample)) {
    throw new Failure(
      'not-text',
      `${source.label}:${start.line} is full of zero bytes, so it is UTF-16 or no text at all`,
      {
        hint: 'for UTF-16, set "encoding" to "utf-16le"',
      },
    );
  }
  const given = options.delimiter ?? announced;
  const [likeliest = ',', ...others] = given === undefined ? rankDelimiters(sample) : [given];
  const names = options.header === false ? [] : namesOf(options.columns ?? []);
  let found = await findWith(likeliest, source, start, options);
  // One word above `Leeds, UK` is as likely a header as a title. Taken for a header, it cannot lose a row unnoticed.
  const isList = likeliest === ',' && found.dialect.isPadded && found.first.cells.length === 2;
  if (isList && found.first.line === 2 && start.line === 1) {
    found = await findWith(likeliest, source, start, { ...options, skipLines: 0 });
  }
  if (!holdsNames(found.first.cells, names)) {
    for (const delimiter of others) {
      const other = await findWith(delimiter, source, start, options).catch(ignoreFailure);
      if (other && holdsNames(other.first.cells, names)) return other;
    }
  }
  if (given !== undefined || found.first.cells.length > 1) return found;
  // With one column, a comma is taken for a fault unless the graph has confirmed that column.
  return { ...found, dialect: { ...found.dialect, delimiter: names.length > 0 ? NO_DELIMITER : ',', isPadded: false } };
}

/** A fault further down is for the run to report, after the rows above it. */
export function ignoreFailure(error: unknown): undefined {
  if (!(error instanceof Failure)) throw error;
  return undefined;
}

/** Moves past `skipLines` and a `sep=` line. */
async function readOpening(
  source: ByteSource,
  { encoding, skipLines = 0 }: CsvOptions,
): Promise<{ start: Place; sample: string; announced?: string }> {
  const window = new ByteWindow(new Utf8Stream(source, encoding));
  try {
    let line = 1;
    while (line <= skipLines) {
      const text = (await window.peek(CHUNK_BYTES)).toString('latin1');
      if (text === '') break;
      const whole = text.length === CHUNK_BYTES ? text.replace(/\r$/, '') : text;
      const skipped = whole.slice(0, offsetAfterLines(whole, skipLines + 1 - line));
      window.drop(skipped.length);
      line += countLineEnds(skipped);
    }
    const text = (await window.peek(CHUNK_BYTES)).toString();
    const [announcement = '', , announced] = /^("?)sep=([^"\r\n])\1[\t;,|]*(?:\r\n?|\n)/i.exec(text) ?? [];
    const start = { offset: window.position + Buffer.byteLength(announcement), line: announced ? line + 1 : line };
    return { start, sample: text.slice(announcement.length), announced };
  } finally {
    await window.close();
  }
}

async function findWith(delimiter: string, source: ByteSource, start: Place, options: CsvOptions): Promise<FoundTable> {
  // Names are trimmed anyway, and a quoted one may follow a space.
  const dialect = {
    delimiter,
    isPadded: delimiter !== ' ',
    hasQuotes: options.quotes !== false,
    escape: options.escape ?? '"',
    isGuarded: options.guardFormulas !== false,
  };
  const { rows, lines } = await readTop(source, dialect, start, options);
  const search = { names: namesOf(options.columns ?? []), skipsTitles: options.skipLines === undefined };
  const first = options.header === false ? findFirstRow(rows) : findHeader(rows, search);
  if (!first) {
    const what = rows.length > 0 || start.line > 1 ? 'has no table' : 'is empty';
    throw new Failure('empty-file', `${source.label} ${what}: there is not even a header`);
  }
  const from = first.line - start.line;
  const to = (rows.at(rows.indexOf(first) + 1)?.line ?? start.line + lines.length) - start.line;
  const above = lines.slice(0, options.header === false ? from : to);
  return {
    dialect: { ...dialect, isPadded: isPadded(lines.slice(from, to).join(''), delimiter) },
    first,
    data: { offset: start.offset + Buffer.byteLength(above.join('')), line: start.line + above.length },
  };
}

/** The first rows, and the lines that hold them, each with its line end. */
async function readTop(
  source: ByteSource,
  dialect: Dialect,
  start: Place,
  options: CsvOptions,
): Promise<{ rows: TopRow[]; lines: string[] }> {
  const split = createSplitter();
  const rows: TopRow[] = [];
  let lines: string[] = [];
  let filled = 0;
  try {
    for await (const chunk of chunksFrom(new Utf8Stream(source, options.encoding), source, dialect, start)) {
      lines = lines.concat(chunk.bytes.toString().match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []);
      const records = split(chunk.bytes, dialect, chunk.line, source.label);
      for (let row = 0; row < records.length; row++) {
        const line = records.lines[row];
        if (filled === TOP_ROWS) return { rows, lines: lines.slice(0, line - start.line) };
        const isMarked = lines[line - start.line].startsWith('#');
        rows.push({ line, cells: textsOf(records, row), isMarked });
        if (records.width(row) > 0 && !isMarked) filled++;
      }
    }
  } catch (error) {
    if (filled === 0) throw error;
    ignoreFailure(error);
  }
  return { rows, lines };
}

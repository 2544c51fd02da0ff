import { constants, createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { Failure, quote } from '../diagnostics/problems.js';
import { statIfPresent } from './operations.js';
import { unpack } from './gzip.js';

/** Staged rows for the end of a file, packed if the file is. */
export interface Addition {
  readonly file: string;
  readonly header?: string;
}

export interface Appending {
  readonly label: string;
  readonly isPacked: boolean;
  readonly additions: readonly Addition[];
}

/** As much of a text as appending needs to know. */
interface Ends {
  readonly start: string;
  readonly lastByte: number | undefined;
  readonly isUtf8: boolean;
  readonly isAscii: boolean;
}

const LINE_FEED = 10;
const START_BYTES = 1024 * 1024;

type FileKind = Pick<Appending, 'label' | 'isPacked'>;

async function* contentOf(file: string, { label, isPacked }: FileKind): AsyncGenerator<Uint8Array> {
  const size = (await statIfPresent(file))?.size ?? 0;
  if (size > 0) yield* isPacked ? unpack(file, size, label) : createReadStream(file);
}

/** Those that are not empty, after the first `skipped`. A file that does not exist has none. */
export async function* linesOf(file: string, kind: FileKind, skipped = 0): AsyncGenerator<string> {
  const input = Readable.from(contentOf(file, kind), { objectMode: false });
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity }))
      if (line !== '' && skipped-- <= 0) yield line;
  } finally {
    input.destroy();
  }
}

async function endsOf(file: string, appending: Appending): Promise<Ends> {
  const first: Uint8Array[] = [];
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let [bytes, characters, isUtf8] = [0, 0, true];
  let lastByte: number | undefined;
  for await (const chunk of contentOf(file, appending)) {
    if (bytes < START_BYTES) first.push(chunk);
    bytes += chunk.length;
    lastByte = chunk.at(-1);
    try {
      if (isUtf8) characters += decoder.decode(chunk, { stream: true }).length;
    } catch {
      isUtf8 = false;
    }
  }
  return { start: new TextDecoder().decode(Buffer.concat(first)), lastByte, isUtf8, isAscii: bytes === characters };
}

/** A spreadsheet that saves the file again may add a byte order mark, quotes and carriage returns. */
const plain = (text: string): string => text.replace(/[\uFEFF"]/g, '').replace(/\r\n?/g, '\n');

const firstLine = (text: string): string => quote(text.split(/[\r\n]/, 1)[0]);

function refuseOtherHeader(label: string, start: string, header: string): void {
  if (`${plain(start)}\n`.startsWith(`${plain(header).replace(/\n$/, '')}\n`)) return;
  throw new Failure(
    'header-differs',
    `cannot append to ${label}: its header is ${firstLine(start)}, and the new rows have ${firstLine(header)}`,
    { hint: 'give the rows the same columns, in the same order and with the same delimiter, or write to a new file' },
  );
}

/** What goes before each addition, when they follow `base`, which need not exist. Throws if they do not fit it. */
export async function jointsOf(base: string, appending: Appending): Promise<string[]> {
  const { label, additions } = appending;
  const existing = await endsOf(base, appending);
  let { start } = existing;
  let isLineOpen = start !== '' && existing.lastByte !== LINE_FEED;
  const joints: string[] = [];
  for (const { file, header = '' } of additions) {
    const rows = await endsOf(file, appending);
    if (!existing.isUtf8 && rows.isUtf8 && !rows.isAscii) {
      throw new Failure('encoding-differs', `cannot append to ${label}: the new rows are UTF-8, and the file is not`, {
        hint: 'save the file as UTF-8, or write to a new file',
      });
    }
    if (start !== '' && header !== '') refuseOtherHeader(label, start, header);
    const hasRows = rows.lastByte !== undefined;
    // The file may start with a byte order mark already.
    const opening = existing.lastByte === undefined ? header : header.replace(/^\uFEFF/, '');
    joints.push(start === '' ? opening : isLineOpen && hasRows ? '\n' : '');
    start ||= header + rows.start;
    if (hasRows) isLineOpen = rows.lastByte !== LINE_FEED;
  }
  return joints;
}

/** Whether the first line ends in CRLF. A line end between quotes is part of a cell. */
async function hasReturns(file: string, appending: Appending): Promise<boolean> {
  for await (const chunk of contentOf(file, appending)) {
    return /^[^\n]*\r\n/.test(
      Buffer.from(chunk)
        .toString('latin1')
        .replace(/"[^"]*"/g, ''),
    );
  }
  return false;
}

/** The same lines, each ending in CRLF. */
async function* withReturns(chunks: AsyncIterable<Uint8Array>, isPacked: boolean): AsyncGenerator<Buffer> {
  let isQuoted = false;
  let last = '';
  for await (const chunk of chunks) {
    const text = Buffer.from(chunk).toString('latin1');
    const changed = text.replace(/["\n]/g, (character, at: number) => {
      if (character === '"') isQuoted = !isQuoted;
      return character === '"' || isQuoted || (text[at - 1] ?? last) === '\r' ? character : '\r\n';
    });
    last = text.slice(-1);
    const bytes = Buffer.from(changed, 'latin1');
    yield isPacked ? gzipSync(bytes) : bytes;
  }
}

/** Writes `base` and the additions to `result`. The base is never touched, so nobody sees half an append. */
export async function joinFiles(base: string, appending: Appending, result: string): Promise<void> {
  const joints = await jointsOf(base, appending);
  const isCrlf = await hasReturns(base, appending);
  await fs.rm(result, { force: true });
  if (await statIfPresent(base)) await fs.copyFile(base, result, constants.COPYFILE_FICLONE);
  for (const [index, { file }] of appending.additions.entries()) {
    const joint = isCrlf && joints[index] === '\n' ? '\r\n' : joints[index];
    if (joint !== '') await fs.appendFile(result, appending.isPacked ? gzipSync(joint) : joint);
    const rows = isCrlf
      ? withReturns(contentOf(file, appending), appending.isPacked)
      : createReadStream(file, { highWaterMark: START_BYTES });
    await fs.writeFile(result, rows, { flag: 'a' });
  }
}

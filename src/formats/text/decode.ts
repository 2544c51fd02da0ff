import { isAscii, isUtf8 } from 'node:buffer';
import { Failure } from '../../data/problems.js';
import { type ByteSource, ByteWindow } from './byte-source.js';
import { detectEncoding, knownEncoding, SAMPLE_BYTES, startsWide, UTF8, withoutLastCharacter } from './encoding.js';
import { countLineEnds } from './lines.js';

const BYTE_ORDER_MARK = Buffer.from('\uFEFF');
const CONTEXT_BYTES = 80;

/** A code page takes any bytes, so these stand for an error: those that it has no character for, and UTF-8. */
const GARBLED = /[\x80-\x9f]|[ÂÃ][\xa0-\xbf]|â€/;

/**
 * A source as valid UTF-8 without a byte-order mark, in blocks of whole characters. Iterate it once. Unless it is
 * given, the encoding is detected where the first byte outside ASCII turns up, so the source is read only once.
 */
export class Utf8Stream implements AsyncIterable<Buffer> {
  /** As far as the source has been read. */
  encoding = UTF8;
  private markBytes = 0;

  constructor(
    private readonly source: ByteSource,
    private readonly given?: string,
  ) {}

  /** Where a byte that has been read lies in the source, unless it had to be converted. */
  sourceOffset(offset: number): number | undefined {
    return this.encoding === UTF8 ? offset + this.markBytes : undefined;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    const window = new ByteWindow(this.source.open());
    let garbled: RegExp | undefined;
    try {
      if ((await window.peek(3)).equals(BYTE_ORDER_MARK)) {
        window.drop((this.markBytes = BYTE_ORDER_MARK.length));
      } else if (this.given === undefined) {
        const isWide = startsWide(await window.peek(2));
        if (!isWide) yield* asciiStart(window);
        this.encoding = await detectEncoding(await window.peek(SAMPLE_BYTES), isWide);
        if (!this.encoding.startsWith('UTF')) garbled = GARBLED;
      } else {
        this.encoding = await knownEncoding(this.given);
      }
      const isComplete = yield* this.encoding === UTF8 ? validated(window) : converted(window, this.encoding, garbled);
      if (!isComplete) throw await undecodable(this.source, this.encoding, window.position, garbled);
    } finally {
      await window.close();
    }
  }
}

/** The same as text. */
export async function* decodeText(source: ByteSource, encoding?: string): AsyncGenerator<string> {
  for await (const block of new Utf8Stream(source, encoding)) yield block.toString();
}

/** Passes on what comes before the first byte outside ASCII, but for the words just before it. */
async function* asciiStart(window: ByteWindow): AsyncGenerator<Buffer> {
  for (;;) {
    const block = await window.peekAtLeast(SAMPLE_BYTES);
    const isPlain = isAscii(block);
    const size = isPlain ? block.length : Math.max(0, block.toString('latin1').search(/[\x80-\xff]/) - CONTEXT_BYTES);
    window.drop(size);
    if (size > 0) yield block.subarray(0, size);
    if (!isPlain || size === 0) return;
  }
}

/** Gives false, with the window at the block, where a block does not decode. */
async function* validated(window: ByteWindow): AsyncGenerator<Buffer, boolean> {
  for (;;) {
    const held = await window.peekAtLeast(8);
    if (held.length === 0) return true;
    const block = held.length < 8 ? held : withoutLastCharacter(held);
    if (!isUtf8(block)) return false;
    window.drop(block.length);
    yield block;
  }
}

async function* converted(window: ByteWindow, encoding: string, garbled?: RegExp): AsyncGenerator<Buffer, boolean> {
  const decoder = (await import('iconv-lite')).getDecoder(encoding, { fatal: true });
  for (;;) {
    const block = await window.peek(SAMPLE_BYTES);
    let text: string;
    try {
      text = (block.length > 0 ? decoder.write(block) : decoder.end()) ?? '';
    } catch {
      return false;
    }
    if (garbled?.test(text)) return false;
    window.drop(block.length);
    if (text !== '') yield Buffer.from(text);
    if (block.length === 0) return true;
  }
}

/** Reads the source again to find the line, byte by byte from `soundBytes` on, which spares sound files the count. */
async function undecodable(
  source: ByteSource,
  encoding: string,
  soundBytes: number,
  garbled?: RegExp,
): Promise<Failure> {
  const decoder = (await import('iconv-lite')).getDecoder(encoding, { fatal: true });
  let line = 1;
  let position = 0;
  let last = '';
  const feed = (bytes: Uint8Array): void => {
    const text = decoder.write(bytes);
    if (garbled?.test(last + text)) throw new TypeError('garbled');
    line += countLineEnds(last + text) - countLineEnds(last);
    last = text.at(-1) ?? last;
  };
  try {
    for await (const block of source.open()) {
      const sound = Math.max(0, soundBytes - position);
      feed(block.subarray(0, sound));
      for (let at = sound; at < block.length; at++) feed(block.subarray(at, at + 1));
      position += block.length;
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  return new Failure('undecodable-text', `${source.label}:${line} holds bytes that are not ${encoding} text`, {
    hint: 'if all of it was saved in one encoding, such as "windows-1252", "macintosh" or "cp850", set "encoding" to that',
  });
}

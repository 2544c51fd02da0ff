import { isUtf8 } from 'node:buffer';
import { Mistake } from '../../data/problems.js';

export const UTF8 = 'UTF-8';

/** How many bytes `detectEncoding` wants to see. */
export const SAMPLE_BYTES = 64 * 1024;

/** By far the commonest after UTF-8, so it is taken where chardet finds it nearly as likely as its first choice. */
const WESTERN = 'windows-1252';
const CLOSE_MATCH = 0.75;

// Files that fit the ISO sets were nearly always saved in these, which add characters such as € and the dashes.
const supersets: Readonly<Record<string, string>> = { 'ISO-8859-1': WESTERN, 'ISO-8859-9': 'windows-1254' };

/** The encoding that a user named, which must exist. */
export async function knownEncoding(name: string): Promise<string> {
  if (/^utf-?8$/i.test(name)) return UTF8;
  const { encodingExists } = await import('iconv-lite');
  if (encodingExists(name)) return name;
  throw new Mistake('unknown-encoding', `there is no encoding "${name}"`, {
    param: ['encoding'],
    hint: 'common ones are utf-8, windows-1252, utf-16le and shift_jis',
  });
}

/** UTF-16 and UTF-32 start with their mark, or else have a zero in their first character. */
export const startsWide = (bytes: Buffer): boolean =>
  /^(?:.?\0|\xff\xfe|\xfe\xff)/s.test(bytes.toString('latin1', 0, 2));

/** For a block of UTF-8, whose last character may be cut short unless it is ASCII. */
export function withoutLastCharacter(block: Buffer): Buffer {
  let end = block.length;
  while (end > block.length - 4 && block[end - 1] >= 0x80) if (block[--end] >= 0xc0) break;
  return block.subarray(0, end);
}

/** `sample` starts at the first line that is not plain ASCII. */
export async function detectEncoding(sample: Buffer, isAtStart: boolean): Promise<string> {
  const text = (sample.length < SAMPLE_BYTES ? sample : withoutLastCharacter(sample)).toString('latin1');
  const isWide = isAtStart && startsWide(sample);
  // Codes and numbers drown out the few cells that tell one alphabet from another.
  const words = text.split(/[\t\r\n",;]/).filter((cell) => /[\x80-\xff]/.test(cell));
  const sound = words.map((word) => isUtf8(Buffer.from(word, 'latin1')));
  // In a file that starts as UTF-8 or mostly is, a stray byte is an error and no reason to garble the rest.
  if (!isWide && (sound[0] !== false || 2 * sound.filter(Boolean).length > sound.length)) return UTF8;
  const { analyse } = await import('chardet');
  const matches = analyse(isWide ? sample : Buffer.from(words.join(' '), 'latin1'));
  const close = matches.filter(({ confidence }) => confidence >= CLOSE_MATCH * matches[0].confidence);
  const names = close.map(({ name }) => supersets[name] ?? name).filter((name) => name !== 'ASCII');
  return names.length === 0 || names.includes(WESTERN) ? WESTERN : names[0];
}

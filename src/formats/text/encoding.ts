import { isUtf8 } from 'node:buffer';
import { Mistake } from '../../data/problems.js';

export const UTF8 = 'UTF-8';

/** How many bytes `detectEncoding` wants to see. */
export const SAMPLE_BYTES = 64 * 1024;

/** By far the commonest after UTF-8, so it is taken where chardet finds it nearly as likely as its first choice. */
const WESTERN = 'windows-1252';
const CLOSE_MATCH = 0.75;
/** With fewer different bytes outside ASCII, chardet takes `Chambéry` for Japanese and `Agnès` for Lithuanian. */
const TELLING_BYTES = 5;

// Files that fit the ISO sets were nearly always saved in these, which add characters such as € and the dashes.
const supersets: Readonly<Record<string, string>> = {
  'ISO-8859-1': WESTERN,
  'ISO-8859-7': 'windows-1253',
  'ISO-8859-9': 'windows-1254',
};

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

/** Chooses among the answers of one call to chardet. `sample` holds the first bytes outside ASCII. */
export async function detectEncoding(sample: Buffer, isWide: boolean): Promise<string> {
  // Codes and numbers would drown out the few cells that tell one alphabet from another.
  const whole = sample.length < SAMPLE_BYTES ? sample : withoutLastCharacter(sample);
  const cells = whole
    .toString('latin1')
    .split(/[\t\r\n",;]/)
    .filter((cell) => /[\x80-\xff]/.test(cell));
  // chardet would let one stray byte garble a file of UTF-8, where it has to be an error.
  if (!isWide && isUtf8(Buffer.from(cells[0] ?? '', 'latin1'))) return UTF8;
  const judged = isWide ? sample : Buffer.from([...new Set(cells)].join(' '), 'latin1');
  const matches = (await import('chardet')).analyse(judged);
  const names = matches
    .filter(({ name, confidence }) => name !== 'ASCII' && confidence >= CLOSE_MATCH * matches[0].confidence)
    .map(({ name }) => supersets[name] ?? name);
  const isTelling = isWide || new Set(judged.filter((byte) => byte >= 0x80)).size >= TELLING_BYTES;
  return isTelling && names.length > 0 && !names.includes(WESTERN) ? names[0] : WESTERN;
}

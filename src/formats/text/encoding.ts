import { isUtf8 } from 'node:buffer';
import { Mistake } from '../../data/problems.js';

export const UTF8 = 'UTF-8';

/** How many bytes `detectEncoding` wants to see. */
export const SAMPLE_BYTES = 64 * 1024;

// Files that fit the ISO sets were nearly always saved in these, which add characters such as € and the dashes.
const supersets: Readonly<Record<string, string>> = { 'ISO-8859-1': 'windows-1252', 'ISO-8859-9': 'windows-1254' };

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

/** `sample` starts at the first line that is not plain ASCII. */
export async function detectEncoding(sample: Buffer): Promise<string> {
  const lines = sample.toString('latin1').match(/[^\r\n]+/g) ?? [];
  // Once a file has shown itself to be UTF-8, a stray byte further on is an error and no reason to garble the rest.
  if (!sample.subarray(0, 2).includes(0) && isUtf8(Buffer.from(lines[0] ?? '', 'latin1'))) return UTF8;
  const { detect } = await import('chardet');
  const name = detect(sample) ?? UTF8;
  return supersets[name] ?? name;
}

import { type ByteSource, ByteWindow } from './byte-source.js';

const signatures = { zip: 'PK\x03\x04', xls: '\xd0\xcf\x11\xe0', parquet: 'PAR1\x15' } as const;

type Format = keyof typeof signatures;

/** What the first bytes say that a file is, so that a reader of another format can name the cause. */
export async function sniffFormat(source: ByteSource): Promise<Format | 'empty' | undefined> {
  const window = new ByteWindow(source.open());
  try {
    const start = (await window.peek(8)).toString('latin1');
    if (start === '') return 'empty';
    return (Object.keys(signatures) as Format[]).find((format) => start.startsWith(signatures[format]));
  } finally {
    await window.close();
  }
}

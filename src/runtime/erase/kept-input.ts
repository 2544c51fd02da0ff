import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { unpack } from '../../core/disk/gzip.js';
import type { InputFile } from '../../sdk/index.js';

/** A kept file as a reader takes it, under the name by which it was ingested. */
export async function keptInput(name: string, location: string): Promise<InputFile> {
  const { size } = await fs.stat(location);
  async function* bytes(start: number, end: number): AsyncGenerator<Uint8Array> {
    if (end > start) yield* createReadStream(location, { start, end: end - 1 });
  }
  const isCompressed = (await buffer(bytes(0, 2))).toString('hex') === '1f8b';
  return {
    ...{ path: name, label: name, location, size, isCompressed, bytes },
    open: () => (isCompressed ? unpack(location, size, name) : bytes(0, size)),
    localCopy: async () => location,
    copyTo: (copy) => fs.copyFile(location, copy).then(() => keptInput(name, copy)),
  };
}

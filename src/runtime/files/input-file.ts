import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import type { InputFile } from '../../plugin/files.js';
import { diskFailure, onDisk } from '../finish/disk.js';
import { isGzipName, unpack } from '../finish/gzip.js';

const BLOCK_BYTES = 512 * 1024;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

/** A file that grows meanwhile is read up to the size that it has now, so that every reading sees the same rows. */
export const inputFile = (path: string, label: string, location: string): Promise<InputFile> =>
  onDisk('read', label, async () => {
    const handle = await fs.open(location, 'r');
    const [{ size }, { buffer: start }] = await Promise.all([
      handle.stat(),
      handle.read(Buffer.alloc(GZIP_MAGIC.length), 0, GZIP_MAGIC.length, 0),
    ]).finally(() => handle.close());
    // Standard input and pipes have no name to go by.
    const isCompressed = isGzipName(path) || start.equals(GZIP_MAGIC);

    async function* open(): AsyncGenerator<Uint8Array> {
      try {
        if (isCompressed) yield* unpack(location, size, label);
        else if (size > 0) yield* createReadStream(location, { end: size - 1, highWaterMark: BLOCK_BYTES });
      } catch (error) {
        throw diskFailure('read', label, error);
      }
    }

    return { path, label, location, size, isCompressed, open };
  });

import { type Batch, sliceRows } from '../../core/batch/batch.js';
import { countLineEnds } from '../../core/text/lines.js';
import { bufferOf } from '../../core/values/scalar-text.js';
import type { LineKeeper } from '../action/run-context.js';
import type { Writing } from './define-format.js';

const lineEndsIn = (encoded: string | Uint8Array): number =>
  countLineEnds(typeof encoded === 'string' ? encoded : bufferOf(encoded).toString('latin1'));

/** How many lines each row takes in `bytes`, unless all take one. */
export function heightsOf(writing: Writing, batch: Batch, bytes: Uint8Array): number[] | undefined {
  if (!writing.lines?.mayBeTall || !('encode' in writing) || lineEndsIn(bytes) === batch.length) return undefined;
  return batch.origins.lines.map((_, row) => lineEndsIn(writing.encode(sliceRows(batch, row, row + 1))));
}

export async function* keepingLines(batches: AsyncIterable<Batch>, keepLines: LineKeeper): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    keepLines(batch.origins);
    yield batch;
  }
}

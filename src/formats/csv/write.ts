import type { Batch } from '../../data/batch.js';
import { isNumeric, type Schema } from '../../data/types.js';
import { columnTexts } from '../text/column-texts.js';
import { joinAny, joinHeader } from './join-any.js';
import { createPlainJoiner } from './join-plain.js';
import type { CsvWriteOptions } from './options.js';

export interface CsvWriter {
  /** With its line end. */
  header(): string;
  encode(batch: Batch): string | Uint8Array;
}

export function csvWriter(schema: Schema, options: CsvWriteOptions = {}): CsvWriter {
  const joinPlain = createPlainJoiner(options);
  const guarded = schema.map(({ type }) => options.guardFormulas !== false && !isNumeric(type));
  return {
    header: () =>
      joinHeader(
        schema.map(({ name }) => name),
        options,
      ),
    encode(batch) {
      const cells = { length: batch.length, columns: schema.map((_, index) => columnTexts(batch, index)), guarded };
      return joinPlain(cells) ?? joinAny(cells, options);
    },
  };
}

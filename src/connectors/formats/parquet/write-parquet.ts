import { z } from 'zod';
import { memoryParam, withScratchDatabase } from '../../../sdk/engine.js';
import { defineWriter } from '../../../sdk/formats.js';
import { Mistake, param } from '../../../sdk/index.js';
import { COMPRESSIONS, writeParquetFile } from './write.js';

const rows = [{ code: '01000', tags: ['3D', 'art'], price: 12.5 }];

export const parquetWriter = defineWriter({
  summary: 'Writes rows to a Parquet file, and passes them on.',
  description: 'Every type is kept, nested ones included, and `readParquet` gives back exactly the same rows.',
  params: z.object({
    path: param.path().describe('The file to write, or `-` for standard output.'),
    compression: z.enum(COMPRESSIONS).default('snappy').describe('`zstd` makes smaller files; `snappy` is quicker.'),
    memory: memoryParam,
  }),
  examples: [
    {
      title: 'Write a file, and read it back',
      params: { path: 'cinemas.parquet', compression: 'zstd' },
      input: rows,
      nodes: [{ id: 'back', action: 'readParquet', after: ['example'], params: { path: 'cinemas.parquet' } }],
      outputOf: 'back',
      output: rows,
    },
  ],
  prepare(params, context) {
    const schema = context.input;
    if (schema.length === 0) throw new Mistake('no-columns', 'a Parquet file needs a column, and the input has none');
    return {
      lines: { first: 1 },
      save: (batches, location, run) =>
        withScratchDatabase(run, { ...params, threads: 1 }, async (database) =>
          writeParquetFile(database, location, schema, batches, { ...params, folder: await run.scratch() }),
        ),
    };
  },
});

import { z } from 'zod';
import { defineWriter } from '../../../sdk/formats.js';
import { type EncodedSink, Failure, Mistake, type OutputFile, param } from '../../../sdk/index.js';
import { rowsToJson } from '../../../sdk/values.js';
import { rowJoinerOf } from './write-fast.js';

function arraySink(file: OutputFile): EncodedSink {
  let isEmpty = true;
  return {
    async write(bytes) {
      await file.write(isEmpty ? '[\n' : ',\n');
      isEmpty = false;
      await file.write(bytes);
    },
    end: () => file.write(isEmpty ? '[]\n' : '\n]\n'),
  };
}

function objectSink(file: OutputFile): EncodedSink {
  const refusal = (found: string): Failure =>
    new Failure('not-one-row', `the shape "object" takes exactly one row, and ${found} arrived`, {
      param: ['shape'],
      hint: 'the shapes "array" and "lines" take any number of rows',
    });
  let total = 0;
  return {
    async write(bytes, rows) {
      total += rows;
      if (total > 1) throw refusal('more than one');
      await file.write(bytes);
    },
    async end() {
      if (total === 0) throw refusal('none');
    },
  };
}

const sinks = { array: arraySink, lines: undefined, object: objectSink };

export const jsonWriter = defineWriter({
  summary: 'Writes rows as a JSON array, as JSON Lines or as one object, and passes them on.',
  description:
    'Each row is an object on a line of its own, in UTF-8. NULL is `null`, and numbers keep all their digits. ' +
    'A DATE is `"2024-02-29"`, a TIMESTAMP `"2024-02-29T13:05:09Z"`, a DECIMAL a number, a MAP an object and a ' +
    'GEOPOINT `{"lat":…,"lon":…}`.',
  params: z.object({
    path: param.path().describe('The file, or `-` for standard output. A name that ends in `.gz` is packed.'),
    shape: z
      .enum(['array', 'lines', 'object'])
      .optional()
      .describe(
        'One `array` of all rows, JSON `lines`, or the one `object` of exactly one row. ' +
          'By default `array`, or `lines` for a name that ends in `.jsonl` or `.ndjson`.',
      ),
    append: z.boolean().default(false).describe('Adds to the file instead of replacing it. Only for `lines`.'),
  }),
  examples: [
    {
      title: 'An array',
      params: { path: 'films.json' },
      input: [
        { title: 'Dune', year: 2021 },
        { title: 'Heat', year: null },
      ],
      written: { 'films.json': '[\n{"title":"Dune","year":2021},\n{"title":"Heat","year":null}\n]\n' },
    },
    {
      title: 'Adding to JSON Lines',
      params: { path: 'log.jsonl', shape: 'lines', append: true },
      files: { 'log.jsonl': '{"day":1}\n' },
      input: [{ day: 2 }],
      written: { 'log.jsonl': '{"day":1}\n{"day":2}\n' },
    },
  ],
  prepare({ path, append, shape = /\.(jsonl|ndjson)(\.gz)?$/i.test(path) ? 'lines' : 'array' }, { input }) {
    if (append && shape !== 'lines') {
      throw new Mistake('invalid-parameter', `nothing can follow a JSON ${shape} in its file`, {
        param: ['append'],
        hint: 'set "shape" to "lines"',
      });
    }
    // In an array, the sink writes what follows a batch's last row.
    const [separator, ending] = shape === 'array' ? [',\n', ''] : ['\n', '\n'];
    const join = rowJoinerOf(input, separator);
    return {
      encode(batch) {
        const bytes = join(batch);
        if (!bytes) return rowsToJson(batch).join(separator) + ending;
        return new Uint8Array(bytes.subarray(0, bytes.length - separator.length + ending.length));
      },
      sink: sinks[shape],
      lines: { first: shape === 'array' ? 2 : 1 },
    };
  },
});

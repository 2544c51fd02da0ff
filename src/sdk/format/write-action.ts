import { z } from 'zod';
import {
  type ActionDefinition,
  type Batch,
  type CheckContext,
  type LineKeeper,
  Mistake,
  type OutputFile,
  param,
  type RunContext,
} from '../index.js';
import { forceFileParam } from '../action/replace.js';
import type { FormatWriter, Writing } from './define-format.js';
import { type PathTemplate, templateOf } from './partition-names.js';
import { writePartitioned } from './partitioned-files.js';
import { heightsOf, keepingLines } from './row-lines.js';

/** For the parameters of a writer whose files can be added to, or shared with other writers. */
export const textTargetParams = {
  path: param
    .path()
    .optional()
    .describe(
      'The file, or `-` for standard output. Missing folders are made, and a name that ends in `.gz` is packed.',
    ),
  stream: param
    .node()
    .optional()
    .describe('In place of `path`: the id of an `openStream` node that this one waits for.'),
  append: z.boolean().default(false).describe('Adds to the file in place of replacing it.'),
  force: forceFileParam,
};

const partitionByParam = z
  .array(param.column())
  .min(1)
  .optional()
  .describe('Writes one file for each value of these columns, which `path` names in braces: `out/{town}.csv`.');

type TargetParams = z.output<z.ZodObject<typeof textTargetParams>> & { readonly partitionBy?: readonly string[] };

interface Target {
  /** Where a later node may read the file into objects, and it is known on which line the rows start. */
  lineKeeper(run: RunContext, file?: string): Promise<LineKeeper> | undefined;
  readonly template?: PathTemplate;
  /** Opens the file, by default that at `path`, and writes the header where one is due. */
  open(run: RunContext, header?: string, file?: string): Promise<OutputFile>;
}

/** Declares the target. */
function prepareTarget(
  { path, stream, append, partitionBy }: TargetParams,
  writing: Writing,
  context: CheckContext,
): Target {
  if (path !== undefined && stream === undefined) {
    const template = templateOf(path, partitionBy ?? [], context);
    const section = 'bytes' in writing ? writing.section : undefined;
    context.writes(path, ['path'], { append, pieces: template?.pieces, section });
    const lines = append ? undefined : writing.lines;
    return {
      template,
      lineKeeper: (run, file = path) =>
        lines && run.demand.writtenLines ? run.lineKeeper(file, lines.first) : undefined,
      open: (run, header, file = path) => run.files.create(file, { append, header, section }),
    };
  }
  if (stream === undefined) throw new Mistake('missing-parameter', 'it needs a "path" or a "stream" to write to');
  if (partitionBy) {
    throw new Mistake('conflicting-parameters', '"partitionBy" cannot stand beside "stream", which is one file', {
      param: ['partitionBy'],
      atKey: true,
      hint: 'give the node a "path" in place of "stream"',
    });
  }
  if (path !== undefined || append) {
    const other = append ? 'append' : 'path';
    throw new Mistake('conflicting-parameters', `"${other}" cannot stand beside "stream"`, {
      param: [other],
      atKey: true,
      hint: `give "${other}" to the openStream node`,
    });
  }
  context.writesStream(stream, ['stream']);
  return {
    lineKeeper: () => undefined,
    async open(run, header) {
      const file = run.stream(stream);
      if (header !== undefined) await file.write(header);
      return file;
    },
  };
}

/** Writes one whole file on this thread. */
async function writeFile(
  writing: Writing,
  target: Target,
  run: RunContext,
  path: string,
  rows: AsyncIterable<Batch>,
): Promise<void> {
  const keepLines = await target.lineKeeper(run, path);
  const batches = keepLines && !('encode' in writing) ? keepingLines(rows, keepLines) : rows;
  if ('save' in writing) return writing.save(batches, await run.files.reserve(path), run);
  if ('bytes' in writing) {
    const file = await target.open(run, undefined, path);
    for await (const bytes of writing.bytes(batches)) await file.write(bytes);
    return;
  }
  const file = await target.open(run, writing.header || undefined, path);
  const sink = writing.sink?.(file) ?? { write: (bytes) => file.write(bytes) };
  for await (const batch of batches) {
    const encoded = writing.encode(batch);
    const bytes = typeof encoded === 'string' ? Buffer.from(encoded) : encoded;
    keepLines?.(batch.origins, heightsOf(writing, batch, bytes));
    await sink.write(bytes, batch.length);
  }
  await sink.end?.();
}

async function* passingOn(run: RunContext): AsyncGenerator<Batch> {
  for await (const batch of run.input()) {
    yield batch;
    await run.emit({ out: batch });
  }
}

/** The action `writeNAME`. */
export const writeAction = (name: string, writer: FormatWriter): ActionDefinition => ({
  name: `write${name}`,
  group: 'Files',
  summary: writer.summary,
  description: writer.description,
  inputs: 'one',
  params: z.object({
    path: param.path().describe('The file, or `-` for standard output. A name that ends in `.gz` is packed.'),
    ...writer.params.shape,
    partitionBy: partitionByParam,
    force: forceFileParam,
  }),
  examples: writer.examples,
  prepare(params, context) {
    const writing = writer.prepare(params, context);
    const target = prepareTarget(params as TargetParams, writing, context);
    const { template } = target;
    const shape = { schema: context.input, tracksOrigins: true, trace: 'rows' as const };
    if (template) {
      return {
        kind: 'ordered',
        ...shape,
        // A writer of some columns leaves `_marking` out of its files.
        tracksOrigins: !('reads' in writing && writing.reads),
        run: (run) =>
          writePartitioned(template, shape.schema, passingOn(run), run, (path, batches) =>
            writeFile(writing, target, run, path, batches),
          ),
      };
    }
    if ('encode' in writing) {
      return {
        kind: 'encoded',
        ...shape,
        ...(writing.reads && { reads: writing.reads, tracksOrigins: false }),
        encode: writing.encode,
        heightsOf: (batch, bytes) => heightsOf(writing, batch, bytes),
        async open(run) {
          const file = await target.open(run, writing.header || undefined);
          // Others may write to a stream at any moment.
          const leaveGap = params.path === undefined ? undefined : file.leaveGap;
          const sink = writing.sink?.(file) ?? { write: (bytes) => file.write(bytes), leaveGap };
          return Object.assign(sink, { keepLines: await target.lineKeeper(run) });
        },
      };
    }
    return {
      kind: 'ordered',
      ...shape,
      run: (run) => writeFile(writing, target, run, params.path as string, passingOn(run)),
    };
  },
});

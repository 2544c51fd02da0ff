import { unescape } from 'node:querystring';
import { z } from 'zod';
import { namesOf } from '../../core/diagnostics/names.js';
import { asText } from '../../core/table/decode-rows.js';
import type { ReadRows } from '../../core/table/file-rows.js';
import { isWebUrl, shownUrl } from '../../core/text/urls.js';
import {
  type ActionDefinition,
  type Batch,
  type CheckContext,
  Failure,
  type InputFile,
  Mistake,
  type Outcome,
  param,
  type Partition,
  type Plan,
  type RunContext,
  type Schema,
  storedColumns,
  STRING,
  withColumns,
} from '../index.js';
import { checkHeaders, fileHeadersParam } from '../action/headers.js';
import { stateParam } from '../action/state-param.js';
import type { BatchReader, FileToRead } from './define-format.js';
import { contentHash, linesOf, withOnlyNew } from './only-new.js';

/** Every reader has these. One that spreads them into its own parameters chooses where they stand. */
export const fileSourceParams = {
  path: param
    .path()
    .describe(
      'A file, a URL, a glob such as `in/*.csv` or `export.zip/*.csv` (read in sorted order), or `-` for standard input. May be gzipped.',
    ),
  sourceColumn: z
    .string()
    .min(1)
    .optional()
    .describe(
      "Adds a column of this name that holds the file's name, from the first folder that the glob leaves open.",
    ),
  onlyNew: z
    .boolean()
    .default(false)
    .describe('Skips files whose content a successful run of this node has read, whatever they are called now.'),
  state: stateParam,
  headers: fileHeadersParam,
};

export const encodingParam = z
  .string()
  .min(1)
  .optional()
  .describe('Such as `utf-8`, `windows-1252` or `utf-16le`. Detected unless given.');

type FileSourceParams = z.output<z.ZodObject<typeof fileSourceParams>>;

/** The action `readNAME`. */
export const readAction = (name: string, reader: BatchReader): ActionDefinition =>
  withOnlyNew({
    name: `read${name}`,
    group: 'Files',
    summary: reader.summary,
    description: reader.description,
    inputs: 'none',
    rejects: true,
    counts: { files: 'files read', oldFiles: 'files that `onlyNew` left out', ...reader.counts },
    params: z.object({ path: fileSourceParams.path }).extend(reader.params.shape).extend(fileSourceParams),
    examples: reader.examples,
    prepare: (params, context) => planOf(reader, params as FileSourceParams, context),
  });

async function planOf(
  reader: BatchReader,
  params: FileSourceParams & { columns?: object },
  context: CheckContext,
): Promise<Plan> {
  const { path: pattern, sourceColumn } = params;
  const declared = params.columns ? context.keys(['columns']) : [];
  let listed: (Pick<InputFile, 'path' | 'label' | 'size'> & { name: string })[] = [];
  const reading = await reader.prepare(params, {
    columns: declared.map((name) => ({ name, type: context.type(['columns', name]) })),
    node: context,
    async inspect(learn) {
      const learned = await context.remember('files', async () => {
        const files = await context.files.list(pattern, { headers: checkHeaders(params.headers) });
        const listed = files.map(({ path, label, size }) => ({ path, label, size, name: nameWithin(pattern, path) }));
        return { listed, fact: await learn(files) };
      });
      listed = learned.listed;
      return learned.fact;
    },
  });
  const schema = withSourceColumn(reading.schema, sourceColumn);
  const rejects = reading.rejects ?? asText(schema);
  const source =
    listed.length === 1 || reading.rejects ? listed.map(({ label }) => label).join(', ') : shownUrl(pattern);
  const shape = { tracksOrigins: true, trace: 'lines' as const, schema, rejects, source };
  const named = (batch: Batch, index: number, columns: Schema): Batch =>
    sourceColumn === undefined
      ? batch
      : withColumns(batch, columns, [
          ...storedColumns(batch),
          new Array<string>(batch.length).fill(listed[index].name),
        ]);
  const outcomeOf = ({ out, rejected, counts, leftOut }: ReadRows, index: number): Outcome => ({
    out: out && named(out, index, schema),
    rejected: rejected && !reading.rejects ? { ...rejected, rows: named(rejected.rows, index, rejects) } : rejected,
    counts: leftOut ? { ...counts, leftOut: [...leftOut.values()].reduce((sum, count) => sum + count, 0) } : counts,
    notes: leftOut && [...leftOut.keys()].map((path) => `left out the field "${path}", which is not declared`),
  });
  if ('rows' in reading) {
    return {
      kind: 'ordered',
      canStopEarly: true,
      ...shape,
      async run(run) {
        for await (const file of filesToRead(params, listed, run)) {
          for await (const rows of reading.rows(file, run.demand, run)) await run.emit(outcomeOf(rows, file.index));
          run.progress(file.index + 1, listed.length);
        }
      },
    };
  }
  if ('rowsOfAll' in reading) {
    return {
      kind: 'ordered',
      canStopEarly: true,
      ...shape,
      async run(run) {
        const files: FileToRead[] = [];
        for await (const file of filesToRead(params, listed, run)) files.push(file);
        if (files.length === 0) return;
        // A relation lacks the source column, which comes last.
        const isEnough = !run.demand.columns[reading.schema.length];
        if (isEnough && reading.relation && (await run.offer(reading.relation(files, run.demand)))) return;
        for await (const rows of reading.rowsOfAll(files, run.demand, run)) {
          await run.emit(outcomeOf(rows, rows.index));
          run.progress(rows.index, listed.length);
        }
      },
    };
  }
  return {
    kind: 'partitioned',
    ...shape,
    size: listed.reduce((sum, { size }) => sum + size, 0),
    async *partitions(run, surveys) {
      for await (const file of filesToRead(params, listed, run)) {
        const placed = <Part extends { detail: unknown }>(part: Part): Part => ({
          ...part,
          detail: [file.index, part.detail],
        });
        for await (const partition of reading.cut(file, (stretches) => surveys(stretches.map(placed)))) {
          yield placed(partition);
        }
      }
    },
    survey(stretch) {
      const [index, detail] = stretch.detail as [number, unknown];
      return reading.survey?.(index, { ...stretch, detail });
    },
    start(demand) {
      let current: { index: number; decode(partition: Partition): ReadRows } | undefined;
      return (partition) => {
        const [index, detail] = partition.detail as [number, unknown];
        if (current?.index !== index) current = { index, decode: reading.decoder(index, demand) };
        return outcomeOf(current.decode({ ...partition, detail }), index);
      };
    },
  };
}

function withSourceColumn(columns: Schema, name: string | undefined): Schema {
  if (name === undefined) return columns;
  if (!namesOf(columns).includes(name)) return [...columns, { name, type: STRING }];
  throw new Mistake('duplicate-column', `the file already has a column "${name}"`, {
    param: ['sourceColumn'],
    hint: 'choose another name',
  });
}

const partsOf = (path: string): string[] => (isWebUrl(path) ? unescape(shownUrl(path)) : shownUrl(path)).split(/[\\/]/);

/** The path without the folders that the pattern spells out, so it is the same wherever the project lies. */
function nameWithin(pattern: string, path: string): string {
  const fixed = partsOf(pattern);
  const parts = partsOf(path);
  return parts.slice(parts.findIndex((part, index) => part !== fixed[index])).join('/');
}

/** The files to read now: all that were checked or, with `onlyNew`, the new ones. Counts them. */
async function* filesToRead(
  { path, onlyNew, headers }: FileSourceParams,
  checked: readonly Pick<InputFile, 'path' | 'label'>[],
  context: RunContext,
): AsyncGenerator<FileToRead> {
  const found = await context.files.list(path, { headers: checkHeaders(headers) });
  const present = new Map(found.map((file) => [file.path, file]));
  const known = new Set(onlyNew ? await linesOf(context.state) : []);
  const added: string[] = [];
  const notes = new Map<string, string>();
  for (const [index, { path, label }] of checked.entries()) {
    const file = present.get(path);
    if (!file) throw new Failure('file-vanished', `${label} was removed while the run was under way`);
    if (onlyNew) {
      const hash = await contentHash(file);
      if (known.has(hash)) {
        context.count('oldFiles', 1);
        continue;
      }
      added.push(hash);
    }
    context.count('files', 1);
    yield { file, index, note: (text) => notes.set(label, text) };
  }
  for (const note of groupNotes(notes)) context.note(note);
  if (added.length > 0) await context.state.write([...known, ...added].join('\n'));
}

/** One note for all the files that were read alike, or one for each way. */
function groupNotes(notes: ReadonlyMap<string, string>): string[] {
  const groups = new Map<string, string[]>();
  for (const [label, note] of notes) groups.set(note, [...(groups.get(note) ?? []), label]);
  return [...groups].map(([note, [first, ...more]]) => {
    if (groups.size === 1) return note;
    return `${first}${more.length > 0 ? ` and ${more.length} more` : ''}: ${note}`;
  });
}

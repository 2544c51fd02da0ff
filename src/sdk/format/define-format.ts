import type { z } from 'zod';
import type { Batch } from '../../core/batch/batch.js';
import type { Mistake, ParamPath } from '../../core/diagnostics/problems.js';
import type { ExpectedColumns, FormatRun, PlainCsv, ReadRows } from '../../core/table/file-rows.js';
import type { DataType, Schema } from '../../core/values/types.js';
import type { Json } from '../../core/values/values.js';
import type { ActionExample } from '../action/example.js';
import type { Partition, Surveys, UnreadPartition } from '../action/partition.js';
import type { EncodedSink } from '../action/plan.js';
import type { Relation } from '../action/relation.js';
import type { Demand } from '../action/run-context.js';
import type { FileSection, InputFile, OutputFile } from '../services/files.js';

/** What the action that is made of a reader or a writer says of itself. */
interface Described<Params extends z.ZodObject> {
  readonly summary: string;
  readonly description?: string;
  /** Its own. `path` and the others that all readers or writers share are added. */
  readonly params: Params;
  readonly examples: readonly [ActionExample, ...ActionExample[]];
}

/** A record that starts at `line`, with its fields or the reason why it is bad. A rejected row holds its `text`. */
export type FileRecord = { readonly line: number; readonly text: string } & (
  { readonly fields: ReadonlyMap<string, Json> } | { readonly error: string }
);

/** The simple reader. The columns are found from the records, and a parameter `columns` gives them types. */
export interface RecordReader<Params extends z.ZodObject = z.ZodObject> extends Described<Params> {
  records(file: InputFile, params: z.output<Params>): AsyncIterable<FileRecord>;
}

export interface ReadContext {
  /** What a parameter `columns` declares. */
  readonly columns: Schema;
  /** Given where the file is read for another purpose than a node's rows, as in the ingest. */
  readonly expected?: ExpectedColumns;
  /** Given where the parameters are those of a node. */
  readonly node?: {
    type(param: ParamPath): DataType;
    keys(param: ParamPath): string[];
    warn(mistake: Mistake): void;
    readonly threads: number;
  };
  /** Runs `learn` on the coordinator alone; it must give plain data. An `index` is a place in its list of files. */
  inspect<Fact>(learn: (files: readonly InputFile[]) => Promise<Fact>): Promise<Fact>;
}

/** One of the files that were inspected. `note` says how it was read, for the summary. */
export interface FileToRead {
  readonly file: InputFile;
  readonly index: number;
  note(text: string): void;
}

export type IndexedFile = Pick<FileToRead, 'file' | 'index'>;

/** How the inspected files are read: one by one, all in one go, or cut into partitions that any thread can decode. */
export type Reading = {
  readonly schema: Schema;
  /** The schema of rejected rows. By default, the same columns as text. */
  readonly rejects?: Schema;
  plainCsv?(file: InputFile, index: number): PlainCsv | undefined;
} & (
  | { rows(file: FileToRead, demand: Demand, run: FormatRun): AsyncIterable<ReadRows> }
  | {
      /** Each result has the `index` of its file. */
      rowsOfAll(
        files: readonly IndexedFile[],
        demand: Demand,
        run: FormatRun,
      ): AsyncIterable<ReadRows & { index: number }>;
      relation?(files: readonly IndexedFile[], demand: Demand): Relation;
    }
  | {
      /** `surveys`, where it is given, has `survey` look at stretches of the file on any thread or machine. */
      cut(file: FileToRead, surveys?: Surveys): AsyncIterable<Partition | UnreadPartition>;
      survey?(index: number, stretch: Partition): unknown;
      decoder(index: number, demand: Demand): (partition: Partition) => ReadRows;
    }
);

/** A reader that finds its own columns and makes its own batches. */
export interface BatchReader<Params extends z.ZodObject = z.ZodObject> extends Described<Params> {
  readonly counts?: Readonly<Record<string, string>>;
  /** Its values may be text that a parameter `columns` can give a type, so `init` looks for such types. */
  readonly givesText?: boolean;
  /** The parameters that `init` drafts for this file. */
  draftParams?(file: InputFile): Promise<Readonly<Record<string, unknown>>>;
  prepare(params: z.output<Params>, context: ReadContext): Promise<Reading>;
}

export interface WriteContext {
  readonly input: Schema;
  column(name: string, param: ParamPath): number;
}

/** Lets `store why` follow a value back through the file. Its reader must give the columns under their own names. */
export interface RowLines {
  /** The line that the reader gives the first row. Each further row follows the one before. */
  readonly first: number;
  /** A row may take several lines: as many as `encode` gives it line ends. */
  readonly mayBeTall?: boolean;
}

/** How rows are written: each batch by itself on any thread, as one stream of bytes, or by a library to a local file. */
export type Writing = { readonly lines?: RowLines } & (
  | {
      /** Written first, unless appending to a file that has content. */
      readonly header?: string;
      /** It writes only the columns that it asked the context for. */
      readonly reads?: 'asked';
      encode(batch: Batch): string | Uint8Array;
      /** For what stands between the batches and after them. */
      sink?(file: OutputFile): EncodedSink;
    }
  | {
      bytes(batches: AsyncIterable<Batch>): AsyncIterable<string | Uint8Array>;
      /** Lets nodes with one `path` make one file. */
      readonly section?: FileSection;
    }
  | { save(batches: AsyncIterable<Batch>, location: string, run: FormatRun): Promise<void> }
);

export interface FormatWriter<Params extends z.ZodObject = z.ZodObject> extends Described<Params> {
  prepare(params: z.output<Params>, context: WriteContext): Writing;
}

export interface FormatDefinition<Read extends z.ZodObject = z.ZodObject, Write extends z.ZodObject = z.ZodObject> {
  readonly kind: 'format';
  /** `CSV` makes the actions `readCSV` and `writeCSV`. */
  readonly name: string;
  /** In lower case, without the dot or `.gz`. */
  readonly endings: readonly string[];
  readonly reader?: RecordReader<Read> | BatchReader<Read>;
  readonly writer?: FormatWriter<Write>;
}

export const defineFormat = <Read extends z.ZodObject, Write extends z.ZodObject>(
  definition: Omit<FormatDefinition<Read, Write>, 'kind'>,
): FormatDefinition => ({ kind: 'format', ...definition }) as unknown as FormatDefinition;

// These two give a reader or a writer that stands in a file of its own the types of its parameters.
export const defineReader = <Params extends z.ZodObject>(reader: BatchReader<Params>): BatchReader<Params> => reader;
export const defineWriter = <Params extends z.ZodObject>(writer: FormatWriter<Params>): FormatWriter<Params> => writer;

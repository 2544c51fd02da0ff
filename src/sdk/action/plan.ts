import type { Batch } from '../../core/batch/batch.js';
import type { DataType, Schema } from '../../core/values/types.js';
import type { Expression } from '../../language/expression/expression.js';
import type { OutputFile } from '../services/files.js';
import type { Outcome } from './outcome.js';
import type { Partition, Stretch, Surveys, UnreadPartition } from './partition.js';
import type { Demand, LineKeeper, RunContext } from './run-context.js';

/** Where an output column comes from. One that is not listed is the input column of its name, or else new. */
export interface Derivation {
  /** The input column that it is, unchanged but for its name. */
  readonly copies?: string;
  readonly expressions?: readonly Expression[];
  /** What `store why` shows in place of the texts of `expressions`. */
  readonly formula?: string;
  /** Input columns that it depends on, beside those of `expressions`. */
  readonly columns?: readonly string[];
  /** The named inputs that those columns belong to. By default, any that has them. */
  readonly input?: string | readonly string[];
  /** Further columns that it depends on, each of one named input. For a plan that reads all its columns. */
  readonly inputColumns?: readonly { readonly input: string; readonly name: string }[];
  /** The file, table or service behind it. */
  readonly source?: string;
  /** It rests on rows that the origins of its own row do not name, so `store why` names no line for it. */
  readonly untraced?: boolean;
}

export interface Publishes {
  readonly variables?: Readonly<Record<string, DataType>>;
  /** `columns` are the input columns that its values are made of. */
  readonly lookup?: { readonly keyType: DataType; readonly valueType: DataType; readonly columns?: readonly string[] };
  readonly stream?: boolean;
}

interface Shape {
  readonly schema: Schema;
  /** The schemas of the further ports. By default, `schema`. */
  readonly ports?: Readonly<Record<string, Schema>>;
  /** The schema of rejected rows, before `_error`, `_node` and `_source`. By default, the input's. */
  readonly rejects?: Schema;
  readonly lineage?: Readonly<Record<string, Derivation>>;
  /** The file, table or service behind every new column that `lineage` does not list. */
  readonly source?: string;
  readonly publishes?: Publishes;
  /** The names of counts that its parameters decide, beside those of the definition. */
  readonly counts?: readonly string[];
  /**
   * `asked` promises that the node reads only the input columns that it asked the check context for, and at most hands
   * the others on whole, so these may arrive unread. By default it gets them all.
   */
  readonly reads?: 'asked' | 'all';
  /**
   * Promises that a row holds values only from the rows that its origins stand for, so it needs only their labels. A
   * writer also promises to write every column under its name. By default a row takes the labels of all input so far.
   */
  readonly tracksOrigins?: boolean;
  /**
   * What `store why` may say of the node's values. By default it says that it cannot tell, and names no line.
   * - `rows`: `lineage` lists every column that the node makes or changes, and each row has the origins of the input row
   *   that it was made from, or those that `joinedOrigins`, `chosenOrigins` or `GroupOrigins` make of them.
   * - `lines`: a source whose origins are the lines of the files that hold its rows.
   * - `source`: a source whose rows have no lines, such as a database. `source` names it.
   */
  readonly trace?: 'rows' | 'lines' | 'source';
}

/** Batch by batch, with no memory and no outside calls, so on any thread or machine. */
export interface PurePlan<Shared = unknown> extends Shape {
  readonly kind: 'pure';
  /** Runs once, on the coordinator. Its result must be plain data, and is sent to every `start`. */
  share?(context: RunContext): Promise<Shared>;
  readonly inTurn?: InTurn;
  /**
   * It passes on no more rows than this, whatever they hold. The runner may then stop reading, and guards the state and
   * the `replace` that take its rows for all there are, unless the node has a parameter `force` that is true.
   */
  readonly mostRows?: number;
  /** With `mostRows`: the rows before those, which it needs too. */
  readonly skippedRows?: number;
  start(demand: Demand, shared: Shared): Transform | Promise<Transform>;
}

/** `answer` is what `inTurn` said about this batch. */
export type Transform = (batch: Batch, answer: never) => Outcome;

/**
 * The one small thing that a node must learn in row order, such as the next number. Only the question and its answer,
 * both plain data, go to the coordinator; the rows stay on their thread.
 */
export interface InTurn<Question = unknown> {
  ask(batch: Batch): Question;
  open(context: RunContext): Answerer<Question> | Promise<Answerer<Question>>;
}

export interface Answerer<Question = unknown> {
  answer(question: Question): unknown;
  end?(): Promise<void>;
}

export type { Partition, Stretch, Surveys, UnreadPartition };

/** A source that the coordinator only cuts. Decoding is pure. */
export interface PartitionedPlan<Detail = unknown> extends Shape {
  readonly kind: 'partitioned';
  /** About how many bytes there are, from which the runner decides on threads. */
  readonly size: number;
  /** The cuts must depend on the content alone. */
  partitions(context: RunContext, surveys: Surveys): AsyncIterable<Partition<Detail> | UnreadPartition<Detail>>;
  /** Finds where to cut a stretch, so that the coordinator need not read it. Gives plain data, and keeps no bytes. */
  survey?(stretch: Partition): unknown;
  start(demand: Demand): (partition: Partition<Detail>) => Outcome;
}

/** A writer that passes its rows on. Encoding is pure; the coordinator writes the results in order. */
export interface EncodedPlan extends Shape {
  readonly kind: 'encoded';
  /** Bytes that it returns are handed over, and must not be used again. */
  encode(batch: Batch): string | Uint8Array;
  /** How many lines each row takes in these bytes, if not one. For `store why`. */
  heightsOf?(batch: Batch, bytes: Uint8Array): readonly number[] | undefined;
  open(context: RunContext): Promise<EncodedSink>;
}

export interface EncodedSink {
  /** From `context.lineKeeper`. The runner calls it for each batch. */
  readonly keepLines?: LineKeeper;
  /** Gets the bytes of one batch, which has at least one row. */
  write(bytes: Uint8Array, rows: number): Promise<void>;
  /** That of its file, if `write` does nothing but pass the bytes on. A cluster's workers then write them. */
  readonly leaveGap?: OutputFile['leaveGap'];
  end?(): Promise<void>;
}

/**
 * Runs on the coordinator, pulling its inputs and emitting as it likes.
 * `ordered` streams rows in order; `calls` also makes outside calls; `whole` needs all its input first.
 */
export interface StreamPlan extends Shape {
  readonly kind: 'ordered' | 'calls' | 'whole';
  readonly feed?: Feed;
  readonly smallInput?: SmallInput;
  /**
   * Its rows decide on columns after those of `schema`, and this is where they come from. The first batch that it emits
   * shows them, and the nodes that take its rows are checked then.
   */
  readonly addsColumns?: Derivation;
  /** For a source that waits for each `emit`, and has nothing to finish: one may throw, once its rows are not wanted. */
  readonly canStopEarly?: boolean;
  run(context: RunContext): Promise<void>;
}

/**
 * A pure first step for a node with one input, done where its rows already are, on any thread or machine. What it gives
 * as `out` does not leave the node: `run` gets it from `context.input()`, in order.
 */
export interface Feed {
  /** That of the batches that it gives. Their origins must stand for the rows behind them. */
  readonly schema: Schema;
  start(demand: Demand): (batch: Batch) => Outcome;
}

/**
 * Another way to run a node with two inputs. If this one proves small, `run` is not called: the node is then a pure step
 * over the rows of the other, on any thread or machine.
 */
export interface SmallInput<Shared = unknown> {
  readonly name: string;
  /** The most bytes that count as small. */
  readonly limit: number;
  /** The ports on which `end` may emit. The main one is `out`. */
  readonly latePorts: readonly string[];
  /** Gets all its rows, on the coordinator. If it gives nothing, `run` is called after all. */
  open(batches: readonly Batch[], context: RunContext): SmallInputUse<Shared> | undefined;
  start(demand: Demand, shared: Shared): (batch: Batch) => Outcome & { readonly report?: Uint8Array };
}

export interface SmallInputUse<Shared = unknown> {
  /** Plain data, which is sent to every `start`. */
  readonly shared: Shared;
  /** Gets each batch's `report`, in order. */
  hear(report: Uint8Array): void;
  end(): Promise<void>;
}

export type Plan = PurePlan | PartitionedPlan | EncodedPlan | StreamPlan;

import type { Batch } from '../../core/batch/batch.js';
import type { Ontologies, Ontology } from '../../objects/ontology/ontology.js';
import type { WriteMode } from '../../objects/write/plan/staged-write.js';
import type { StageFileOptions } from '../../objects/write/stage/stage-file.js';
import type { LateRejects } from '../../objects/write/check/rejections.js';
import type { InputFile } from './files.js';
import type { ReplaceLimits } from '../action/replace.js';

/** The store as `prepare` sees it. */
export interface StoreReader {
  /** The node waits for one that writes objects, so what it will see is known only once that one has run. */
  readonly followsWriter: boolean;
  /** The stored definitions. */
  ontologies(): Promise<Ontologies>;
  /** Promises that the node writes no other ontology, so that links to others need not wait for it. */
  writesOnly(ontology: Ontology): void;
}

export interface WriteOptions extends ReplaceLimits {
  /** The graph's definitions, from which the store's are brought up to date. */
  readonly defined: Ontologies;
  readonly mode: WriteMode;
  /** Whose claims the rows are. Needed for an ontology that lists its sources. */
  readonly source?: string;
  /** Lets rows and stored objects lose labels. */
  readonly declassify: boolean;
}

export interface StagedObjects {
  readonly rows: number;
  /** After `settle`: the rows with a repeated key, a link to nothing, or another fault that only the store shows. */
  rejects(): AsyncIterable<LateRejects>;
}

/** Nothing staged here is stored before the finish line. */
export interface ObjectWriter {
  /** The batches have the ontology's `objectSchema`, and are valid. */
  stage(ontology: Ontology, batches: AsyncIterable<Batch>): Promise<StagedObjects>;
  /** Validates and stages the rows of a file, and keeps the file. */
  stageFile(ontology: Ontology, file: InputFile, options: StageFileOptions<InputFile>): Promise<StagedObjects>;
  /**
   * Called once, last. Waits for the writers that run beside this one, compares with the store, and sets the node's
   * counts `added`, `changed`, `unchanged` and `removed`.
   */
  settle(): Promise<void>;
}

/** A node sees the store with the changes of the nodes that it waits for. */
export interface Store extends StoreReader {
  /**
   * By key, with the `objectSchema`, within the run's clearance. Reading slowly holds nobody up. A property that is
   * false in `wanted` is left NULL.
   */
  read(
    ontology: Ontology,
    wanted?: readonly boolean[],
  ): Promise<{ readonly batches: AsyncIterable<Batch>; readonly withheld: number }>;
  /** For an action that declares `writesObjects`. */
  writer(options: WriteOptions): Promise<ObjectWriter>;
}

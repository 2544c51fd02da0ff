import type { Mistake, ParamPath } from '../../core/diagnostics/problems.js';
import type { DataType, Schema } from '../../core/values/types.js';
import type { Expression } from '../../language/expression/expression.js';
import type { Scope } from '../../language/expression/scope.js';
import type { Ontologies } from '../../objects/ontology/ontology.js';
import type { DatabaseDefinition } from '../database/define-database.js';
import type { FormatDefinition } from '../format/define-format.js';
import type { DatabaseReader } from '../services/databases.js';
import type { FileSection, NodeState, ReadableFiles } from '../services/files.js';
import type { RunContext } from './run-context.js';
import type { StoreReader } from '../services/store.js';

/** A query or a template, in the graph or in a file of its own. */
export interface Code {
  readonly text: string;
  /** Reports a mistake whose `offset` is into `text`, at its line and column in the file where it stands. */
  report(mistake: Mistake): void;
  /** Reports it and ends the node's check. */
  fail(mistake: Mistake): never;
  /** `file:line:column`, for messages at run time. */
  positionOf(offset: number): string;
}

export interface ExpressionOptions {
  /** The columns that it sees. By default, the input's. */
  readonly schema?: Schema;
  /** The result must be of this type, or convert to it without a CAST, as text does to a number. */
  readonly as?: DataType;
  /** What a bad row's message calls the expression. By default, the last part of the parameter's path. */
  readonly label?: string;
}

export interface WriteOptions {
  readonly append?: boolean;
  /** Where the rows name the files: the fixed pieces of the path, between which their values stand. */
  readonly pieces?: readonly string[];
  readonly section?: FileSection;
}

export type LateContext = Pick<RunContext, 'mode' | 'signal' | 'http' | 'scratch' | 'note'>;

/**
 * The world as `prepare` sees it: read-only. A Mistake that is thrown ends the node's check, and one that is reported
 * lets it go on and find more. Either is placed by its `param`.
 */
export interface CheckContext {
  readonly node: string;
  /** The schema of the first input; empty for a source. */
  readonly input: Schema;
  readonly inputs: ReadonlyMap<string, Schema>;
  readonly files: ReadableFiles;
  readonly databases: DatabaseReader;
  /** The built-in databases and those of the graph's plugins. */
  readonly databaseEngines: readonly DatabaseDefinition[];
  /** The built-in formats and those of the graph's plugins. */
  readonly formats: readonly FormatDefinition[];
  readonly store: StoreReader;
  readonly state: Pick<NodeState, 'read' | 'holdsSecret'>;
  /** The most threads that looking at a large file may keep busy, this one included. */
  readonly threads: number;
  /** The definitions in the graph's ontology folder. Remembered. */
  ontologies(): Promise<Ontologies>;

  /** Compiles the parameter at `param`. A mistake is reported, and gives an expression of type NULL. */
  expression(param: ParamPath, options?: ExpressionOptions): Expression;
  /** Parses the type at `param`. */
  type(param: ParamPath): DataType;
  /** The index of a column, by default of the first input; throws at `param` when there is none of that name. */
  column(name: string, param: ParamPath, options?: { readonly schema?: Schema; readonly atKey?: boolean }): number;
  /** The text of the parameter at `param`. */
  code(param: ParamPath): Code;
  /** The text of the file that the parameter at `param` names. Remembered. */
  codeFile(param: ParamPath): Promise<Code>;
  /** For code that the action compiles itself. By default over the input's columns. */
  scope(schema?: Schema): Scope;
  /** The keys of the object at `param` in the file's order, which JavaScript does not keep for keys such as `2024`. */
  keys(param: ParamPath): string[];
  /** The parameter as the graph file spells it, where `4.0` and long integers matter, with variables replaced. */
  rawJson(param: ParamPath): { readonly text: string; readonly file: string; readonly line: number };

  /** Makes a path absolute, as if it stood in the graph file. */
  resolve(path: string): string;
  /** Declares that the node writes this file, so that clashes are found and its readers deferred. */
  writes(path: string, param: ParamPath, options?: WriteOptions): void;
  /** Declares that the node writes to the stream that the node `id` opens. */
  writesStream(id: string, param: ParamPath): void;
  /**
   * Declares that this parameter makes the node leave out what earlier runs have read. Its rows then cannot replace a
   * file, a table or objects, unless their writer has a parameter `force` that is true.
   */
  givesOnlyNew(param: string): void;
  /** Declares that the parameter `mode` makes the node remove from `target` whatever its input lacks. */
  replaces(target: string): void;
  /** Declares that its rows name the files that it reads, which may be any that the nodes before it write. */
  readsNamedFiles(): void;

  /** The parameters, as they are written, of the graph's other nodes with the same action. */
  nodesAlike(): readonly Readonly<Record<string, unknown>>[];

  /** Runs `learn` on the coordinator only; other threads and machines are given its result, which is plain data. */
  remember<Fact>(key: string, learn: () => Promise<Fact>): Promise<Fact>;
  /**
   * Stops here, to be checked again in the run, once the nodes that it waits for have succeeded. That time it returns
   * the means to find its schema out.
   */
  defer(reason: string): LateContext;
  report(mistake: Mistake): void;
  warn(mistake: Mistake): void;
}

// What the page and the server say to each other. Types only, so that the page bundles nothing of the engine.
import type { JsonSchema } from '../authoring/reference/json-schemas.js';
import type { Diagnostic, ParamPath } from '../core/diagnostics/problems.js';
import type { Inputs } from '../sdk/action/define-action.js';
import type { Report } from '../runtime/report.js';
import type { StoreCalls } from './store-protocol.js';
import type { Cell, Column, TableData } from './table-data.js';

export type { Cell, Column, Diagnostic, JsonSchema, ParamPath, Report, TableData };

export interface ActionInfo {
  readonly name: string;
  readonly group: string;
  readonly summary: string;
  readonly description?: string;
  readonly inputs: Inputs;
  readonly ports: readonly string[];
  readonly params: JsonSchema;
  /** Those that its first example sets. */
  readonly mainParams: readonly string[];
  /** It is there for the rows that it gives, unlike a writer, so a new one goes into the line and not beside it. */
  readonly isStep: boolean;
}

export interface FunctionInfo {
  readonly name: string;
  readonly signature: string;
  readonly summary: string;
}

export interface OntologyInfo {
  readonly name: string;
  readonly key: readonly string[];
  readonly properties: readonly (Column & { readonly isRequired: boolean; readonly description?: string })[];
}

/** What a graph can be built of, its plugins included. */
export interface Catalog {
  readonly actions: readonly ActionInfo[];
  readonly functions: readonly FunctionInfo[];
  /** The further functions of an Aggregate. */
  readonly aggregates: readonly FunctionInfo[];
  readonly ontologies: readonly OntologyInfo[];
}

export interface Finding extends Diagnostic {
  /** Where it stands in the graph's text. */
  readonly offset?: number;
  /** The way to it from the top of the file. */
  readonly path?: ParamPath;
  /** The part of the string at `path` that is at fault. */
  readonly range?: readonly [from: number, to: number];
}

export interface ExpressionFacts {
  readonly param: ParamPath;
  readonly type: string;
  readonly reads: readonly string[];
  /** The columns that it sees beside, or in place of, those of the input. */
  readonly further: readonly Column[];
}

export interface NodeFacts {
  readonly id: string;
  /** The columns of all its inputs. */
  readonly input: readonly Column[];
  readonly inputs: Readonly<Record<string, readonly Column[]>>;
  readonly isChecked: boolean;
  /** The files that it writes or opens. */
  readonly writes: readonly string[];
  /** The template or query that it takes from a file, relative to the project. */
  readonly codeFile?: string;
  readonly output: readonly Column[];
  readonly variables: readonly string[];
  readonly expressions: readonly ExpressionFacts[];
}

export interface Analysis {
  readonly findings: readonly Finding[];
  readonly nodes: readonly NodeFacts[];
}

export type ColumnChange = 'added' | 'changed' | 'renamed';

export interface Rows extends TableData {
  /** For each column, what the node did to it. */
  readonly changes: readonly (ColumnChange | null)[];
  readonly dropped: readonly string[];
  readonly rejects: TableData;
  readonly diagnostics: readonly Diagnostic[];
  readonly hasFailed: boolean;
}

export interface Sample {
  readonly value?: Cell;
  readonly error?: string;
}

export interface ColumnProfile extends Column {
  /** NULL, or a text of nothing but spaces. */
  readonly empty: number;
  readonly distinct: number;
  readonly range?: readonly [least: Cell, greatest: Cell];
  /** Equal steps through the range of numbers and times, or else the commonest values. */
  readonly bars: readonly { readonly label: string; readonly rows: number }[];
  readonly isOrdered: boolean;
}

export interface Profile {
  readonly rows: number;
  /** Why there may be rows beyond these. */
  readonly cutBy?: 'limit' | 'services';
  readonly columns: readonly ColumnProfile[];
}

export interface CloseCall {
  readonly left: string;
  readonly right: string;
  readonly isMatched: boolean;
  readonly score: number;
  readonly sources: readonly [left: string, right: string];
  /** A weight above 0 speaks for the pair, and one below against it. */
  readonly evidence: readonly {
    readonly column: string;
    readonly left: Cell;
    readonly right: Cell;
    readonly weight: number;
  }[];
}

export interface CloseCalls {
  /** The closest first. */
  readonly calls: readonly CloseCall[];
  readonly hasMore: boolean;
  /** The node's `decisions`, relative to the project. */
  readonly file?: string;
}

export interface Decision {
  readonly file: string;
  /** Without one, the file is only made, if it is missing. */
  readonly pair?: { readonly left: string; readonly right: string; readonly same: 'yes' | 'no' | '' };
  readonly isOneList: boolean;
}

/** An ontology's file that is not written yet, and the expression for each of its properties. */
export interface OntologyDraft {
  readonly file: string;
  readonly text: string;
  readonly mapping: readonly (readonly [property: string, expression: string])[];
}

export interface LineageStep {
  readonly node: string;
  readonly port: string;
  readonly column: string;
  readonly isPassedOn: boolean;
  readonly renames?: string;
  readonly expressions: readonly string[];
  readonly source?: string;
}

/** A graph as the page holds it, saved or not. `file` is relative to the project. */
export interface Draft {
  readonly file: string;
  readonly text: string;
  readonly variables: Readonly<Record<string, string>>;
  /** The templates and queries that have unsaved edits, by file. */
  readonly codeTexts: Readonly<Record<string, string>>;
}

export interface SavedFile {
  readonly text: string;
  readonly version: string;
}

/** Each stamp changes when what it stands for does. */
export interface Project {
  readonly name: string;
  readonly graphs: readonly { readonly file: string }[];
  readonly ontologies: readonly { readonly file: string; readonly name: string }[];
  readonly dataFiles: readonly string[];
  readonly stamps: Readonly<Record<'modules' | 'data' | 'store' | 'runs', string>>;
  readonly clearance: readonly string[];
  /** The names that `--var` gave a value. */
  readonly givenVariables: readonly string[];
  readonly tiles?: string;
}

/** The latest run of one graph from this studio. */
export interface LiveRun {
  /** The result holds for this text and these variables alone. */
  readonly draft: Draft;
  readonly isDry: boolean;
  readonly phase: 'checking' | 'running' | 'finishing' | 'cancelling' | 'ended';
  readonly nodes: Report['nodes'];
  readonly fraction?: number;
  readonly printed: readonly string[];
  readonly report?: Report;
  /** The first rows that each node of a failed run rejected. */
  readonly rejects?: Readonly<Record<string, TableData>>;
  /** The files that it rests on and that have changed since. */
  readonly changedFiles?: readonly string[];
  /** Why it ended without a report. */
  readonly error?: Diagnostic;
}

export interface PastRun {
  readonly file: string;
  readonly report: Report;
}

/** The calls that load a graph, and so run its plugins. */
export interface GraphCalls {
  catalog(request: Draft): Catalog;
  analyse(request: Draft): Analysis;
  lineage(request: Draft & { port: string; column: string }): readonly LineageStep[];
  rows(request: Draft & { port: string; limit: number; refresh?: boolean }): Rows;
  profile(request: Draft & { port: string }): Profile;
  /** From the columns of `port`, if one is given. `keepsNames` is for a node that has no mapping. */
  draftOntology(request: Draft & { name: string; port?: string; keepsNames: boolean }): OntologyDraft;
  closeCalls(request: Draft & { node: string }): CloseCalls;
  samples(request: Draft & { node: string; param: ParamPath }): readonly Sample[];
}

/** Each is a POST of JSON to `api/NAME`. What goes wrong is answered with a Diagnostic. */
export interface Calls extends GraphCalls, StoreCalls {
  read(request: { file: string }): SavedFile;
  /** Without a `version`, only where there is no such file. */
  save(request: { file: string; text: string; version?: string }): SavedFile;
  ontologySchema(request: object): JsonSchema;
  /** Beside the other ontologies of its folder. */
  checkOntology(request: { file: string; text: string }): readonly Finding[];
  create(request: { name: string; copy?: { text: string; beside: string } }): { file: string };
  /** Has plugins imported again, also those that lie outside the project. */
  renew(request: object): null;
  /** With `plan`, the id of the plan that it carries out, it is refused unless it would do just that. */
  run(request: Draft & { isDry: boolean; plan?: string }): null;
  cancel(request: { file: string }): null;
  runs(request: object): readonly PastRun[];
  /** Writes the answer to a close call into its file. */
  decide(request: Decision): null;
}

export type RequestOf<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
export type AnswerOf<Name extends keyof Calls> = ReturnType<Calls[Name]>;

/** Sent on `api/events`. */
export type StudioEvent =
  { readonly type: 'project'; readonly project: Project } | { readonly type: 'run'; readonly run: LiveRun };

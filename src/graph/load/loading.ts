import type { Node } from 'jsonc-parser';
import type { Diagnostic, ParamPath } from '../../core/diagnostics/problems.js';
import type { Edge, Graph, GraphDocument, GraphNode } from '../graph.js';
import type { Registry } from '../registry.js';
import type { GraphFile } from './graph-file.js';
import type { GivenVariables } from './variables.js';

/** A port as a file names it, and where. */
export interface Reference {
  readonly node: string;
  readonly port: string;
  readonly document: GraphDocument;
  readonly tree: Node;
  readonly param: ParamPath;
}

/** What a subgraph's input or output stands for; nothing where that has been reported as a mistake. */
export type Alias = Reference | undefined;

/** A node whose `inputs` and `after` still hold the names that stand in its file. */
export interface WrittenNode extends GraphNode {
  readonly inputs: readonly (Edge & { readonly param: ParamPath })[];
  /** Of a Subgraph node: what its `from` names. */
  readonly taken?: readonly Reference[];
}

/** What the files of one graph add up to. */
export interface Loading {
  readonly cwd: string;
  readonly missingSecret?: string;
  readonly codeTexts?: GraphDocument['codeTexts'];
  registry: Registry;
  readonly plugins: string[];
  readonly secrets: Graph['secrets'][number][];
  readonly nodes: Map<string, WrittenNode>;
  /** How many nodes the files that have been opened hold. */
  nodeCount: number;
  /** The inputs and outputs of subgraphs, by the full name that an edge uses for them. */
  readonly aliases: Map<string, Alias>;
  /** The outputs of a subgraph that is loaded alone. */
  readonly offered: Reference[];
  readonly diagnostics: Diagnostic[];
}

export interface DocumentRequest {
  readonly file: string;
  readonly text?: string;
  readonly prefix: string;
  /** The files that include it, outermost first. */
  readonly parents: readonly string[];
  readonly given: GivenVariables;
  readonly ontologyFolder?: string;
}

export type LoadedDocument = GraphFile & { readonly document: GraphDocument };

import type { Node } from 'jsonc-parser';
import type { JsoncDocument } from '../data/jsonc.js';
import type { Diagnostic } from '../data/problems.js';
import type { DataType } from '../data/types.js';
import type { Value } from '../data/values.js';
import type { Registry } from './registry.js';

export const MAIN_PORT = 'out';
export const REJECTS_PORT = 'rejects';

export interface GraphVariable {
  readonly type: DataType;
  readonly value: Value;
  /** What `${name}` becomes. */
  readonly text: string;
  /** It is, or holds, a secret. */
  readonly isSecret: boolean;
}

/** The graph's file or a subgraph's. Plain data. */
export interface GraphDocument extends JsoncDocument {
  readonly file: string;
  readonly variables: ReadonlyMap<string, GraphVariable>;
  /** Put before the ids that stand in the file: empty, or `clean/` in the subgraph of the node `clean`. */
  readonly prefix: string;
  readonly ontologyFolder?: string;
}

export interface Edge {
  readonly node: string;
  readonly port: string;
  /** The name of the input that it feeds. */
  readonly name: string;
}

/** Plain data, so that it can go to other threads and machines. */
export interface GraphNode {
  readonly id: string;
  /** As its definition spells it, if it has one. */
  readonly action: string;
  readonly description?: string;
  /** With variables replaced and paths made absolute. */
  readonly params: Readonly<Record<string, unknown>>;
  readonly inputs: readonly Edge[];
  readonly after: readonly string[];
  readonly maxRejects?: number | string;
  readonly document: GraphDocument;
  readonly tree: Node;
  /** Loading found a mistake in it, so neither it nor what follows it can be checked. */
  readonly isBroken: boolean;
}

/** A loaded graph, with its subgraphs expanded. It can be checked and run any number of times. */
export interface Graph {
  readonly name: string;
  readonly description?: string;
  readonly file: string;
  readonly cwd: string;
  /** In topological order. */
  readonly nodes: readonly GraphNode[];
  /** The URLs of the plugin modules. */
  readonly plugins: readonly string[];
  readonly registry: Registry;
  readonly secrets: readonly { readonly env: string; readonly value: string }[];
  /** The mistakes that loading found. */
  readonly diagnostics: readonly Diagnostic[];
}

/** `node` or `node.port`, as users write it. */
export const portName = (node: string, port: string): string => (port === MAIN_PORT ? node : `${node}.${port}`);

export function parsePort(text: string): { node: string; port: string } {
  const dot = text.indexOf('.');
  return dot < 0 ? { node: text, port: MAIN_PORT } : { node: text.slice(0, dot), port: text.slice(dot + 1) };
}

export const holdsError = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === 'error');

import type { Node } from 'jsonc-parser';
import type { JsoncDocument } from '../core/json/jsonc.js';
import type { Diagnostic } from '../core/diagnostics/problems.js';
import type { DataType } from '../core/values/types.js';
import type { Value } from '../core/values/values.js';
import type { ActionDefinition } from '../sdk/action/define-action.js';
import type { Registry } from './registry.js';

export const MAIN_PORT = 'out';
export const REJECTS_PORT = 'rejects';
/** The action of a node that stands for an input of a subgraph that was loaded alone. */
export const INPUT_ACTION = 'input';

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
  /** By absolute path, texts that stand in for templates and queries in files. */
  readonly codeTexts?: ReadonlyMap<string, string>;
}

export interface Port {
  readonly node: string;
  readonly port: string;
}

export interface Edge extends Port {
  /** The name of the input that it feeds. */
  readonly name: string;
}

export interface Count {
  readonly node: string;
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
  /** The graph says where its bad rows go, even if the node that takes them is not in this slice of it. */
  readonly hasRejectsTaken?: boolean;
  /** Of a Subgraph node: the ports that its outputs stand for. */
  readonly outputs?: Readonly<Record<string, Port>>;
  /** Of a Subgraph node: each of its counts, as the counts of other nodes that add up to it. */
  readonly sums?: Readonly<Record<string, readonly Count[]>>;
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
  /** Of a slice: the graph that it was cut from. */
  readonly whole?: Graph;
  /** The URLs of the plugin modules. */
  readonly plugins: readonly string[];
  readonly registry: Registry;
  readonly secrets: readonly { readonly env: string; readonly value: string }[];
  /** The mistakes that loading found. */
  readonly diagnostics: readonly Diagnostic[];
}

export const portsOf = (action: ActionDefinition): string[] => [
  MAIN_PORT,
  ...Object.keys(action.ports ?? {}),
  ...(action.rejects ? [REJECTS_PORT] : []),
];

/** `node` or `node.port`, as users write it. */
export const portName = (node: string, port: string): string => (port === MAIN_PORT ? node : `${node}.${port}`);

/** The count of the rows that leave by a port. */
export const countOfPort = ({ node, port }: Port): Count => ({ node, name: port === REJECTS_PORT ? 'rejected' : port });

export function parsePort(text: string): Port {
  const dot = text.indexOf('.');
  return dot < 0 ? { node: text, port: MAIN_PORT } : { node: text.slice(0, dot), port: text.slice(dot + 1) };
}

export const holdsError = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === 'error');

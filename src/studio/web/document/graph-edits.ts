import { MAIN_PORT, portName } from '../../../graph/graph.js';
import type { ActionInfo, JsonSchema } from '../../protocol.js';
import {
  insertAt,
  listText,
  nodeAt,
  objectText,
  type Placement,
  removeAt,
  removeWithHolder,
  setAt,
  treeOf,
} from './json-text.js';
import { freeName, type Link, type OutlineNode, outlineOf } from './outline.js';

const quoted = (text: string): string => JSON.stringify(text);

const nodesOf = (text: string): OutlineNode[] => outlineOf(treeOf(text));

export const beforeParams: Placement = (keys) => (keys.includes('params') ? keys.indexOf('params') : keys.length);

export const disconnect = (text: string, { path }: Link): string =>
  path.length > 3 ? removeWithHolder(text, path) : removeAt(text, path);

/** The first of an action's fixed inputs that no line leads to. */
export const freeInputOf = ({ links }: OutlineNode, inputs: readonly string[]): string | undefined =>
  inputs.find((name) => !links.some(({ input }) => input === name));

/**
 * Gives the node `target` the rows of `port`. Where the action has fixed inputs, `input` names one, and without it only a
 * free one is taken.
 */
export function connect(text: string, port: string, target: string, action?: ActionInfo, input?: string): string {
  const node = nodesOf(text).find(({ id }) => id === target);
  if (!node) return text;
  const path = [...node.path, 'from'];
  const links = node.links.filter(({ kind }) => kind === 'from');
  const written = links.map((link) => portName(link.source, link.port));
  const inputs = action?.inputs ?? 'one';
  if (typeof inputs !== 'string') {
    const name = input ?? freeInputOf(node, inputs);
    return name === undefined ? text : setAt(text, [...path, name], quoted(port), beforeParams);
  }
  if (written.includes(port)) return text;
  const isFirst = links.length === 0;
  // A subgraph with one input takes it under any name.
  if (inputs === 'named' && !(isFirst && action?.name === 'Subgraph')) {
    const members = links.map((link, index) => [link.input ?? link.source, quoted(written[index])] as const);
    const name = freeName(
      port.replace('.', '_'),
      members.map(([key]) => key),
    );
    return links[0]?.input === undefined
      ? setAt(text, path, objectText([...members, [name, quoted(port)]]), beforeParams)
      : setAt(text, [...path, name], quoted(port));
  }
  if (inputs !== 'list' || isFirst) return setAt(text, path, quoted(port), beforeParams);
  return nodeAt(treeOf(text), path)?.type === 'array'
    ? setAt(text, [...path, links.length], quoted(port))
    : setAt(text, path, listText([...written, port].map(quoted)));
}

export function waitFor(text: string, source: string, target: string): string {
  const node = nodesOf(text).find(({ id }) => id === target);
  const links = node?.links.filter(({ kind }) => kind === 'after') ?? [];
  if (!node || links.some((link) => link.source === source)) return text;
  return setAt(text, [...node.path, 'after', links.length], quoted(source), beforeParams);
}

/** One line, unless it has parameters that grow into lists of their own, such as a mapping. */
function nodeText(id: string, { name, params }: ActionInfo): string {
  const isCollection = (key: string): boolean => (params.properties?.[key] as JsonSchema).type === 'object';
  const collections = (params.required ?? []).filter(isCollection).map((key) => `\n\t\t${quoted(key)}: {}`);
  const head = [`"id": ${quoted(id)}`, `"action": ${quoted(name)}`];
  if (collections.length === 0) return `{ ${head.join(', ')} }`;
  return `{\n\t${head.join(',\n\t')},\n\t"params": {${collections.join(',')}\n\t}\n}`;
}

export function idFor(action: ActionInfo, nodes: readonly OutlineNode[]): string {
  const word = action.name.replace(/[^\p{L}\p{N}_]+/gu, '_').replace(/^\p{Lu}+/u, (start) => start.toLowerCase());
  return freeName(
    word,
    nodes.map(({ id }) => id),
  );
}

/** The lines that take a node's rows from its main port. */
export const takersOf = (nodes: readonly OutlineNode[], id: string): Link[] =>
  nodes
    .flatMap(({ links }) => links)
    .filter(({ kind, source, port }) => kind === 'from' && source === id && port === MAIN_PORT);

/**
 * After the node `previous` in the file, and fed by it if the action takes rows. Unless it `isBranch`, what took the rows
 * of `previous` then takes those of the new node.
 */
export function addNode(text: string, id: string, action: ActionInfo, previous?: string, isBranch = false): string {
  const nodes = nodesOf(text);
  const before = nodes.find((node) => node.id === previous);
  const isFed = before !== undefined && action.inputs !== 'none';
  const takers = isFed && !isBranch ? takersOf(nodes, before.id) : [];
  const rerouted = takers.reduce((result, { path }) => setAt(result, path, quoted(id)), text);
  const index = before ? before.path[1] + 1 : (nodeAt(treeOf(text), ['nodes'])?.children?.length ?? 0);
  const added = insertAt(rerouted, ['nodes'], index, nodeText(id, action));
  return isFed ? connect(added, before.id, id, action) : added;
}

/** Where the node has one input, what took its rows now takes those. Whatever came after it keeps its turn. */
export function removeNode(text: string, id: string): string {
  const nodes = nodesOf(text);
  const node = nodes.find((candidate) => candidate.id === id);
  if (!node) return text;
  const inputs = node.links.filter(({ kind }) => kind === 'from');
  const bypass = inputs.length === 1 ? portName(inputs[0].source, inputs[0].port) : undefined;
  const users = nodes.flatMap(({ links }) => links).filter(({ source }) => source === id);
  const ordered = users
    .flatMap((user) =>
      node.links
        .filter(({ kind }) => kind === 'after' || user.kind === 'after')
        .map(({ source }) => [source, user.target]),
    )
    .reduce((result, [source, target]) => (source === target ? result : waitFor(result, source, target)), text);
  const unlinked = users.reduceRight(
    (result, link) =>
      bypass && link.kind === 'from' && link.port === MAIN_PORT
        ? setAt(result, link.path, quoted(bypass))
        : disconnect(result, link),
    ordered,
  );
  return removeAt(unlinked, node.path);
}

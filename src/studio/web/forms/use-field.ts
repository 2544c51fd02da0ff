import type { Node } from 'jsonc-parser';
import type { Finding, JsonSchema, NodeFacts, ParamPath } from '../../protocol.js';
import { beforeParams, removeWithHolder } from '../document/graph-edits.js';
import { leastChange, nodeAt, type Placement, removeAt, setAt, sourceOf } from '../document/json-text.js';
import { useEditor } from '../graph/editor.js';

export interface FieldProps {
  /** From the top of the file. */
  path: ParamPath;
  schema: JsonSchema;
  label: string;
  /** Emptied, it stays as an empty text, since removing it would take its row away. */
  isEntry?: boolean;
}

export interface Field {
  readonly node?: Node;
  /** As the file spells it. */
  readonly json: string;
  /** A text's value, or the JSON of anything else. */
  readonly text: string;
  readonly findings: readonly Finding[];
  set(json: string): void;
  /** Typing, of which a run is undone at once. */
  type(json: string): void;
  remove(): void;
}

export const samePath = (left: ParamPath = [], right: ParamPath): boolean =>
  left.length === right.length && left.every((step, index) => step === right[index]);

const isParameter = (path: ParamPath): boolean => path[0] === 'nodes' && path.length === 4;

/** The order of columns and variables has a meaning. That of a node's keys and parameters has none. */
export function placementFor(path: ParamPath): Placement | undefined {
  if (path.length === 1 || (path[0] !== 'nodes' && path.length === 2)) {
    return (keys) => (keys.includes('nodes') ? keys.indexOf('nodes') : keys.length);
  }
  if (path.length === 3) return beforeParams;
  return isParameter(path) ? (keys, isSpread) => leastChange(keys, isSpread && !keys.includes('action')) : undefined;
}

/** One value of the file. */
export function useField(path: ParamPath): Field {
  const { draft, tree, analysis, edit } = useEditor();
  const node = tree && nodeAt(tree, path);
  const json = node ? sourceOf(draft.text, node) : '';
  const setting = (value: string) => (text: string) => setAt(text, path, value, placementFor(path));
  return {
    node,
    json,
    text: node?.type === 'string' ? (node.value as string) : json,
    findings: analysis.findings.filter((finding) => samePath(finding.path, path)),
    set: (value) => edit(setting(value)),
    type: (value) => edit(setting(value), path.join('/')),
    remove: () => edit((text) => (isParameter(path) ? removeWithHolder : removeAt)(text, path), path.join('/')),
  };
}

/** What the check knows of the selected node. */
export function useFacts(): NodeFacts | undefined {
  const { analysis, selected } = useEditor();
  return analysis.nodes.find(({ id }) => id === selected?.id);
}

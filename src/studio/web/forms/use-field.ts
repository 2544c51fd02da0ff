import type { Node } from 'jsonc-parser';
import type { Finding, JsonSchema, NodeFacts, ParamPath } from '../../protocol.js';
import { beforeParams } from '../document/graph-edits.js';
import { emptied, type Unfinished, withUnfinished } from '../document/history.js';
import {
  leastChange,
  nodeAt,
  type Placement,
  removeAt,
  removeWithHolder,
  setAt,
  sourceOf,
} from '../document/json-text.js';
import { useEditor } from '../files/editor.js';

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

/** A graph's nodes and an ontology's properties stay last in their file. */
const beforeBody: Placement = (keys) => {
  const index = keys.findIndex((key) => key === 'nodes' || key === 'properties');
  return index < 0 ? keys.length : index;
};

/** The order of columns and variables has a meaning. That of a node's keys and parameters has none. */
export function placementFor(path: ParamPath): Placement | undefined {
  if (path.length === 1 || path[0] === 'variables') return beforeBody;
  if (path.length === 3) return beforeParams;
  return isParameter(path) ? (keys, isSpread) => leastChange(keys, isSpread && !keys.includes('action')) : undefined;
}

/** One value of the file. */
export function useField(path: ParamPath): Field {
  const { draft, tree, analysis, edit, change } = useEditor();
  const node = tree && nodeAt(tree, path);
  const json = node ? sourceOf(draft.text, node) : '';
  const setting = (value: string) => (text: string) => setAt(text, path, value, placementFor(path));
  const removing = (text: string): string => (isParameter(path) ? removeWithHolder : removeAt)(text, path);
  return {
    node,
    json,
    text: node?.type === 'string' ? (node.value as string) : json,
    findings: analysis.findings.filter((finding) => samePath(finding.path, path)),
    set: (value) => edit(setting(value)),
    type: (value) => edit(setting(value), path.join('/')),
    remove: () => change((history) => emptied(history, removing, path.join('/'))),
  };
}

/** What a field holds that the file cannot take. It is kept while other nodes are looked at, and counts as not saved. */
export function useUnfinished(label: string): [Unfinished | undefined, (entry?: Omit<Unfinished, 'label'>) => void] {
  const { selected, unfinished, change } = useEditor();
  const name = selected ? `“${label}” of ${selected.id}` : `“${label}”`;
  return [
    unfinished[name],
    (entry) => change((history) => withUnfinished(history, name, entry && { ...entry, label: name })),
  ];
}

/** What the check knows of the selected node. */
export function useFacts(): NodeFacts | undefined {
  const { analysis, selected } = useEditor();
  return analysis.nodes.find(({ id }) => id === selected?.id);
}

import type { Node } from 'jsonc-parser';
import { createContext, use } from 'react';
import type { Analysis, Catalog, Draft, Finding } from '../../protocol.js';
import { type Change, changed, type History } from '../document/history.js';
import { treeOf } from '../document/json-text.js';
import type { OutlineNode } from '../document/outline.js';
import type { ProjectFile } from './use-project-file.js';

/** The open graph or ontology, as its parts see it. */
export interface Editor {
  readonly draft: Draft;
  /** Absent while the text is not JSON. */
  readonly tree?: Node;
  readonly unfinished: History['unfinished'];
  readonly nodes: readonly OutlineNode[];
  readonly catalog?: Catalog;
  /** It may be a keystroke behind the text. */
  readonly analysis: Analysis;
  /** Changes with whatever a graph may read. */
  readonly stamp: string;
  readonly selected?: OutlineNode;
  /** The problem that was last asked for, to which its editor scrolls. */
  readonly revealed?: Finding;
  /** By a text's role, in place of what a graph would suggest. */
  readonly suggestions?: Readonly<Record<string, readonly string[]>>;
  select(id?: string): void;
  change: ProjectFile['change'];
  /** Typing in one `field` is undone in one step. */
  edit(change: Change, field?: string): void;
}

export const EditorContext = createContext<Editor | undefined>(undefined);

export const useEditor = (): Editor => use(EditorContext) as Editor;

export const CHECK_DELAY = 150;

export const editing =
  (change: ProjectFile['change']): Editor['edit'] =>
  (step, field) =>
    change((history) => changed(history, step, field));

export function objectTreeOf(text: string): Node | undefined {
  try {
    const tree = treeOf(text);
    return tree.type === 'object' ? tree : undefined;
  } catch {
    return undefined;
  }
}

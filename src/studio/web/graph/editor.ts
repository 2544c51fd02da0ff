import type { Node } from 'jsonc-parser';
import { createContext, use } from 'react';
import type { Analysis, Catalog, Draft } from '../../protocol.js';
import type { OutlineNode } from '../document/outline.js';

/** The open graph, as its parts see it. */
export interface Editor {
  readonly draft: Draft;
  /** Absent while the text is not JSON. */
  readonly tree?: Node;
  readonly nodes: readonly OutlineNode[];
  readonly catalog?: Catalog;
  /** It may be a keystroke behind the text. */
  readonly analysis: Analysis;
  /** Changes with whatever a graph may read. */
  readonly stamp: string;
  readonly selected?: OutlineNode;
  select(id?: string): void;
  /** Typing in one `field` is undone in one step. */
  edit(change: (text: string) => string, field?: string): void;
}

export const EditorContext = createContext<Editor | undefined>(undefined);

export const useEditor = (): Editor => use(EditorContext) as Editor;

import type { Node } from 'jsonc-parser';
import { useMemo, useState } from 'react';
import type { Analysis } from '../../protocol.js';
import { useCall } from '../app/calls.js';
import { useProject, useSession } from '../app/session.js';
import { useStore } from '../app/store.js';
import { edited, type History } from '../document/history.js';
import { nodeAt, sourceOf, treeOf } from '../document/json-text.js';
import { outlineOf } from '../document/outline.js';
import type { Editor } from './editor.js';
import type { GraphFile } from './use-graph-file.js';

const CHECK_DELAY = 150;

function parsed(text: string): Node | undefined {
  try {
    const tree = treeOf(text);
    return tree.type === 'object' ? tree : undefined;
  } catch {
    return undefined;
  }
}

/** A graph of one node and only what decides the catalog, which need then not be fetched at every keystroke. */
function catalogText(text: string, tree?: Node): string {
  const members = ['variables', 'ontologies', 'plugins'].flatMap((key) => {
    const node = tree && nodeAt(tree, [key]);
    return node ? `"${key}": ${sourceOf(text, node)}` : [];
  });
  return `{${[...members, '"nodes": [{"id": "any"}]'].join(', ')}}`;
}

export function useEditorState(
  file: string,
  { text }: History,
  change: GraphFile['change'],
  refreshes: number,
): Editor {
  const variables = useStore(useSession().trials).get(file);
  const stamp = `${useProject().stamps.data} ${refreshes}`;
  const { store } = useProject().stamps;
  const [selection, select] = useState<string>();
  const draft = useMemo(() => ({ file, text, variables: variables ?? {} }), [file, text, variables]);
  const tree = useMemo(() => parsed(text), [text]);
  const nodes = useMemo(() => (tree ? outlineOf(tree) : []), [tree]);
  const { answer: catalog } = useCall(
    'catalog',
    { ...draft, text: catalogText(text, tree) },
    { stamp, delay: CHECK_DELAY },
  );
  const { answer, error } = useCall('analyse', draft, { stamp: stamp + store, delay: CHECK_DELAY });
  const analysis = useMemo((): Analysis => answer ?? { findings: error ? [error] : [], nodes: [] }, [answer, error]);

  return useMemo(
    () => ({
      draft,
      tree,
      nodes,
      catalog,
      analysis,
      stamp: stamp + store,
      selected: nodes.find(({ id }) => id === selection),
      select,
      edit: (step, field) => change((history) => edited(history, step(history.text), field)),
    }),
    [draft, tree, nodes, catalog, analysis, stamp, store, selection, change],
  );
}

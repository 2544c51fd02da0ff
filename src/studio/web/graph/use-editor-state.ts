import type { Node } from 'jsonc-parser';
import { useMemo, useState } from 'react';
import type { Analysis, Draft, Finding } from '../../protocol.js';
import { useCall } from '../app/calls.js';
import { put, useProject, useSession } from '../app/session.js';
import { useStore } from '../app/store.js';
import { hasEdits, type History } from '../document/history.js';
import { nodeAt, sourceOf } from '../document/json-text.js';
import { outlineOf } from '../document/outline.js';
import { CHECK_DELAY, editing, type Editor, objectTreeOf } from '../files/editor.js';
import type { ProjectFile } from '../files/use-project-file.js';

/** A graph of one node and only what decides the catalog, which need then not be fetched at every keystroke. */
function catalogText(text: string, tree?: Node): string {
  const members = ['variables', 'ontologies', 'plugins'].flatMap((key) => {
    const node = tree && nodeAt(tree, [key]);
    return node ? `"${key}": ${sourceOf(text, node)}` : [];
  });
  return `{${[...members, '"nodes": [{"id": "any"}]'].join(', ')}}`;
}

/** The graph with its trial values, and the unsaved edits of the files that its nodes take code from. */
function useDraft(file: string, text: string, tree: Node | undefined, codeFiles: readonly string[]): Draft {
  const session = useSession();
  const drafts = useStore(session.drafts);
  // One that was left from a variable that is gone would only look as if it applied.
  const trials = Object.entries(useStore(session.trials).get(file) ?? {}).filter(
    ([name]) => !tree || nodeAt(tree, ['variables', name]),
  );
  const codeTexts = codeFiles.flatMap((name) => {
    const history = drafts.get(name);
    return history && hasEdits(history) && !/\.jsonc?$/i.test(name) ? [[name, history.text] as const] : [];
  });
  const rest = JSON.stringify({ variables: Object.fromEntries(trials), codeTexts: Object.fromEntries(codeTexts) });
  return useMemo(
    () => ({ file, text, ...(JSON.parse(rest) as Pick<Draft, 'variables' | 'codeTexts'>) }),
    [file, text, rest],
  );
}

export function useEditorState(
  { file, change }: ProjectFile,
  { text, unfinished }: History,
  refreshes: number,
  revealed?: Finding,
): Editor {
  const { selections } = useSession();
  const selection = useStore(selections).get(file);
  const { data, store } = useProject().stamps;
  const stamp = `${data} ${refreshes}`;
  const tree = useMemo(() => objectTreeOf(text), [text]);
  const nodes = useMemo(() => (tree ? outlineOf(tree) : []), [tree]);
  const [codeFiles, setCodeFiles] = useState<readonly string[]>([]);
  const draft = useDraft(file, text, tree, codeFiles);
  const { answer: catalog } = useCall(
    'catalog',
    { ...draft, text: catalogText(text, tree), codeTexts: {} },
    { stamp, delay: CHECK_DELAY },
  );
  const { answer, error } = useCall('analyse', draft, { stamp: stamp + store, delay: CHECK_DELAY });
  const analysis = useMemo((): Analysis => answer ?? { findings: error ? [error] : [], nodes: [] }, [answer, error]);
  // None is dropped, so that edits are saved also while a mistake hides their node.
  const unknown = analysis.nodes.flatMap(({ codeFile }) => codeFile ?? []).filter((name) => !codeFiles.includes(name));
  if (unknown.length > 0) setCodeFiles([...codeFiles, ...unknown]);

  return useMemo(
    () => ({
      draft,
      tree,
      unfinished,
      nodes,
      catalog,
      analysis,
      revealed,
      stamp: stamp + store,
      selected: nodes.find(({ id }) => id === selection),
      select: (id) => put(selections, file, id),
      change,
      edit: editing(change),
    }),
    [draft, tree, unfinished, nodes, catalog, analysis, revealed, stamp, store, selection, selections, file, change],
  );
}

import { Shapes, WandSparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { portName } from '../../../graph/graph.js';
import type { ActionInfo, Diagnostic } from '../../protocol.js';
import { call, diagnosticOf } from '../app/calls.js';
import { goTo, linkTo } from '../app/route.js';
import { useProject } from '../app/session.js';
import { Button } from '../controls/button.js';
import { Problem } from '../controls/problem.js';
import { nodeAt } from '../document/json-text.js';
import type { OutlineNode } from '../document/outline.js';
import { objectTreeOf, useEditor } from '../files/editor.js';
import { isOntologyName } from '../ontology/new-ontology-dialog.js';
import { withMapping } from './mapping-field.js';
import { useField } from './use-field.js';

/** The way to the ontology that a node names, or to a new one of that name, drafted from the node's input. */
export function OntologyLinks({
  node,
  action,
  name,
}: {
  node: OutlineNode;
  action: ActionInfo;
  name: string;
}): ReactNode {
  const { draft, catalog, edit } = useEditor();
  const known = useProject().ontologies.find((ontology) => ontology.name.toLowerCase() === name.toLowerCase());
  const mappingPath = [...node.path, 'params', 'mapping'];
  const mapped = useField(mappingPath).node;
  const [error, setError] = useState<Diagnostic>();
  const [isBusy, setBusy] = useState(false);
  const link = node.links.find(({ kind }) => kind === 'from');

  async function create(): Promise<void> {
    const hasMapping = 'mapping' in (action.params.properties ?? {});
    const port = link && portName(link.source, link.port);
    const { file, text, mapping } = await call('draftOntology', { ...draft, name, port, keepsNames: !hasMapping });
    await call('save', { file, text });
    const open = mapping.filter(([property]) => !mapped || !nodeAt(mapped, [property]));
    if (hasMapping) edit((graph) => withMapping(graph, mappingPath, open));
    const tree = objectTreeOf(text);
    if (!tree || !nodeAt(tree, ['key'])) goTo({ graph: draft.file, ontology: file });
  }

  if (known) {
    return (
      <a className="button quiet" href={linkTo({ graph: draft.file, ontology: known.file })}>
        <Shapes /> Edit {known.name}
      </a>
    );
  }
  const isNew = catalog?.ontologies.every((ontology) => ontology.name.toLowerCase() !== name.toLowerCase());
  if (!isNew || !isOntologyName(name) || action.inputs === 'none') return null;
  return (
    <>
      <Button
        icon={WandSparkles}
        variant="quiet"
        disabled={isBusy}
        onClick={() => {
          setBusy(true);
          void create()
            .then(() => undefined, diagnosticOf)
            .then(setError)
            .finally(() => setBusy(false));
        }}
      >
        Create {name} {link && `from the columns of ${link.source}`}
      </Button>
      {error && <Problem diagnostic={error} />}
    </>
  );
}

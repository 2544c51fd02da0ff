import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { linkTo } from '../app/route.js';
import { IconButton } from '../controls/button.js';
import { NameInput } from './name-input.js';
import { Prose } from '../controls/prose.js';
import { removeNode } from '../document/graph-edits.js';
import { renameNode } from '../document/renaming.js';
import { actionOf, type OutlineNode, ownerOf } from '../document/outline.js';
import { ActionIcon } from '../graph/action-icon.js';
import { useEditor } from '../files/editor.js';
import { Connections } from './connections.js';
import { Parameters } from './parameters.js';
import { Findings } from './plain-fields.js';
import { asSchema, shapeOf, variantsOf } from '../document/schema-shapes.js';
import { resolveBeside } from './suggestions.js';
import { useField } from './use-field.js';
import { LabelledField } from './value-field.js';

export function NodeForm({ node }: { node: OutlineNode }): ReactNode {
  const { draft, nodes, catalog, analysis, select, edit } = useEditor();
  const action = actionOf(catalog, node);
  const file = useField([...node.path, 'params', 'file']).text;

  // A problem stands at its field, unless it has none or lies within a value that is edited as JSON.
  const hasField = ([, , key, name, ...inside]: readonly (string | number)[] = []): boolean => {
    const shapes = variantsOf(asSchema(action?.params.properties?.[name])).map(shapeOf);
    return (
      action !== undefined &&
      key === 'params' &&
      name !== undefined &&
      (inside.length === 0 || !shapes.includes('json'))
    );
  };
  const general = analysis.findings.filter(
    ({ node: id, path }) => id !== undefined && ownerOf(id) === node.id && !hasField(path),
  );

  function refusalOf(id: string): string | undefined {
    if (!/^[\p{L}\p{N}_]+$/u.test(id)) return 'an id is letters, digits and _';
    return nodes.some((other) => other.id === id) ? 'this id is taken' : undefined;
  }

  function rename(id: string): void {
    edit((text) => renameNode(text, node.id, id, (other) => actionOf(catalog, other)));
    select(id);
  }

  return (
    <>
      <header className="form-head">
        <ActionIcon action={action} />
        <div className="grow">
          <NameInput aria-label="Node id" value={node.id} refusalOf={refusalOf} onRename={rename} />
          <div className="faint">{action?.name ?? node.action}</div>
        </div>
        <IconButton icon={Trash2} label="Delete the node" onClick={() => edit((text) => removeNode(text, node.id))} />
      </header>
      <div className="scrolling form">
        {action && (
          <p className="faint">
            <Prose text={action.summary} />{' '}
            {action.name === 'Subgraph' && file && (
              <a href={linkTo({ graph: resolveBeside(draft.file, file) })}>Open it.</a>
            )}
          </p>
        )}
        <Findings of={general} />
        <Connections node={node} action={action} />
        {action && <Parameters key={action.name} node={node} action={action} />}
        {catalog && !action && (
          <LabelledField
            path={[...node.path, 'action']}
            schema={{ enum: catalog.actions.map(({ name }) => name) }}
            label="action"
            isEntry
          />
        )}
      </div>
    </>
  );
}

import { WandSparkles, X } from 'lucide-react';
import { type DragEvent, type ReactNode, useState } from 'react';
import { keysOf } from '../../../core/json/jsonc.js';
import { quoteName } from '../../../core/values/types.js';
import type { OntologyInfo, ParamPath } from '../../protocol.js';
import { classes } from '../app/wording.js';
import { Button, IconButton } from '../controls/button.js';
import { removeAt, setAt } from '../document/json-text.js';
import { useEditor } from '../files/editor.js';
import { ExpressionField } from './expression-field.js';
import { type Mapped, suggestMapping } from './mapping-suggestions.js';
import { Findings } from './plain-fields.js';
import { samePath, useFacts, useField } from './use-field.js';

const COLUMN_DRAG = 'application/x-finishline-column';

export const withMapping = (text: string, path: ParamPath, pairs: readonly Mapped[]): string =>
  pairs.reduce((result, [key, expression]) => setAt(result, [...path, key], JSON.stringify(expression)), text);

/** The input's columns beside the ontology's properties. A column is dragged over, or clicked for the current property. */
export function MappingField({ path, ontology }: { path: ParamPath; ontology: OntologyInfo }): ReactNode {
  const { edit } = useEditor();
  const facts = useFacts();
  const { node, findings } = useField(path);
  const [chosen, choose] = useState<string>();
  const written = node ? keysOf(node) : [];
  const columns = facts?.input ?? [];

  const keyOf = (name: string): string =>
    written.includes(name) ? name : (written.find((key) => key.toLowerCase() === name.toLowerCase()) ?? name);
  const properties = ontology.properties.map((property) => ({ ...property, key: keyOf(property.name) }));
  const strays = written.filter((key) => !properties.some((property) => property.key === key));
  const open = properties.filter(({ key }) => !written.includes(key));
  const current = chosen ?? open.at(0)?.key;
  const readsOf = (key: string): readonly string[] =>
    facts?.expressions.find(({ param }) => samePath(param, [...path.slice(3), key]))?.reads ?? [];
  const used = new Set(written.flatMap(readsOf));

  const matches = suggestMapping(
    open,
    columns.filter(({ name }) => !used.has(name)),
  );
  const map = (pairs: readonly Mapped[]): void => edit((text) => withMapping(text, path, pairs));

  function pick(column: string): void {
    if (current === undefined) return;
    map([[current, quoteName(column)]]);
    choose(undefined);
  }

  function drop(event: DragEvent, key: string): void {
    if (!event.dataTransfer.types.includes(COLUMN_DRAG)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === 'drop') map([[key, quoteName(event.dataTransfer.getData(COLUMN_DRAG))]]);
  }

  return (
    <>
      <Findings of={findings} />
      <div className="mapping">
        <section aria-label="Input columns">
          <h4>Input columns</h4>
          <div className="columns">
            {columns.map(({ name, type }) => (
              <button
                key={name}
                type="button"
                draggable
                className={classes(
                  used.has(name) && 'used',
                  current !== undefined && readsOf(current).includes(name) && 'read',
                )}
                title={
                  current === undefined ? 'Drag it to a property' : `Use it for ${current}, or drag it to a property`
                }
                onDragStart={(event) => event.dataTransfer.setData(COLUMN_DRAG, name)}
                onClick={() => pick(name)}
              >
                <span className="clipped grow">{name}</span> <span className="type clipped">{type}</span>
              </button>
            ))}
            {columns.length === 0 && <p className="faint">Connect an input to see its columns.</p>}
          </div>
        </section>
        <section aria-label="Properties">
          <h4>
            <span className="grow clipped">{ontology.name}</span>
            {matches.length > 0 && (
              <Button
                icon={WandSparkles}
                variant="quiet"
                title={matches.map((pair) => pair.join(' ← ')).join('\n')}
                onClick={() => map(matches)}
              >
                Fill {matches.length} by name and type
              </Button>
            )}
          </h4>
          {[
            ...properties,
            ...strays.map((key) => ({ key, type: 'unknown', isRequired: false, description: undefined })),
          ].map(({ key, type, isRequired, description }) => (
            <div
              key={key}
              className={classes('property', key === current && 'current')}
              onFocus={() => choose(key)}
              onDragOverCapture={(event) => drop(event, key)}
              onDropCapture={(event) => drop(event, key)}
            >
              <div className="row" title={description}>
                <strong className="clipped">{key}</strong>
                {isRequired && <span className={written.includes(key) ? 'faint' : 'alarming'}>required</span>}
                <span className="type clipped grow">{type}</span>
                {written.includes(key) && (
                  <IconButton
                    icon={X}
                    label={`Unmap ${key}`}
                    onClick={() => edit((text) => removeAt(text, [...path, key]))}
                  />
                )}
              </div>
              <ExpressionField path={[...path, key]} label={`mapping ${key}`} hidesType />
            </div>
          ))}
        </section>
      </div>
    </>
  );
}

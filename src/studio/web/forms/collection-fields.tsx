import { ArrowUp, Plus, X } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { keysOf } from '../../../core/json/jsonc.js';
import type { Column, JsonSchema, ParamPath } from '../../protocol.js';
import { classes } from '../app/wording.js';
import { Button, IconButton } from '../controls/button.js';
import { NameInput } from './name-input.js';
import { moveUp, nodeAt, objectText, removeWithHolder, renameKey, setAt, treeOf } from '../document/json-text.js';
import { actionOf, freeName } from '../document/outline.js';
import { useEditor } from '../files/editor.js';
import { Findings, Suggestions } from './plain-fields.js';
import { asSchema, memberSchemaOf, shapeOf, variantsOf } from '../document/schema-shapes.js';
import { type FieldProps, placementFor, useFacts, useField } from './use-field.js';

export interface CollectionProps extends FieldProps {
  /** Draws one entry, which may be a collection itself. */
  readonly EntryField: (props: FieldProps) => ReactNode;
}

/** A value for a new entry that is no mistake yet, where there is one. */
function starterOf(schema: JsonSchema): string {
  if (schema.role === 'type') return '"STRING"';
  if (schema.properties) {
    return objectText((schema.required ?? []).map((key) => [key, starterOf(memberSchemaOf(schema, key))]));
  }
  if (schema.type === 'integer' || schema.type === 'number') return String(schema.minimum ?? 1);
  return JSON.stringify(schema.enum?.[0] ?? (schema.type === 'boolean' ? false : ''));
}

interface Entries {
  readonly keys: readonly (string | number)[];
  /** The one that was just added, which takes the focus. */
  readonly newest?: string | number;
  add(key: string | number): void;
}

function useEntries(path: ParamPath, entry: JsonSchema): Entries {
  const { edit } = useEditor();
  const { node } = useField(path);
  const [newest, setNewest] = useState<string | number>();
  return {
    keys: node?.type === 'object' ? keysOf(node) : (node?.children?.map((_, index) => index) ?? []),
    newest,
    add(key) {
      edit((text) => {
        const held = nodeAt(treeOf(text), path)
          ? text
          : setAt(text, path, typeof key === 'number' ? '[]' : '{}', placementFor(path));
        return setAt(held, [...path, key], starterOf(entry));
      });
      setNewest(key);
    },
  };
}

function focusFirstField(row: HTMLElement | null): void {
  const field = row?.querySelector<HTMLElement>('input, select, [contenteditable]');
  field?.focus();
  if (field instanceof HTMLInputElement) field.select();
}

function EntryButtons({ path, index, label }: { path: ParamPath; index: number; label: string }): ReactNode {
  const { edit } = useEditor();
  return (
    <span className="entry-buttons">
      {index > 0 && (
        <IconButton icon={ArrowUp} label={`Move ${label} up`} onClick={() => edit((text) => moveUp(text, path))} />
      )}
      <IconButton icon={X} label={`Remove ${label}`} onClick={() => edit((text) => removeWithHolder(text, path))} />
    </span>
  );
}

const AddButton = ({ label, onClick }: { label: string; onClick(): void }): ReactNode => (
  <Button icon={Plus} variant="quiet" aria-label={`Add to ${label}`} onClick={onClick}>
    Add
  </Button>
);

export function ListField({ path, schema, label, EntryField }: CollectionProps): ReactNode {
  const item = asSchema(schema.items);
  const { keys, newest, add } = useEntries(path, item);
  return (
    <div className="collection">
      <Findings of={useField(path).findings} />
      {keys.map((key, index) => (
        <div key={key} className="item" ref={key === newest ? focusFirstField : undefined}>
          <div className="value">
            <EntryField path={[...path, key]} schema={item} label={`${label} ${index + 1}`} isEntry />
          </div>
          <EntryButtons path={[...path, key]} index={index} label={`${label} ${index + 1}`} />
        </div>
      ))}
      <AddButton label={label} onClick={() => add(keys.length)} />
    </div>
  );
}

export function RecordField({ path, schema, label, EntryField }: CollectionProps): ReactNode {
  const { edit, catalog, selected } = useEditor();
  const facts = useFacts();
  const listId = useId();
  const entry = asSchema(schema.additionalProperties);
  const { keys, newest, add } = useEntries(path, entry);
  // A reader's columns are its output, which is unknown while a name is mistyped.
  const inputs = selected && actionOf(catalog, selected)?.inputs;
  const sides = entry.role === 'column' && typeof inputs === 'object' ? inputs : undefined;
  const known = sides ? facts?.inputs[sides[0]] : facts?.input.length ? facts.input : facts?.output;
  const [columns, setColumns] = useState<readonly Column[]>([]);
  if (known?.length && known !== columns) setColumns(known);
  const unused = columns.map(({ name }) => name).filter((name) => !keys.includes(name));
  const namesColumn = entry.role === 'column' || (entry.role === 'type' && known === facts?.output);
  const isWide = shapeOf(variantsOf(entry)[0]) === 'expression';
  return (
    <div className="collection">
      <Findings of={useField(path).findings} />
      <Suggestions id={listId} values={unused} />
      {sides && keys.length > 0 && (
        <div className="item named sides faint">
          {sides.map((side) => (
            <span key={side}>{side} column</span>
          ))}
        </div>
      )}
      {keys.map((key, index) => (
        <div
          key={index}
          className={classes('item named', isWide && 'wide')}
          ref={key === newest ? focusFirstField : undefined}
        >
          <NameInput
            aria-label={`${sides ? `${sides[0]} column` : 'Name'} ${index + 1} of ${label}`}
            list={listId}
            value={String(key)}
            refusalOf={(name) => (keys.includes(name) ? 'this name is taken' : undefined)}
            onRename={(name) => edit((text) => renameKey(text, [...path, key], name))}
          />
          <div className="value">
            <EntryField
              path={[...path, key]}
              schema={entry}
              label={sides ? `${sides[1]} column ${index + 1} of ${label}` : `${label} ${key}`}
              isEntry
            />
          </div>
          <EntryButtons path={[...path, key]} index={index} label={String(key)} />
        </div>
      ))}
      <AddButton label={label} onClick={() => add((namesColumn && unused.at(0)) || freeName('new', keys))} />
    </div>
  );
}

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { MAIN_PORT, portName } from '../../../graph/graph.js';
import type { ActionInfo } from '../../protocol.js';
import { IconButton } from '../controls/button.js';
import { NameInput } from './name-input.js';
import { connect, disconnect, waitFor } from '../document/graph-edits.js';
import { renameKey, setAt } from '../document/json-text.js';
import { actionOf, dependentsOf, type Link, type OutlineNode } from '../document/outline.js';
import { useEditor } from '../files/editor.js';

interface PickerProps {
  label: string;
  choices: readonly string[];
  link?: Link;
  prompt?: string;
  children?: ReactNode;
  onAdd(choice: string): void;
}

/** Changes or removes a link, or without one adds it. */
function Picker({ label, choices, link, prompt = 'Choose a node…', children, onAdd }: PickerProps): ReactNode {
  const { edit } = useEditor();
  const value = link ? portName(link.source, link.port) : '';
  const choose = (choice: string): void =>
    link ? edit((text) => setAt(text, link.path, JSON.stringify(choice))) : onAdd(choice);
  return (
    <div className="row">
      {children}
      <select
        className={link ? undefined : 'unset'}
        aria-label={label}
        value={value}
        onChange={(event) => choose(event.target.value)}
      >
        {!link && <option value="">{prompt}</option>}
        {[...new Set([...choices, value])].filter(Boolean).map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
      {link && (
        <IconButton icon={X} label={`Disconnect ${value}`} onClick={() => edit((text) => disconnect(text, link))} />
      )}
    </div>
  );
}

/** The lines into a node, for the keyboard as much as the mouse. */
export function Connections({ node, action }: { node: OutlineNode; action?: ActionInfo }): ReactNode {
  const { nodes, catalog, edit } = useEditor();
  const later = dependentsOf(nodes, node.id);
  const others = nodes.filter(({ id }) => !later.has(id));
  const ports = others.flatMap((other) =>
    (actionOf(catalog, other)?.ports ?? [MAIN_PORT]).map((port) => portName(other.id, port)),
  );
  const [from, after] = (['from', 'after'] as const).map((kind) => node.links.filter((link) => link.kind === kind));
  const inputs = action?.inputs ?? 'one';
  const adding = (input?: string) => (port: string) => edit((text) => connect(text, port, node.id, action, input));
  const hasRoom = inputs === 'list' || inputs === 'named' || (inputs !== 'none' && from.length === 0);
  const ids = others.map(({ id }) => id);
  const wait = (id: string): void => edit((text) => waitFor(text, id, node.id));

  const freeInputs = (
    <>
      {from.map((link, index) => (
        <Picker key={index} label="from" choices={ports} link={link} onAdd={adding()}>
          {link.input !== undefined && (
            <NameInput
              aria-label={`Name of input ${index + 1}`}
              value={link.input}
              refusalOf={(name) => (from.some(({ input }) => input === name) ? 'this name is taken' : undefined)}
              onRename={(name) => edit((text) => renameKey(text, link.path, name))}
            />
          )}
        </Picker>
      ))}
      {hasRoom && <Picker label="Add an input" choices={ports} onAdd={adding()} />}
    </>
  );

  return (
    <div className="connections">
      {typeof inputs === 'object' ? (
        inputs.map((name) => (
          <div key={name}>
            <span className="label">{name}</span>
            <Picker label={name} choices={ports} link={from.find(({ input }) => input === name)} onAdd={adding(name)} />
          </div>
        ))
      ) : hasRoom || from.length > 0 ? (
        <div>
          <span className="label">from</span>
          {freeInputs}
        </div>
      ) : null}
      <div>
        <span className="label">after</span>
        {after.map((link, index) => (
          <Picker key={index} label="after" choices={ids} link={link} onAdd={wait} />
        ))}
        <Picker label="Wait for a node" prompt="Wait for a node…" choices={ids} onAdd={wait} />
      </div>
    </div>
  );
}

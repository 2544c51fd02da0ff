import type { Node } from 'jsonc-parser';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { keysOf } from '../../../core/json/jsonc.js';
import type { JsonSchema } from '../../protocol.js';
import { put, useProject, useSession } from '../app/session.js';
import { Button, IconButton } from '../controls/button.js';
import { NameInput } from './name-input.js';
import { objectText, setAt } from '../document/json-text.js';
import { actionOf, freeName } from '../document/outline.js';
import { renameVariable } from '../document/renaming.js';
import { isJsonNumber, isLiteral } from '../document/schema-shapes.js';
import { objectTreeOf, useEditor } from '../files/editor.js';
import { Findings, NotTaken } from './plain-fields.js';
import { placementFor, useField, useUnfinished } from './use-field.js';
import { ValueField } from './value-field.js';

const kinds = {
  text: { label: 'text', schema: { type: 'string' } },
  number: { label: 'number', schema: { type: 'number' } },
  boolean: { label: 'true or false', schema: { type: 'boolean' } },
  array: { label: 'list', schema: { type: 'array' } },
  null: { label: 'must be given', schema: {} },
  path: { label: 'path or URL', schema: { type: 'string', role: 'path' } },
  env: { label: 'secret', schema: { type: 'string', default: 'ENVIRONMENT_VARIABLE' } },
} satisfies Record<string, { label: string; schema: JsonSchema }>;

type Kind = keyof typeof kinds;

function kindOf(node?: Node): Kind {
  if (node?.type === 'object') return keysOf(node).includes('env') ? 'env' : 'path';
  return node && node.type !== 'string' && node.type !== 'property' ? node.type : 'text';
}

/** The default as that kind. Nothing where the kind cannot hold it, and it would be lost. */
function jsonAs(kind: Kind, text: string): string | undefined {
  if (kind === 'text') return JSON.stringify(text);
  if (kind === 'path' || kind === 'env') return objectText([[kind, JSON.stringify(text)]]);
  if (text === '') return { number: '0', boolean: 'false', array: '[]', null: 'null' }[kind];
  return isLiteral(text, kinds[kind].schema) ||
    (kind === 'array' && objectTreeOf(`{"list": ${text}}`) && text.startsWith('['))
    ? text
    : undefined;
}

/** It stays a number: what is not one yet waits in the field. */
function NumberDefault({ name }: { name: string }): ReactNode {
  const field = useField(['variables', name]);
  const label = `Default of ${name}`;
  const [unfinished, setUnfinished] = useUnfinished(label);
  function type(typed: string): void {
    setUnfinished(isJsonNumber(typed) ? undefined : { typed, reason: 'it is not a number; for text, change its kind' });
    if (isJsonNumber(typed)) field.type(typed);
  }
  return (
    <>
      <input
        aria-label={label}
        value={unfinished?.typed ?? field.text}
        onChange={(event) => type(event.target.value)}
      />
      <NotTaken of={unfinished} />
      <Findings of={field.findings} />
    </>
  );
}

function Variable({ name, names }: { name: string; names: readonly string[] }): ReactNode {
  const { draft, catalog, edit } = useEditor();
  const { trials } = useSession();
  const isGiven = useProject().givenVariables.includes(name);
  const whole = useField(['variables', name]);
  const [unfinished, setUnfinished] = useUnfinished(`Default of ${name}`);
  const kind = kindOf(whole.node);
  const isWrapped = kind === 'path' || kind === 'env';
  const path = isWrapped ? ['variables', name, kind] : ['variables', name];
  const written = useField(path);
  const text = unfinished?.typed ?? (written.node?.type === 'null' ? '' : written.text);
  const tried = Object.hasOwn(draft.variables, name) ? draft.variables[name] : '';

  function tryOut(values: Readonly<Record<string, string>>): void {
    const entries = Object.entries({ ...draft.variables, ...values });
    put(trials, draft.file, Object.fromEntries(entries.filter(([, value]) => value !== '')));
  }

  function rename(typed: string): void {
    edit((file) => renameVariable(file, name, typed, (node) => actionOf(catalog, node)));
    tryOut({ [name]: '', [typed]: tried });
  }

  function refusalOf(typed: string): string | undefined {
    if (!/^[\p{L}\p{N}_]+$/u.test(typed)) return 'a name is letters, digits and _';
    return names.includes(typed) ? 'this name is taken' : undefined;
  }

  function changeKind(wanted: Kind): void {
    setUnfinished();
    whole.set(jsonAs(wanted, text) ?? whole.json);
  }

  return (
    <div className="variable">
      <div className="row">
        <NameInput aria-label={`Name of the variable ${name}`} value={name} refusalOf={refusalOf} onRename={rename} />
        <select
          aria-label={`Kind of ${name}`}
          value={kind}
          onChange={(event) => changeKind(event.target.value as Kind)}
        >
          {Object.entries(kinds).map(([key, { label }]) => (
            <option key={key} value={key} disabled={key !== kind && jsonAs(key as Kind, text) === undefined}>
              {label}
            </option>
          ))}
        </select>
        <IconButton icon={X} label={`Remove the variable ${name}`} onClick={whole.remove} />
      </div>
      {kind === 'number' && <NumberDefault name={name} />}
      {kind !== 'number' && kind !== 'null' && (
        <ValueField path={path} schema={kinds[kind].schema} label={`Default of ${name}`} isEntry />
      )}
      {(isWrapped || kind === 'null') && <Findings of={whole.findings} />}
      {kind !== 'env' && (
        <input
          className="trial"
          aria-label={`Try another ${name}`}
          data-own-undo
          placeholder={
            isGiven
              ? '--var gives it another value'
              : `Try ${kind === 'path' ? "a path from the project's folder" : 'another value'}, unsaved`
          }
          value={tried}
          onChange={(event) => tryOut({ [name]: event.target.value })}
        />
      )}
    </div>
  );
}

export function Variables(): ReactNode {
  const { edit } = useEditor();
  const { node } = useField(['variables']);
  const names = node ? keysOf(node) : [];
  const path = ['variables', freeName('new', names)];
  return (
    <div className="collection">
      {names.map((name, index) => (
        <Variable key={index} name={name} names={names} />
      ))}
      <Button
        icon={Plus}
        variant="quiet"
        aria-label="Add a variable"
        onClick={() => edit((text) => setAt(text, path, '""', placementFor(path)))}
      >
        Add
      </Button>
    </div>
  );
}

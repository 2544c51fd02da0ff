import { type ReactNode, useId, useState } from 'react';
import { messageOf } from '../../../core/diagnostics/problems.js';
import type { Finding } from '../../protocol.js';
import { CodeEditor } from '../code/code-editor.js';
import type { Mark } from '../code/marks.js';
import { Problem } from '../controls/problem.js';
import type { Unfinished } from '../document/history.js';
import { lineEndOf, sourceOf, treeOf } from '../document/json-text.js';
import { useEditor } from '../files/editor.js';
import { isAmbiguous, isLiteral } from '../document/schema-shapes.js';
import { useSuggestions } from './suggestions.js';
import { type Field, type FieldProps, useFacts, useField, useUnfinished } from './use-field.js';

export const Findings = ({ of }: { of: readonly Finding[] }): ReactNode =>
  of.map((finding, index) => <Problem key={index} diagnostic={finding} />);

export const NotTaken = ({ of }: { of?: Unfinished }): ReactNode =>
  of && <Problem diagnostic={{ severity: 'warning', code: 'syntax', message: `not in the file yet: ${of.reason}` }} />;

export const Suggestions = ({ id, values }: { id: string; values: readonly string[] }): ReactNode => (
  <datalist id={id}>
    {values.map((value) => (
      <option key={value} value={value} />
    ))}
  </datalist>
);

export const marksOf = ({ findings, text }: Field): Mark[] =>
  findings.map(({ range = [0, text.length], severity, message }) => ({
    from: range[0],
    to: range[1],
    severity,
    message,
  }));

export const typeText = (field: Field, typed: string, isEntry?: boolean, json = JSON.stringify(typed)): void =>
  typed === '' && !isEntry ? field.remove() : field.type(json);

/** A tab cannot be typed into a field, or seen in one. */
const TAB = '\\t';

export function ScalarField({ path, schema, label, isEntry }: FieldProps): ReactNode {
  const field = useField(path);
  const listId = useId();
  // Where "75" and 75 differ, retyping keeps what the file had, and a button shows and changes which it is.
  const isText = field.node?.type === 'string';
  const isChoice = isAmbiguous(field.text, schema);
  const [keepsText, setKeepsText] = useState(false);
  if (isChoice && keepsText !== isText) setKeepsText(isText);

  function type(typed: string): void {
    const staysText = !isLiteral(typed, schema) || (keepsText && isAmbiguous(typed, schema));
    typeText(field, typed, isEntry, staysText ? JSON.stringify(typed === TAB ? '\t' : typed) : typed);
  }

  // An input would drop the line breaks.
  const Control = field.text.includes('\n') ? 'textarea' : 'input';
  const fallback = schema.default === '\t' ? TAB : schema.default;
  return (
    <>
      <div className="scalar">
        <Control
          aria-label={label}
          aria-invalid={field.findings.some(({ severity }) => severity === 'error')}
          list={listId}
          spellCheck={false}
          placeholder={typeof fallback === 'object' || fallback === undefined ? undefined : String(fallback)}
          value={field.text === '\t' ? TAB : field.text}
          onChange={({ target: { value } }) => type(value)}
        />
        {isChoice && (
          <button
            type="button"
            className="badge"
            title="Text, or not? A click changes it."
            onClick={() => field.set(isText ? field.text : JSON.stringify(field.text))}
          >
            {isText ? 'text' : field.node?.type}
          </button>
        )}
      </div>
      <Suggestions id={listId} values={useSuggestions(schema, path)} />
      <Findings of={field.findings} />
    </>
  );
}

export function ChoiceField({ path, schema, label, isEntry }: FieldProps): ReactNode {
  const field = useField(path);
  const choices = new Set([...(schema.enum ?? [true, false]).map((choice) => JSON.stringify(choice)), field.json]);
  return (
    <>
      <select
        aria-label={label}
        value={field.json}
        onChange={({ target: { value } }) => (value ? field.set(value) : field.remove())}
      >
        {!isEntry && (
          <option value="">{schema.default === undefined ? 'not set' : `${String(schema.default)} (default)`}</option>
        )}
        {[...choices].filter(Boolean).map((json) => (
          <option key={json} value={json}>
            {String(JSON.parse(json))}
          </option>
        ))}
      </select>
      <Findings of={field.findings} />
    </>
  );
}

export function CodeField({ path, schema, label }: FieldProps): ReactNode {
  const field = useField(path);
  const facts = useFacts();
  const isQuery = schema.language !== 'template';
  return (
    <>
      <CodeEditor
        label={label}
        size="block"
        language={isQuery ? 'expression' : 'template'}
        value={field.text}
        marks={marksOf(field)}
        vocabulary={isQuery && facts ? { columns: facts.input, variables: facts.variables, functions: [] } : undefined}
        onChange={(typed) => typeText(field, typed)}
      />
      <Findings of={field.findings} />
    </>
  );
}

/** The value's own text, which goes into the graph whenever it is well formed. */
export function JsonField({ path, schema, label }: FieldProps): ReactNode {
  const field = useField(path);
  const { draft } = useEditor();
  const [unfinished, setUnfinished] = useUnfinished(label);
  // The file holds the value without the spaces that are being typed around it.
  const [typing, setTyping] = useState<{ typed: string; json: string }>();

  function change(typed: string): void {
    try {
      // Without what surrounds it, since a comment at its end would swallow the rest of the file's line.
      const json = typed.trim() === '' ? '' : sourceOf(typed, treeOf(typed)).replaceAll('\n', lineEndOf(draft.text));
      setTyping({ typed, json });
      setUnfinished();
      typeText(field, json, false, json);
    } catch (error) {
      setUnfinished({ typed, reason: messageOf(error) });
    }
  }

  return (
    <>
      <CodeEditor
        label={label}
        size="block"
        language="json"
        hint={schema.type === 'array' ? '[{ "name": "value" }]' : 'JSON'}
        value={unfinished?.typed ?? (typing?.json === field.json ? typing.typed : field.json.replaceAll('\r\n', '\n'))}
        onChange={change}
      />
      <NotTaken of={unfinished} />
      <Findings of={field.findings} />
    </>
  );
}

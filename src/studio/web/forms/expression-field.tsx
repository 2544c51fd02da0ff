import { type ReactNode, useState } from 'react';
import type { ParamPath } from '../../protocol.js';
import { useCall } from '../app/calls.js';
import { classes } from '../app/wording.js';
import { CodeEditor } from '../code/code-editor.js';
import { summaryOf } from '../controls/cell-view.js';
import { actionOf } from '../document/outline.js';
import { useEditor } from '../files/editor.js';
import { Findings, marksOf, typeText } from './plain-fields.js';
import { type FieldProps, samePath, useFacts, useField } from './use-field.js';

const SAMPLE_DELAY = 250;

function Samples({ node, param }: { node: string; param: ParamPath }): ReactNode {
  const { draft, stamp } = useEditor();
  const { answer, isLoading } = useCall('samples', { ...draft, node, param }, { stamp, delay: SAMPLE_DELAY });
  if (!answer?.length) return null;
  return (
    <ol className={classes('samples', isLoading && 'stale')} aria-label="Sample results">
      {answer.map(({ value = null, error }, row) => (
        <li key={row} className={error ? 'alarming' : classes('clipped', value === null && 'absent')}>
          {error ?? summaryOf(value)}
        </li>
      ))}
    </ol>
  );
}

/** With completion, its type, and while it has the focus its results for the first rows. */
export function ExpressionField({
  path,
  label,
  isEntry,
  hidesType,
}: Omit<FieldProps, 'schema'> & { hidesType?: boolean }): ReactNode {
  const { catalog, selected } = useEditor();
  const field = useField(path);
  const facts = useFacts();
  const [hasFocus, setFocus] = useState(false);
  const param = path.slice(3);
  const own = facts?.expressions.find((expression) => samePath(expression.param, param));
  const isSound = field.text !== '' && field.findings.every(({ severity }) => severity !== 'error');
  const type = own?.type ?? facts?.output.find(({ name }) => isEntry && name === param.at(-1))?.type;
  const columns = [...(facts?.input ?? []), ...(own?.further ?? [])];
  const isAggregate = selected && actionOf(catalog, selected)?.name === 'Aggregate';
  const vocabulary = {
    columns: [...new Map(columns.map((column) => [column.name, column])).values()],
    functions: catalog ? [...(isAggregate ? catalog.aggregates : []), ...catalog.functions] : [],
    variables: facts?.variables ?? [],
  };
  return (
    <div className="expression" onFocus={() => setFocus(true)} onBlur={() => setFocus(false)}>
      <CodeEditor
        label={label}
        size="line"
        language="expression"
        hint="expression"
        value={field.text}
        marks={marksOf(field)}
        vocabulary={vocabulary}
        onChange={(typed) => typeText(field, typed, isEntry)}
      />
      {isSound && type && !hidesType && (
        <span className="type clipped" title={type}>
          {type}
        </span>
      )}
      <Findings of={field.findings} />
      {hasFocus && isSound && facts && <Samples node={facts.id} param={param} />}
    </div>
  );
}

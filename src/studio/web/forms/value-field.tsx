import { type ReactNode, useState } from 'react';
import type { JsonSchema } from '../../protocol.js';
import { Button } from '../controls/button.js';
import { Tabs } from '../controls/tabs.js';
import { keysOf } from '../../../core/json/jsonc.js';
import { reshaped } from '../document/reshaping.js';
import { useEditor } from '../files/editor.js';
import { type CollectionProps, ListField, RecordField } from './collection-fields.js';
import { ExpressionField } from './expression-field.js';
import { Labelled, OnRequest } from './labelled.js';
import { ChoiceField, CodeField, Findings, JsonField, ScalarField } from './plain-fields.js';
import { type FieldShape, fits, memberSchemaOf, shapeOf, variantsOf } from '../document/schema-shapes.js';
import { type FieldProps, samePath, useField } from './use-field.js';

function controlOf(shape: FieldShape): (props: CollectionProps) => ReactNode {
  return {
    choice: ChoiceField,
    scalar: ScalarField,
    expression: ExpressionField,
    code: CodeField,
    list: ListField,
    record: RecordField,
    group: GroupField,
    json: JsonField,
  }[shape];
}

const shapeNames: Partial<Record<FieldShape, string>> = {
  list: 'A list',
  record: 'By name',
  group: 'By name',
  json: 'JSON',
};

/** The control that suits a schema. Where it allows several shapes, the value's own, with a way to choose another. */
export function ValueField(props: FieldProps): ReactNode {
  const { draft } = useEditor();
  const { node, set, remove } = useField(props.path);
  const [refused, setRefused] = useState<FieldShape>();
  const [preferred, prefer] = useState<FieldShape>();
  const variants = variantsOf(props.schema);
  const shapes = [...new Set(variants.map(shapeOf))];
  const fitting = shapes.find((shape) => (node ? fits(shape, node) : shape === (preferred ?? shapes[0])));
  // A variable may stand for any value, even a list.
  const shape = fitting ?? (node?.type === 'string' ? 'scalar' : 'json');
  const Control = controlOf(shape);
  const variantOf = (wanted: FieldShape): JsonSchema => variants.find((variant) => shapeOf(variant) === wanted) ?? {};
  const schema = shape === 'scalar' ? props.schema : { ...props.schema, ...variantOf(shape), anyOf: undefined };
  const tabs = shapes.map((id) => ({ id, label: shapeNames[id] ?? 'One' }));

  function clearFor(wanted?: FieldShape): void {
    remove();
    prefer(wanted);
    setRefused(undefined);
  }

  function change(wanted: FieldShape): void {
    setRefused(undefined);
    if (wanted === shape) return;
    const json = node && reshaped(draft.text, node, variantOf(shape), variantOf(wanted));
    if (json !== undefined) set(json);
    else if (node && node.children?.length !== 0) setRefused(wanted);
    else clearFor(wanted);
  }

  return (
    <>
      {shapes.length > 1 && !props.isEntry && (
        <Tabs label={`The form of ${props.label}`} look="segmented" tabs={tabs} current={shape} onChoose={change} />
      )}
      {refused && (
        <div className="row faint" role="alert">
          <span className="grow">“{shapeNames[refused] ?? 'One'}” cannot say what stands here.</span>
          <Button variant="quiet" onClick={() => clearFor(refused)}>
            Clear it and switch
          </Button>
        </div>
      )}
      <Control {...props} schema={schema} EntryField={ValueField} />
    </>
  );
}

export const LabelledField = ({ isRequired, ...field }: FieldProps & { isRequired?: boolean }): ReactNode => (
  <Labelled label={field.label} help={field.schema.description} isRequired={isRequired}>
    <ValueField {...field} />
  </Labelled>
);

/** As an entry of a collection, it shows its first value, and the rest on request. */
function GroupField({ path, schema, label, isEntry }: FieldProps): ReactNode {
  const { node, findings } = useField(path);
  const { analysis } = useEditor();
  const members = Object.keys(schema.properties ?? {}).map((name) => ({
    path: [...path, name],
    schema: memberSchemaOf(schema, name),
    label: name,
    isRequired: schema.required?.includes(name),
  }));
  const group = (shown: typeof members): ReactNode => (
    <div className="field-group" role="group" aria-label={`${label}, in detail`}>
      {shown.map((member) => (
        <LabelledField key={member.label} {...member} />
      ))}
    </div>
  );
  const [first, ...rest] = members;
  const set = (node ? keysOf(node) : []).filter((key) => key !== first?.label);
  const hasProblem = rest.some((member) =>
    analysis.findings.some((one) => samePath(one.path?.slice(0, path.length + 1), member.path)),
  );
  return (
    <>
      <Findings of={findings} />
      {isEntry && first && <ValueField {...first} label={label} isEntry />}
      {isEntry ? (
        <OnRequest summary={set.join(', ') || 'More'} label={`More of ${label}`} isOpen={hasProblem}>
          {group(rest)}
        </OnRequest>
      ) : (
        group(members)
      )}
    </>
  );
}

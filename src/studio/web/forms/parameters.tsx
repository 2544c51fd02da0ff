import { type ReactNode, useState } from 'react';
import { keysOf } from '../../../core/json/jsonc.js';
import type { ActionInfo, JsonSchema } from '../../protocol.js';
import { Prose } from '../controls/prose.js';
import type { OutlineNode } from '../document/outline.js';
import { asSchema, fits } from '../document/schema-shapes.js';
import { useEditor } from '../files/editor.js';
import { CodeFileField } from './code-file-field.js';
import { Labelled, OnRequest } from './labelled.js';
import { MappingField } from './mapping-field.js';
import { OntologyLinks } from './ontology-links.js';
import { useFacts, useField } from './use-field.js';
import { LabelledField, ValueField } from './value-field.js';

const DESCRIPTION: JsonSchema = { type: 'string', description: 'A remark for readers.' };

/** The parameter that holds an action's template or query, for which `file` may stand. */
export const codeParameterOf = ({ params }: ActionInfo): string | undefined =>
  Object.keys(params.properties ?? {}).find((name) => asSchema(params.properties?.[name]).role === 'code');

function Parameter({ node, action, name }: { node: OutlineNode; action: ActionInfo; name: string }): ReactNode {
  const { catalog } = useEditor();
  const codeFile = useFacts()?.codeFile;
  const { properties = {}, required } = action.params;
  const schema = name in properties ? asSchema(properties[name]) : { description: 'Empty it to remove it.' };
  const isOnNode = useField([...node.path, name]).node !== undefined && name === 'maxRejects';
  const path = isOnNode ? [...node.path, name] : [...node.path, 'params', name];
  const written = useField(path).node;
  const ontologyName =
    useField([...node.path, 'params', 'ontology']).text || String(asSchema(properties.ontology).default ?? '');
  const ontology = catalog?.ontologies.find((known) => known.name.toLowerCase() === ontologyName.toLowerCase());
  const code = codeParameterOf(action);
  const isMapping = name === 'mapping' && ontology && (!written || fits('record', written));
  return (
    <Labelled label={name} help={schema.description} isRequired={required?.includes(name)}>
      {isMapping ? (
        <MappingField path={path} ontology={ontology} />
      ) : (
        <ValueField path={path} schema={schema} label={name} />
      )}
      {schema.role === 'ontology' && <OntologyLinks node={node} action={action} name={ontologyName} />}
      {name === 'file' && written && code !== undefined && codeFile !== undefined && (
        <CodeFileField key={codeFile} file={codeFile} isQuery={asSchema(properties[code]).language !== 'template'} />
      )}
    </Labelled>
  );
}

/** The main ones and those that are set come first. The order holds while the form is open, so no field moves. */
export function Parameters({ node, action }: { node: OutlineNode; action: ActionInfo }): ReactNode {
  const { analysis } = useEditor();
  const params = useField([...node.path, 'params']).node;
  const known = Object.keys(action.params.properties ?? {});
  const written = params ? keysOf(params) : [];
  const [atFirst] = useState(written);
  const replaced = atFirst.includes('file') ? codeParameterOf(action) : undefined;
  const leading = [...action.mainParams.filter((name) => name !== replaced), ...(action.params.required ?? [])];
  const isTuning = (name: string): boolean => !leading.includes(name) && name !== 'file';
  const shown = known.filter((name) => leading.includes(name) || atFirst.includes(name));
  const main = [
    ...shown.toSorted((left, right) => Number(isTuning(left)) - Number(isTuning(right))),
    ...written.filter((name) => !known.includes(name)),
  ];
  const further = known.filter((name) => !main.includes(name));
  const hasProblem = analysis.findings.some(
    ({ node: id, path }) => id === node.id && further.includes(path?.[3] as string),
  );
  const fieldOf = (name: string): ReactNode => <Parameter key={name} node={node} action={action} name={name} />;
  const summary = (
    <>
      More <span className="faint clipped">{[...further, 'description'].join(', ')}</span>
    </>
  );
  return (
    <>
      {main.map(fieldOf)}
      <OnRequest summary={summary} isOpen={hasProblem}>
        {further.map(fieldOf)}
        <LabelledField path={[...node.path, 'description']} schema={DESCRIPTION} label="description" />
      </OnRequest>
      {action.description && (
        <OnRequest summary={`About ${action.name}`}>
          <p className="help about">
            <Prose text={action.description} />
          </p>
        </OnRequest>
      )}
    </>
  );
}

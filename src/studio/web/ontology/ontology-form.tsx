import type { ReactNode } from 'react';
import { keysOf } from '../../../core/json/jsonc.js';
import { useCall } from '../app/calls.js';
import { Problem } from '../controls/problem.js';
import { Loading } from '../controls/states.js';
import { memberSchemaOf } from '../document/schema-shapes.js';
import { useEditor } from '../files/editor.js';
import { OnRequest } from '../forms/labelled.js';
import { LabelledField } from '../forms/value-field.js';

const MAIN = ['name', 'description', 'key', 'title', 'sources'];

export function OntologyForm(): ReactNode {
  const { tree, analysis } = useEditor();
  const { answer: schema } = useCall('ontologySchema', {});
  if (!schema || !tree) return <Loading />;
  const known = Object.keys(schema.properties ?? {}).filter((key) => key !== '$schema' && key !== 'properties');
  const further = known.filter((key) => !MAIN.includes(key));
  const fieldOf = (key: string): ReactNode => (
    <LabelledField key={key} path={[key]} schema={memberSchemaOf(schema, key)} label={key} />
  );
  // Those that no field shows: of the whole file, of another file, or of a key that the form does not know.
  const general = analysis.findings.filter(({ path }) => ![...known, 'properties'].includes(path?.[0] as string));
  return (
    <div className="scrolling ontology-form">
      <section className="form" aria-label="Settings">
        {general.map((finding, index) => (
          <Problem key={index} diagnostic={finding} showsPlace />
        ))}
        {MAIN.filter((key) => known.includes(key)).map(fieldOf)}
        <OnRequest summary={`More: ${further.join(', ')}`} isOpen={keysOf(tree).some((key) => further.includes(key))}>
          {further.map(fieldOf)}
        </OnRequest>
      </section>
      <section className="form" aria-label="Properties">
        {fieldOf('properties')}
        <p className="help">
          The stored objects follow a change at the next run that writes them, and its plan shows what that does. To
          keep the stored values of a property that you rename, give its old name as <code>renamedFrom</code>.
        </p>
      </section>
    </div>
  );
}

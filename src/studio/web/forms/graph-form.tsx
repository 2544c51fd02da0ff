import type { ReactNode } from 'react';
import type { JsonSchema } from '../../protocol.js';
import { counted } from '../app/wording.js';
import { useEditor } from '../files/editor.js';
import { Labelled } from './labelled.js';
import { LabelledField } from './value-field.js';
import { Variables } from './variables.js';

const PLUGINS: JsonSchema = {
  type: 'array',
  items: { type: 'string', role: 'path' },
  description: 'Modules or npm packages that add actions and functions.',
};

/** What the file says beside its nodes. */
export function GraphForm(): ReactNode {
  return (
    <>
      <header className="form-head">
        <div className="grow">
          <h2>This graph</h2>
          <div className="faint">{counted(useEditor().nodes.length, 'node')}. Select one to edit it.</div>
        </div>
      </header>
      <div className="scrolling form">
        <LabelledField path={['name']} schema={{ type: 'string' }} label="name" />
        <LabelledField path={['description']} schema={{ type: 'string' }} label="description" />
        <Labelled label="variables" help="Parameters read one as `${name}`, and expressions as `$name`.">
          <Variables />
        </Labelled>
        <LabelledField path={['plugins']} schema={PLUGINS} label="plugins" />
      </div>
    </>
  );
}

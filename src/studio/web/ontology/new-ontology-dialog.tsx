import type { ReactNode } from 'react';
import { call, CallError } from '../app/calls.js';
import { goTo } from '../app/route.js';
import { NameDialog } from '../controls/name-dialog.js';

export const isOntologyName = (name: string): boolean => /^\p{L}[\p{L}\p{N}_.-]*$/u.test(name);

async function create(name: string): Promise<void> {
  if (!isOntologyName(name)) {
    const message = 'a name starts with a letter, and holds only letters, digits, _, - and .';
    throw new CallError({ severity: 'error', code: 'bad-name', message });
  }
  const file = `ontologies/${name.toLowerCase()}.json`;
  const text = `{\n  "name": "${name}",\n  "key": "id",\n  "properties": {\n    "id": { "type": "STRING" }\n  }\n}\n`;
  await call('save', { file, text });
  goTo({ ontology: file });
}

export const NewOntologyDialog = ({ onClose }: { onClose(): void }): ReactNode => (
  <NameDialog
    title="New ontology"
    example="CUSTOMER"
    help="It becomes a JSON file in the folder ontologies. To draft one from a node's columns, type its name into an OntologyMap."
    create={create}
    onClose={onClose}
  />
);

import type { ReactNode } from 'react';
import { NameDialog } from '../controls/name-dialog.js';
import { call } from './calls.js';
import { goTo } from './route.js';

export const NewGraphDialog = ({ onClose }: { onClose(): void }): ReactNode => (
  <NameDialog
    title="New graph"
    example="customers"
    help="It becomes a JSON file in the folder graphs."
    create={async (name) => goTo({ graph: (await call('create', { name })).file })}
    onClose={onClose}
  />
);

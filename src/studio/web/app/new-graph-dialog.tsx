import { type ReactNode, useState } from 'react';
import type { Diagnostic, RequestOf } from '../../protocol.js';
import { Button } from '../controls/button.js';
import { Dialog } from '../controls/dialog.js';
import { Problem } from '../controls/problem.js';
import { call, diagnosticOf } from './calls.js';
import { goTo } from './route.js';

interface Props {
  copy?: RequestOf<'create'>['copy'];
  onCreated?(): void;
  onClose(): void;
}

export function NewGraphDialog({ copy, onCreated, onClose }: Props): ReactNode {
  const [name, setName] = useState('');
  const [error, setError] = useState<Diagnostic>();
  const title = copy ? 'Save as a copy' : 'New graph';

  async function create(): Promise<void> {
    try {
      const { file } = await call('create', { name: name.trim().replace(/\.json$/i, ''), copy });
      onCreated?.();
      onClose();
      goTo({ graph: file });
    } catch (thrown) {
      setError(diagnosticOf(thrown));
    }
  }

  return (
    <Dialog label={title} onClose={onClose}>
      <form
        className="stack padded"
        onSubmit={(event) => {
          event.preventDefault();
          void create();
        }}
      >
        <h2>{title}</h2>
        <input
          aria-label="Name"
          placeholder="customers"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <p className="faint">It becomes a JSON file {copy ? 'beside this one' : 'in the folder graphs'}.</p>
        {error && <Problem diagnostic={error} />}
        <div className="row end">
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" disabled={name.trim() === ''}>
            Create
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

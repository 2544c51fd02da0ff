import { type ReactNode, useState } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { diagnosticOf } from '../app/calls.js';
import { Button } from './button.js';
import { Dialog } from './dialog.js';
import { Problem } from './problem.js';

interface Props {
  title: string;
  example: string;
  help: string;
  /** The dialog stays open, and says why, if this fails. */
  create(name: string): Promise<void>;
  onClose(): void;
}

/** Asks for the name of something new. */
export function NameDialog({ title, example, help, create, onClose }: Props): ReactNode {
  const [name, setName] = useState('');
  const [error, setError] = useState<Diagnostic>();
  return (
    <Dialog label={title} onClose={onClose}>
      <form
        className="stack padded"
        onSubmit={(event) => {
          event.preventDefault();
          create(name.trim().replace(/\.json$/i, '')).then(onClose, (thrown: unknown) =>
            setError(diagnosticOf(thrown)),
          );
        }}
      >
        <h2>{title}</h2>
        <input aria-label="Name" placeholder={example} value={name} onChange={(event) => setName(event.target.value)} />
        <p className="faint">{help}</p>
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

import { type FormEvent, type ReactNode, useState } from 'react';
import type { Diagnostic } from '../../../protocol.js';
import type { ObjectDetails, Property } from '../../../store-protocol.js';
import { call, diagnosticOf } from '../../app/calls.js';
import { Button } from '../../controls/button.js';
import { Problem } from '../../controls/problem.js';

interface Props {
  object: NonNullable<ObjectDetails['current']>;
  property: Property;
  takesBack: boolean;
  onDone(): void;
}

export function CorrectionForm({
  object: { ontology, key, version: latest },
  property,
  takesBack,
  onDone,
}: Props): ReactNode {
  // A change that arrives while the form is open must not be overruled unseen.
  const [version, setVersion] = useState(latest);
  const [text, setText] = useState(property.text ?? '');
  const [isNull, setNull] = useState(false);
  const [reason, setReason] = useState('');
  const [error, setError] = useState<Diagnostic>();
  const [isBusy, setBusy] = useState(false);

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    setBusy(true);
    try {
      await call('correct', {
        ontology,
        key,
        property: property.name,
        text: takesBack ? undefined : isNull ? null : text,
        reason,
        version,
      });
      onDone();
    } catch (thrown) {
      setError(diagnosticOf(thrown));
      setVersion(latest);
      setBusy(false);
    }
  }

  const Control = property.text?.includes('\n') ? 'textarea' : 'input';
  return (
    <form
      className="collection"
      onSubmit={(event) => void submit(event)}
      onKeyDown={({ key: pressed }) => pressed === 'Escape' && onDone()}
    >
      {!takesBack && (
        <div className="row">
          <Control
            aria-label="The right value"
            autoFocus
            disabled={isNull}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <label className="row">
            <input type="checkbox" checked={isNull} onChange={({ target }) => setNull(target.checked)} /> NULL
          </label>
        </div>
      )}
      <input
        aria-label="Reason"
        placeholder="The reason"
        autoFocus={takesBack}
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
      {error && <Problem diagnostic={error} />}
      <div className="row">
        <Button variant="primary" type="submit" disabled={isBusy || reason.trim() === ''}>
          {takesBack ? 'Take it back' : 'Save the correction'}
        </Button>
        <Button onClick={onDone}>Cancel</Button>
      </div>
    </form>
  );
}

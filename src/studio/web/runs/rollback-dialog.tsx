import { type ReactNode, useState } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { call, diagnosticOf, useCall } from '../app/calls.js';
import { goTo } from '../app/route.js';
import { Button } from '../controls/button.js';
import { Dialog } from '../controls/dialog.js';
import { Problem } from '../controls/problem.js';
import { Loading } from '../controls/states.js';
import { StoreChanges } from './store-changes.js';

export function RollbackDialog({ run, onClose }: { run: string; onClose(): void }): ReactNode {
  const { answer, error } = useCall('rollBack', { run, isDry: true });
  const [refusal, setRefusal] = useState<Diagnostic>();
  const [isBusy, setBusy] = useState(false);
  const problem = refusal ?? error;

  async function rollBack(): Promise<void> {
    setBusy(true);
    const done = await call('rollBack', { run, isDry: false });
    onClose();
    if (done.plans.length > 0) goTo({ runs: done.run });
  }

  return (
    <Dialog label="Roll back" className="wide" onClose={onClose}>
      <div className="stack padded">
        <h2>Roll back {run}</h2>
        <p className="faint">This restores objects, as a run of its own. Files and tables stay as they are.</p>
        {!answer && !error && <Loading />}
        {answer?.plans.length === 0 && <p>There is nothing to undo.</p>}
        {answer?.plans.map((plan) => (
          <StoreChanges key={plan.ontology} plan={plan} isDry />
        ))}
        {problem && <Problem diagnostic={problem} />}
        <div className="row end">
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant="danger"
            disabled={isBusy || !answer?.plans.length}
            onClick={() => void rollBack().catch((thrown: unknown) => setRefusal(diagnosticOf(thrown)))}
          >
            Roll it back
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

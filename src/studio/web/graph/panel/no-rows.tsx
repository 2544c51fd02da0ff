import type { ReactNode } from 'react';
import type { Diagnostic, Rows } from '../../../protocol.js';
import type { Called } from '../../app/calls.js';
import { Problem } from '../../controls/problem.js';
import { ErrorState, Loading } from '../../controls/states.js';
import { InputRows } from './input-rows.js';

/** A node that is being written is mostly wrong, and its input rows are what it is written from. */
const Obstacles = ({ diagnostics }: { diagnostics: readonly Diagnostic[] }): ReactNode => (
  <>
    <div className="obstacles stack">
      {diagnostics.map((diagnostic, index) => (
        <Problem key={index} diagnostic={diagnostic} showsPlace />
      ))}
      <p className="faint">This node's rows will show once that is mended.</p>
    </div>
    <InputRows />
  </>
);

/** What stands in for a preview that has not succeeded, or not yet. */
export function NoRows({ rows: { answer, error } }: { rows: Called<Rows> }): ReactNode {
  if (error) return <ErrorState title="The rows cannot be shown" diagnostic={error} />;
  return answer ? <Obstacles diagnostics={answer.diagnostics} /> : <Loading />;
}

import type { ReactNode } from 'react';
import { portName } from '../../../../graph/graph.js';
import type { Diagnostic, Rows } from '../../../protocol.js';
import { type Called, useCall } from '../../app/calls.js';
import { DataTable } from '../../controls/data-table.js';
import { Problem } from '../../controls/problem.js';
import { ErrorState, Loading } from '../../controls/states.js';
import { useEditor } from '../editor.js';

const INPUT_ROWS = 20;
const INPUT_DELAY = 1000;

/** A node that is being written is mostly wrong, and its input rows are what it is written from. */
function Obstacles({ diagnostics }: { diagnostics: readonly Diagnostic[] }): ReactNode {
  const { draft, stamp, selected } = useEditor();
  const link = selected?.links.find(({ kind }) => kind === 'from');
  const port = link && portName(link.source, link.port);
  const request = port === undefined ? undefined : { ...draft, port, limit: INPUT_ROWS };
  const { answer } = useCall('rows', request, { stamp, delay: INPUT_DELAY, subject: port });
  const input = answer?.hasFailed ? undefined : answer;
  return (
    <>
      <div className="obstacles stack">
        {diagnostics.map((diagnostic, index) => (
          <Problem key={index} diagnostic={diagnostic} showsPlace />
        ))}
        <p className="faint">
          This node's rows will show once that is mended. {input && `These are the rows that reach it from ${port}.`}
        </p>
      </div>
      {input && <DataTable label={`Rows of ${port}`} table={input} />}
    </>
  );
}

/** What stands in for a preview that has not succeeded, or not yet. */
export function NoRows({ rows: { answer, error } }: { rows: Called<Rows> }): ReactNode {
  if (error) return <ErrorState title="The rows cannot be shown" diagnostic={error} />;
  return answer ? <Obstacles diagnostics={answer.diagnostics} /> : <Loading />;
}

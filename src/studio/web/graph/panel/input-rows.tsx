import type { ReactNode } from 'react';
import { portName } from '../../../../graph/graph.js';
import { useCall } from '../../app/calls.js';
import { DataTable } from '../../controls/data-table.js';
import { useEditor } from '../../files/editor.js';

const INPUT_ROWS = 20;
const INPUT_DELAY = 1000;

/** The first rows that reach the selected node. */
export function InputRows(): ReactNode {
  const { draft, stamp, selected } = useEditor();
  const link = selected?.links.find(({ kind }) => kind === 'from');
  const port = link && portName(link.source, link.port);
  const request = port === undefined ? undefined : { ...draft, port, limit: INPUT_ROWS };
  const { answer } = useCall('rows', request, { stamp, delay: INPUT_DELAY, subject: port });
  if (!answer || answer.hasFailed) return null;
  return (
    <>
      <p className="status-line">These are the rows that reach it from {port}.</p>
      <DataTable label={`Rows of ${port}`} table={answer} />
    </>
  );
}

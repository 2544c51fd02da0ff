import type { ReactNode } from 'react';
import type { Diagnostic, TableData } from '../../../protocol.js';
import { DataTable } from '../../controls/data-table.js';
import { Problem } from '../../controls/problem.js';
import { ownerOf } from '../../document/outline.js';
import type { LastRun } from '../use-last-run.js';

export interface NodeFailure {
  readonly isDry: boolean;
  readonly errors: readonly Diagnostic[];
  readonly rejects?: TableData;
}

/** How the last run failed on this node, or within its subgraph. A preview of the first rows may well not get that far. */
export function failureOf(run: LastRun | undefined, id: string): NodeFailure | undefined {
  if (run?.report?.cause !== 'run' || run.outdatedBy) return undefined;
  const errors = run.report.diagnostics.filter(
    ({ severity, node }) => severity === 'error' && node && ownerOf(node) === id,
  );
  return errors.length > 0 ? { isDry: run.isDry, errors, rejects: run.rejects?.[errors[0].node ?? id] } : undefined;
}

/** The reason and the source come last in a rejected row, and are what is looked for. */
export function RejectedRows({
  label,
  table,
  isStale,
}: {
  label: string;
  table: TableData;
  isStale?: boolean;
}): ReactNode {
  const reasonFirst = <Item,>(items: readonly Item[]): Item[] => [...items.slice(-3), ...items.slice(0, -3)];
  return (
    <DataTable
      label={label}
      table={{ columns: reasonFirst(table.columns), rows: table.rows.map(reasonFirst) }}
      isStale={isStale}
      lookOf={(_, index) => (index === 0 ? { className: 'reason' } : {})}
    />
  );
}

export const FailureTab = ({ failure: { isDry, errors, rejects } }: { failure: NodeFailure }): ReactNode => (
  <>
    <div className="obstacles stack">
      <h3>The last {isDry ? 'plan' : 'run'} failed here</h3>
      {errors.map((error, index) => (
        <Problem key={index} diagnostic={error} showsPlace />
      ))}
    </div>
    {rejects && <RejectedRows label="The rows that it could not take" table={rejects} />}
  </>
);

import { CircleCheck, TriangleAlert } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { parsePort } from '../../../../graph/graph.js';
import type { LineageStep, Rows } from '../../../protocol.js';
import type { Called } from '../../app/calls.js';
import { classes, counted } from '../../app/wording.js';
import { DataTable } from '../../controls/data-table.js';
import { Problem } from '../../controls/problem.js';
import { EmptyState } from '../../controls/states.js';
import { LineageList } from './lineage-list.js';
import { NoRows } from './no-rows.js';
import { RejectedRows } from './node-failure.js';

/** The column whose lineage is lit. */
export interface Trace {
  readonly node: string;
  readonly port: string;
  readonly column: string;
}

interface Props {
  port: string;
  rows: Called<Rows>;
}

function summaryOf({ rows, columns, changes, dropped }: Rows): string {
  const tally = ['added', 'changed', 'renamed'].flatMap((kind) => {
    const count = changes.filter((change) => change === kind).length;
    return count > 0 ? `${count} ${kind}` : [];
  });
  const drops = dropped.length > 0 ? [`${dropped.length} dropped: ${dropped.join(', ')}`] : [];
  return [counted(rows.length, 'row'), counted(columns.length, 'column'), ...tally, ...drops].join(' · ');
}

interface Tracing {
  trace?: Trace;
  lineage?: readonly LineageStep[];
  onTrace(trace?: Trace): void;
}

export function RowsTab({ port, rows, trace, lineage, onTrace }: Props & Tracing): ReactNode {
  const { answer, isLoading } = rows;
  const pane = useRef<HTMLDivElement>(null);
  const isShown = answer !== undefined && !answer.hasFailed;
  // What a node did is most often at the far right.
  useLayoutEffect(() => {
    const first = pane.current?.querySelector<HTMLElement>('th.touched');
    const scroller = first?.closest('.data-table');
    if (first && scroller && first.offsetLeft + first.offsetWidth > scroller.clientWidth) {
      scroller.scrollLeft = first.offsetLeft - scroller.clientWidth / 4;
    }
  }, [isShown]);
  useLayoutEffect(() => {
    pane.current?.querySelector('th.traced')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [trace]);
  if (!isShown) return <NoRows rows={rows} />;

  const warning = answer.diagnostics.find(({ code }) => code === 'bad-row');
  return (
    <div className="panes" ref={pane}>
      <div className="main-pane">
        {warning && <Problem diagnostic={warning} />}
        <DataTable
          label={`Rows of ${port}`}
          table={answer}
          isStale={isLoading}
          columnHint="Show where this column comes from"
          onColumn={(column) =>
            onTrace(column === trace?.column ? undefined : { node: parsePort(port).node, port, column })
          }
          lookOf={({ name }, index) => {
            const change = answer.changes[index];
            return {
              className: classes(change && 'touched', change, name === trace?.column && 'traced'),
              badge: change && <span className={`badge ${change}`}>{change}</span>,
            };
          }}
        />
        <footer className="status-line clipped">{summaryOf(answer)}</footer>
      </div>
      {trace && <LineageList column={trace.column} steps={lineage} onClose={() => onTrace()} />}
    </div>
  );
}

/** `inLastRun` is how many the node rejected among all its rows, if that is known. */
export function RejectsTab({ port, rows, inLastRun }: Props & { inLastRun?: number }): ReactNode {
  const { answer, isLoading } = rows;
  if (answer && answer.rejects.rows.length > 0) {
    return <RejectedRows label={`Rejects of ${port}`} table={answer.rejects} isStale={isLoading} />;
  }
  if (!answer || answer.hasFailed) return <NoRows rows={rows} />;
  return inLastRun ? (
    <EmptyState icon={TriangleAlert} title={`${counted(inLastRun, 'row')} rejected in the last run or plan`}>
      <p>None is among the first rows. Select the node that takes the rejects to see them.</p>
    </EmptyState>
  ) : (
    <EmptyState icon={CircleCheck} title="None of the first rows was rejected">
      <p>A plan goes through all rows, and counts the rejects of every node.</p>
    </EmptyState>
  );
}

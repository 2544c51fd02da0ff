import { Ban, CircleCheck, CircleX, ClipboardList, FileOutput, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeDelivery } from '../../../core/diagnostics/deliveries.js';
import { describeSent } from '../../../core/diagnostics/sent-requests.js';
import type { Report } from '../../protocol.js';
import { counted, duration, moment, number } from '../app/wording.js';
import { Problem } from '../controls/problem.js';
import { NodeCounts } from './node-counts.js';
import { StoreChanges } from './store-changes.js';

export function verdictOf({ status, cause, mode, diagnostics }: Report): {
  icon: LucideIcon;
  tone: string;
  title: string;
} {
  if (diagnostics.some(({ code }) => code === 'killed')) {
    return {
      icon: Ban,
      tone: 'stopped',
      title: status === 'failed' ? 'Stopped by force' : 'Committed, then stopped by force',
    };
  }
  if (cause === 'cancelled') return { icon: Ban, tone: 'stopped', title: 'Cancelled' };
  if (cause === 'graph') return { icon: CircleX, tone: 'failed', title: 'The graph has a mistake' };
  if (cause === 'delivery') return { icon: CircleX, tone: 'failed', title: 'Committed, but not all delivered' };
  if (status === 'failed')
    return { icon: CircleX, tone: 'failed', title: mode === 'run' ? 'Failed' : 'The plan failed' };
  return mode === 'run'
    ? { icon: CircleCheck, tone: 'succeeded', title: 'Succeeded' }
    : { icon: ClipboardList, tone: 'planned', title: 'Planned' };
}

/** The reports that an earlier version logged do not say. */
function Basis({ report }: { report: Partial<Report> }): ReactNode {
  const { variables = {}, inputs = [], furtherInputs } = report;
  const lines = {
    Variables: Object.entries(variables).map(([name, value]) => `${name} = ${value}`),
    Inputs: [...new Set(inputs.map(({ name }) => name)), ...(furtherInputs ? [`${number(furtherInputs)} more`] : [])],
  };
  return Object.entries(lines).map(
    ([label, items]) =>
      items.length > 0 && (
        <p key={label}>
          <span className="faint">{label}</span> {items.join(' · ')}
        </p>
      ),
  );
}

export function ReportView({ report, children }: { report: Report; children?: ReactNode }): ReactNode {
  const { icon: Icon, tone, title } = verdictOf(report);
  const isDry = report.mode !== 'run';
  const isPending = report.diagnostics.some(({ code }) => code === 'commit-pending');
  const changedNothing = isDry || (report.status === 'failed' && !isPending && report.cause !== 'delivery');
  const facts = [moment(report.started), duration(report.seconds), counted(report.threads, 'thread'), report.run];
  return (
    <>
      <div className="row" role="status">
        <Icon className={`verdict ${tone}`} />
        <div className="grow">
          <h3>
            {title} {changedNothing && <span className="faint">· nothing was committed</span>}
          </h3>
          <div className="faint">{facts.join(' · ')}</div>
        </div>
        {children}
      </div>
      {report.diagnostics
        .filter(({ severity, code }) => severity !== 'note' && code !== 'cancelled')
        .map((diagnostic, index) => (
          <Problem key={index} diagnostic={diagnostic} showsPlace />
        ))}
      {changedNothing && report.sent && <p>{describeSent(report.sent)}</p>}
      {report.deliveries?.map((delivery) => (
        <p key={delivery.id}>{describeDelivery(delivery, report.run, isDry)}</p>
      ))}
      {report.rejects && (
        <p>
          The rejected rows are kept in <code>{report.rejects}</code>.
        </p>
      )}
      {report.store.map((plan) => (
        <StoreChanges key={plan.ontology} plan={plan} isDry={changedNothing} />
      ))}
      {report.files.length > 0 && (
        <div className="outcome">
          {report.files.map((file) => (
            <div key={file} className="row">
              <FileOutput /> <span className="faint">{isDry ? 'Would write' : 'Wrote'}</span> {file}
            </div>
          ))}
        </div>
      )}
      <Basis report={report} />
      <NodeCounts nodes={report.nodes} />
    </>
  );
}

import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PastRun } from '../../protocol.js';
import { useCall } from '../app/calls.js';
import { linkTo } from '../app/route.js';
import { useProject } from '../app/session.js';
import { duration, moment } from '../app/wording.js';
import { EmptyState, ErrorState, Loading } from '../controls/states.js';
import { ReportView, verdictOf } from './report-view.js';

function RunEntry({ run: { report }, isCurrent }: { run: PastRun; isCurrent: boolean }): ReactNode {
  const { icon: Icon, tone, title } = verdictOf(report);
  return (
    <a className="entry" href={linkTo({ runs: report.run })} aria-current={isCurrent ? 'page' : undefined}>
      <Icon className={`verdict ${tone}`} aria-label={title} />
      <div className="grow">
        <strong className="clipped">{report.graph}</strong>
        <div className="faint">{moment(report.started)}</div>
      </div>
      <span className="faint figure">{duration(report.seconds)}</span>
    </a>
  );
}

export function RunsPage({ chosen }: { chosen: string }): ReactNode {
  const { stamps, graphs } = useProject();
  const { answer: runs, error } = useCall('runs', {}, { stamp: stamps.runs });
  if (error) return <ErrorState title="The runs cannot be shown" diagnostic={error} />;
  if (!runs) return <Loading />;
  if (runs.length === 0) {
    return (
      <EmptyState icon={History} title="Nothing has run yet">
        <p>
          Run a graph here or with <code>finishline run</code>, and its report is listed.
        </p>
      </EmptyState>
    );
  }
  const current = chosen === '' ? runs[0] : runs.find(({ report }) => report.run === chosen);
  return (
    <>
      <header className="toolbar">
        <div className="title">
          <h1>Runs</h1>
          <span className="faint">From the studio and the command line</span>
        </div>
      </header>
      <div className="panes">
        <nav className="run-list" aria-label="Runs">
          {runs.map((run) => (
            <RunEntry key={run.report.run} run={run} isCurrent={run === current} />
          ))}
        </nav>
        {current ? (
          <section className="scrolling stack padded" aria-label="Report">
            <ReportView report={current.report}>
              {graphs.some(({ file }) => file === current.file) && (
                <a className="button" href={linkTo({ graph: current.file })}>
                  Open the graph
                </a>
              )}
            </ReportView>
          </section>
        ) : (
          <EmptyState icon={History} title="This run's report is no longer kept">
            <p>
              <code>finishline store list</code> shows every run that changed the store.
            </p>
          </EmptyState>
        )}
      </div>
    </>
  );
}

import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { linkTo } from '../../app/route.js';
import { Button } from '../../controls/button.js';
import { Banner, EmptyState, ErrorState } from '../../controls/states.js';
import { NodeCounts } from '../../runs/node-counts.js';
import { ReportView } from '../../runs/report-view.js';
import type { Commands } from '../use-commands.js';
import type { LastRun } from '../use-last-run.js';

const phases = {
  checking: 'Checking the graph…',
  running: 'Running…',
  finishing: 'At the finish line…',
  cancelling: 'Stopping…',
  ended: '',
} as const;

export function RunTab({ run, commands }: { run?: LastRun; commands: Commands }): ReactNode {
  if (!run) {
    return (
      <EmptyState icon={Play} title="Plan or run the graph">
        <p>
          A plan shows what a run would change, and commits nothing. <a href={linkTo({ runs: '' })}>Earlier runs</a>{' '}
          keep their reports.
        </p>
      </EmptyState>
    );
  }
  const { phase, fraction, nodes, printed, report, error, isDry, outdatedBy } = run;
  if (error) return <ErrorState title="The run ended without a report" diagnostic={error} />;
  return (
    <div className="scrolling stack padded">
      {outdatedBy && (
        <Banner severity="warning">
          <span className="grow">
            This {isDry ? 'plan' : 'run'} is out of date. What has changed since: {outdatedBy}.
          </span>
          {commands.plan && <Button onClick={commands.plan}>Plan again</Button>}
        </Banner>
      )}
      {report ? (
        <ReportView report={report}>
          {commands.runPlan && (
            <Button icon={Play} variant="primary" onClick={commands.runPlan}>
              Run it
            </Button>
          )}
        </ReportView>
      ) : (
        <>
          <div className="row" role="status">
            <h3>{phases[phase]}</h3>
            <progress className="grow" aria-label="Rows read" value={phase === 'running' ? fraction : undefined} />
          </div>
          <NodeCounts nodes={nodes} />
        </>
      )}
      {printed.length > 0 && <pre className="printed">{printed.join('\n')}</pre>}
    </div>
  );
}

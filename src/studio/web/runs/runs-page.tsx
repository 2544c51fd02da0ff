import { CircleCheck, History, PencilLine, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { PastRun } from '../../protocol.js';
import type { StoreRun } from '../../store-protocol.js';
import { useCall } from '../app/calls.js';
import { linkTo, type Route } from '../app/route.js';
import { useProject } from '../app/session.js';
import { duration, moment } from '../app/wording.js';
import { Button } from '../controls/button.js';
import { EmptyState, ErrorState, Loading } from '../controls/states.js';
import { ChangedObjects } from './changed-objects.js';
import { ReportView, verdictOf } from './report-view.js';
import { RollbackDialog } from './rollback-dialog.js';

const MOST_LISTED = 200;

/** The log has the runs of graphs, and the store has whatever changed it, so either may be missing. */
interface Entry {
  readonly run: string;
  readonly time: string;
  readonly logged?: PastRun;
  readonly stored?: StoreRun;
}

function entriesOf(logged: readonly PastRun[], stored: readonly StoreRun[]): Entry[] {
  const entries = new Map<string, Entry>(stored.map((one) => [one.run, { run: one.run, time: one.time, stored: one }]));
  for (const one of logged) {
    const { run, started } = one.report;
    entries.set(run, { ...entries.get(run), run, time: started, logged: one });
  }
  return [...entries.values()].sort((left, right) => Date.parse(right.time) - Date.parse(left.time));
}

function lookOf({ logged, stored }: Entry): ReturnType<typeof verdictOf> & { name: string } {
  if (logged) return { ...verdictOf(logged.report), name: logged.report.graph };
  if (stored?.undoes !== undefined) return { icon: Undo2, tone: 'succeeded', title: 'Rollback', name: 'Rollback' };
  if (stored?.editor !== undefined)
    return { icon: PencilLine, tone: 'succeeded', title: 'Correction', name: `Correction by ${stored.editor}` };
  return { icon: CircleCheck, tone: 'succeeded', title: 'Succeeded', name: stored?.graph ?? 'The store' };
}

function RunEntry({ entry, isCurrent }: { entry: Entry; isCurrent: boolean }): ReactNode {
  const { icon: Icon, tone, title, name } = lookOf(entry);
  return (
    <a className="entry" href={linkTo({ runs: entry.run })} aria-current={isCurrent ? 'page' : undefined}>
      <Icon className={`verdict ${tone}`} aria-label={title} />
      <div className="grow">
        <strong className="clipped">{name}</strong>
        <div className="faint">
          {entry.logged?.report.mode === 'dry-run' && 'Plan · '}
          {moment(entry.time)}
        </div>
      </div>
      {entry.logged && <span className="faint figure">{duration(entry.logged.report.seconds)}</span>}
    </a>
  );
}

function RunDetails({ entry, undoneBy, route }: { entry: Entry; undoneBy?: string; route: Route }): ReactNode {
  const { run, time, logged, stored } = entry;
  const { graphs } = useProject();
  const [isRollingBack, setRollingBack] = useState(false);
  const buttons = (
    <>
      {stored && (
        <Button icon={Undo2} onClick={() => setRollingBack(true)}>
          Roll back…
        </Button>
      )}
      {graphs.some(({ file }) => file === logged?.file) && (
        <a className="button" href={linkTo({ graph: logged?.file })}>
          Open the graph
        </a>
      )}
    </>
  );
  return (
    <section className="scrolling stack padded" aria-label="Report">
      {undoneBy !== undefined && (
        <p>
          Its changes to objects were <a href={linkTo({ runs: undoneBy })}>rolled back</a>.
        </p>
      )}
      {logged ? (
        <ReportView report={logged.report}>{buttons}</ReportView>
      ) : (
        <div className="row" role="status">
          <div className="grow">
            <h3>
              {lookOf(entry).name}{' '}
              {stored?.undoes !== undefined && (
                <>
                  of <a href={linkTo({ runs: stored.undoes })}>{stored.undoes}</a>
                </>
              )}
            </h3>
            <div className="faint">
              {moment(time)} · {run}
            </div>
          </div>
          {buttons}
        </div>
      )}
      {stored && <ChangedObjects run={run} route={route} />}
      {isRollingBack && <RollbackDialog run={run} onClose={() => setRollingBack(false)} />}
    </section>
  );
}

export function RunsPage({ route }: { route: Route }): ReactNode {
  const { stamps } = useProject();
  const logged = useCall('runs', {}, { stamp: stamps.runs });
  const stored = useCall('storeRuns', {}, { stamp: stamps.store });
  const error = logged.error ?? stored.error;
  if (error) return <ErrorState title="The runs cannot be shown" diagnostic={error} />;
  if (!logged.answer || !stored.answer) return <Loading />;
  const entries = entriesOf(logged.answer, stored.answer);
  if (entries.length === 0) {
    return (
      <EmptyState icon={History} title="Nothing has run yet">
        <p>
          Run a graph here or with <code>finishline run</code>, and its report is listed.
        </p>
      </EmptyState>
    );
  }
  const current = route.runs === '' ? entries[0] : entries.find(({ run }) => run === route.runs);
  const undoneBy = stored.answer.find(({ undoes }) => undoes === current?.run)?.run;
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
          {entries.slice(0, MOST_LISTED).map((entry) => (
            <RunEntry key={entry.run} entry={entry} isCurrent={entry === current} />
          ))}
        </nav>
        {current ? (
          <RunDetails key={current.run} entry={current} undoneBy={undoneBy} route={route} />
        ) : (
          <EmptyState icon={History} title="There is no such run, or its report is no longer kept" />
        )}
      </div>
    </>
  );
}

import { CircleCheck, MousePointerClick, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { MAIN_PORT, portName, REJECTS_PORT } from '../../../../graph/graph.js';
import type { Draft, Finding, LineageStep } from '../../../protocol.js';
import { useCall } from '../../app/calls.js';
import { IconButton } from '../../controls/button.js';
import { Problem } from '../../controls/problem.js';
import { EmptyState } from '../../controls/states.js';
import { type Tab, Tabs } from '../../controls/tabs.js';
import { actionOf } from '../../document/outline.js';
import { useEditor } from '../../files/editor.js';
import type { Commands } from '../use-commands.js';
import type { LastRun } from '../use-last-run.js';
import { actsWithoutRows, NodeEffects } from './node-effects.js';
import { failureOf, FailureTab } from './node-failure.js';
import { ProfileTab } from './profile-tab.js';
import { hasCloseCalls, ReviewTab } from './review-tab.js';
import { RejectsTab, RowsTab, type Trace } from './rows-tab.js';
import { RunTab } from './run-tab.js';

export type PanelTab = 'rows' | 'rejects' | 'profile' | 'review' | 'failure' | 'problems' | 'run';

interface Props {
  tab: PanelTab;
  run?: LastRun;
  trace?: Trace;
  lineage?: readonly LineageStep[];
  commands: Commands;
  onTab(tab: PanelTab): void;
  onTrace(trace?: Trace): void;
  onShow(finding: Finding): void;
}

const PREVIEW_DELAY = 400;
const LIMITS = [20, 100, 500];

function ProblemsTab({ onShow }: Pick<Props, 'onShow'>): ReactNode {
  const { findings } = useEditor().analysis;
  if (findings.length === 0) return <EmptyState icon={CircleCheck} title="The check finds no problem" />;
  return (
    <div className="scrolling problem-list">
      {findings.map((finding, index) => (
        <button key={index} type="button" onClick={() => onShow(finding)}>
          <Problem diagnostic={finding} showsPlace />
        </button>
      ))}
    </div>
  );
}

export function BottomPanel({
  tab: chosenTab,
  run,
  trace,
  lineage,
  commands,
  onTab,
  onTrace,
  onShow,
}: Props): ReactNode {
  const { draft, stamp, catalog, analysis, selected } = useEditor();
  const [limit, setLimit] = useState(LIMITS[0]);
  const [chosenPort, setPort] = useState(MAIN_PORT);
  const action = selected && actionOf(catalog, selected);
  const facts = analysis.nodes.find(({ id }) => id === selected?.id);
  const report = run?.outdatedBy ? undefined : run?.report;
  const failure = selected && failureOf(run, selected.id);
  const tab =
    (chosenTab === 'failure' && !failure) || (chosenTab === 'review' && !hasCloseCalls(action)) ? 'rows' : chosenTab;
  const ports = action?.ports.filter((name) => name !== REJECTS_PORT) ?? [];
  const ownPort = ports.includes(chosenPort) ? chosenPort : MAIN_PORT;
  const isOfNode = tab === 'rows' || tab === 'rejects' || tab === 'profile';
  const hasEffects = actsWithoutRows(action, facts);
  const port = selected && isOfNode && !hasEffects ? portName(selected.id, ownPort) : undefined;
  // Only the preview that the button was pressed for asks services again; later ones use the cache.
  const [refreshed, setRefreshed] = useState<{ draft: Draft; port: string }>();
  const refresh = refreshed?.draft === draft && refreshed.port === port;
  if (refreshed && !refresh) setRefreshed(undefined);
  const rows = useCall(
    'rows',
    port === undefined || tab === 'profile' ? undefined : { ...draft, port, limit, refresh },
    {
      stamp,
      delay: PREVIEW_DELAY,
      subject: port,
    },
  );

  const rejected = selected && report?.nodes[selected.id]?.rejected;
  const problems = analysis.findings.filter(({ severity }) => severity !== 'note');
  const tone = problems.some(({ severity }) => severity === 'error') ? 'error' : 'warning';
  const tabs: Tab<PanelTab>[] = [
    ...(failure ? [{ id: 'failure', label: 'Failure', count: failure.errors.length, tone: 'error' } as const] : []),
    { id: 'rows', label: 'Rows' },
    { id: 'rejects', label: 'Rejects', count: rejected || rows.answer?.rejects.rows.length, tone: 'warning' },
    { id: 'profile', label: 'Profile' },
    ...(hasCloseCalls(action) ? [{ id: 'review', label: 'Close calls' } as const] : []),
    { id: 'problems', label: 'Problems', count: problems.length, tone },
    { id: 'run', label: 'Run' },
  ];

  return (
    <>
      <header>
        <Tabs label="Results" tabs={tabs} current={tab} onChoose={onTab} />
        <span className="grow" />
        {port !== undefined && (
          <>
            {ports.length > 1 && (
              <Tabs
                label="Port"
                look="segmented"
                tabs={ports.map((id) => ({ id, label: id }))}
                current={ownPort}
                onChoose={setPort}
              />
            )}
            <select
              hidden={tab === 'profile'}
              aria-label="How many rows"
              value={limit}
              onChange={(event) => setLimit(Number(event.target.value))}
            >
              {LIMITS.map((count) => (
                <option key={count} value={count}>
                  First {count} rows
                </option>
              ))}
            </select>
            <IconButton
              icon={RefreshCw}
              label="Read the rows again"
              onClick={() => {
                setRefreshed({ draft, port });
                commands.refresh?.();
              }}
            />
          </>
        )}
      </header>
      {tab === 'problems' && <ProblemsTab onShow={onShow} />}
      {tab === 'run' && <RunTab run={run} commands={commands} />}
      {tab === 'rows' && port !== undefined && <RowsTab key={port} {...{ port, rows, trace, lineage, onTrace }} />}
      {tab === 'failure' && failure && <FailureTab failure={failure} />}
      {tab === 'rejects' &&
        port !== undefined &&
        (failure?.rejects ? (
          <FailureTab failure={failure} />
        ) : (
          <RejectsTab key={port} port={port} rows={rows} inLastRun={rejected} />
        ))}
      {tab === 'review' && selected && action && <ReviewTab node={selected} action={action} />}
      {tab === 'profile' && port !== undefined && <ProfileTab port={port} />}
      {isOfNode && hasEffects && selected && action && <NodeEffects node={selected} {...{ action, facts, report }} />}
      {isOfNode && !selected && (
        <EmptyState icon={MousePointerClick} title="Select a node to see its rows">
          <p>Only the work that those rows need is done, and nothing is written.</p>
        </EmptyState>
      )}
    </>
  );
}

import { CircleCheck, MousePointerClick, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { MAIN_PORT, portName, REJECTS_PORT } from '../../../../graph/graph.js';
import type { Draft, Finding, LineageStep, LiveRun } from '../../../protocol.js';
import { useCall } from '../../app/calls.js';
import { IconButton } from '../../controls/button.js';
import { Problem } from '../../controls/problem.js';
import { EmptyState } from '../../controls/states.js';
import { type Tab, Tabs } from '../../controls/tabs.js';
import { actionOf } from '../../document/outline.js';
import { useEditor } from '../editor.js';
import type { Commands } from '../use-commands.js';
import { RejectsTab, RowsTab, type Trace } from './rows-tab.js';
import { RunTab } from './run-tab.js';

export type PanelTab = 'rows' | 'rejects' | 'problems' | 'run';

interface Props {
  tab: PanelTab;
  run?: LiveRun;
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

export function BottomPanel({ tab, run, trace, lineage, commands, onTab, onTrace, onShow }: Props): ReactNode {
  const { draft, stamp, catalog, analysis, selected } = useEditor();
  const [limit, setLimit] = useState(LIMITS[0]);
  const [chosenPort, setPort] = useState(MAIN_PORT);
  const ports = (selected && actionOf(catalog, selected)?.ports.filter((name) => name !== REJECTS_PORT)) ?? [];
  const ownPort = ports.includes(chosenPort) ? chosenPort : MAIN_PORT;
  const isPreview = tab === 'rows' || tab === 'rejects';
  const port = selected && isPreview ? portName(selected.id, ownPort) : undefined;
  // Only the preview that the button was pressed for asks services again; later ones use the cache.
  const [refreshed, setRefreshed] = useState<{ draft: Draft; port: string }>();
  const refresh = refreshed?.draft === draft && refreshed.port === port;
  if (refreshed && !refresh) setRefreshed(undefined);
  const rows = useCall('rows', port === undefined ? undefined : { ...draft, port, limit, refresh }, {
    stamp,
    delay: PREVIEW_DELAY,
    subject: port,
  });

  const problems = analysis.findings.filter(({ severity }) => severity !== 'note');
  const tone = problems.some(({ severity }) => severity === 'error') ? 'error' : 'warning';
  const tabs: Tab<PanelTab>[] = [
    { id: 'rows', label: 'Rows' },
    { id: 'rejects', label: 'Rejects', count: rows.answer?.rejects.rows.length, tone: 'warning' },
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
            <select aria-label="How many rows" value={limit} onChange={(event) => setLimit(Number(event.target.value))}>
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
      {tab === 'rejects' && port !== undefined && <RejectsTab key={port} port={port} rows={rows} />}
      {isPreview && port === undefined && (
        <EmptyState icon={MousePointerClick} title="Select a node to see its rows">
          <p>Only the work that those rows need is done, and nothing is written.</p>
        </EmptyState>
      )}
    </>
  );
}

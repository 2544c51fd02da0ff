import { isDeepStrictEqual } from 'node:util';
import { builtins } from '../../builtins.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { recover } from '../../runtime/commit/index.js';
import { reportKilledRuns } from '../../runtime/killed-runs.js';
import type { Report, RunEvent } from '../../runtime/report.js';
import { readReports } from '../../runtime/run-log.js';
import { connectorLoader } from '../../runtime/services/connectors.js';
import { stoppedBy } from '../../runtime/stopped.js';
import type { RunFile, RunRequest, RunResult } from '../engine/task.js';
import type { Draft, LiveRun, RequestOf } from '../protocol.js';
import type { Engines } from './engines.js';
import { readProjectFile } from './project-files.js';
import { changedAmong } from './run-files.js';
import type { StudioOptions } from './settings.js';

const MOST_PRINTS = 50;
const MOST_PRINT_CHARACTERS = 20_000;

export interface LiveRuns {
  start(request: RequestOf<'run'>): Promise<void>;
  /** The first time asks the run to stop. The second ends its process, which is as safe as any kill. */
  cancel(file: string): void;
  /** Cancels them all, and waits until each has said how it ended. */
  close(): Promise<void>;
  /** Marks the results that rest on a file that has changed. */
  lookForChanges(): Promise<void>;
}

interface Entry {
  run: LiveRun;
  files: readonly RunFile[];
  cancel?(): void;
  ended?: Promise<void>;
}

function changeBy(event: RunEvent, run: LiveRun): Partial<LiveRun> {
  switch (event.type) {
    case 'started':
      return run.phase === 'checking' ? { phase: 'running' } : {};
    case 'progress':
      return { nodes: event.nodes, fraction: event.fraction };
    case 'print':
    case 'recovered':
      return { printed: [...run.printed, event.text.slice(0, MOST_PRINT_CHARACTERS)].slice(-MOST_PRINTS) };
    case 'finishing':
      return { phase: 'finishing' };
    default:
      return {};
  }
}

/** Completes or clears what a killed run left, as the next command would, and gives the report that says which. */
async function reportOfKilled(home: string, id: string): Promise<Report | undefined> {
  await recover(home, connectorLoader(builtins()));
  await reportKilledRuns(home);
  return (await readReports(home)).find(({ report }) => report.run === id)?.report;
}

/** The code that the plan had unsaved must be in its files by now. */
async function changedSince(folder: string, { run, files }: Entry): Promise<string[]> {
  const code = Object.entries(run.draft.codeTexts).filter(
    ([file, text]) => readProjectFile(folder, file).text !== text,
  );
  return [...code.map(([file]) => file), ...(await changedAmong(files))];
}

async function refuseUnplanned(folder: string, { text, variables }: Draft, plan: string, last?: Entry): Promise<void> {
  const isSame =
    last?.run.report?.run === plan &&
    last.run.draft.text === text &&
    isDeepStrictEqual(last.run.draft.variables, variables);
  const changed = isSame ? await changedSince(folder, last) : ['the graph or a trial value'];
  if (changed.length === 0) return;
  throw new Mistake('plan-outdated', `nothing was run, because ${changed.join(', ')} changed since the plan`, {
    hint: 'plan again',
  });
}

/** Runs belong to the server, so they go on when the page is reloaded or closed. One at a time for each graph. */
export function createLiveRuns(
  { folder, home }: StudioOptions,
  engines: Engines,
  onChange: (run: LiveRun) => void,
): LiveRuns {
  const latest = new Map<string, Entry>();
  const update = (entry: Entry, change: Partial<LiveRun>): void => onChange((entry.run = { ...entry.run, ...change }));

  async function perform(entry: Entry, plan?: Report): Promise<void> {
    const { draft, isDry } = entry.run;
    const [engine, controller] = [engines.start(), new AbortController()];
    let id: string | undefined;
    entry.cancel = () => {
      if (controller.signal.aborted) engine.kill();
      controller.abort();
      update(entry, { phase: 'cancelling' });
    };
    update(entry, {});
    const listen = (event: RunEvent): void => {
      if (event.type === 'started') id = event.run;
      update(entry, changeBy(event, entry.run));
    };
    let ending: Partial<LiveRun>;
    try {
      const request: RunRequest = { ...draft, isDry, plan };
      const { report, rejects, files } = (await engine.ask('run', request, controller.signal, listen)) as RunResult;
      entry.files = files;
      ending = { report, rejects, nodes: report.nodes };
    } catch (error) {
      const report = id === undefined ? undefined : await reportOfKilled(home, id).catch(() => undefined);
      const { diagnostic } = stoppedBy(error);
      const isUntouched = id === undefined || isDry;
      const message = `${diagnostic.message}${isUntouched ? ', and nothing was committed' : ''}`;
      ending = report ? { report, nodes: {} } : { error: { ...diagnostic, message }, nodes: {} };
    }
    entry.cancel = undefined;
    engine.retire();
    update(entry, { ...ending, phase: 'ended' });
  }

  return {
    async start({ isDry, plan, ...draft }) {
      const last = latest.get(draft.file);
      if (plan !== undefined) await refuseUnplanned(folder, draft, plan, last);
      if (latest.get(draft.file)?.cancel) throw new Mistake('already-running', `${draft.file} is running already`);
      const entry: Entry = { run: { draft, isDry, phase: 'checking', nodes: {}, printed: [] }, files: [] };
      latest.set(draft.file, entry);
      entry.ended = perform(entry, plan === undefined ? undefined : last?.run.report);
    },
    cancel: (file) => latest.get(file)?.cancel?.(),
    async close() {
      for (const { cancel, run } of latest.values()) if (run.phase !== 'cancelling') cancel?.();
      for (const { ended } of latest.values()) await ended;
    },
    async lookForChanges() {
      for (const [file, entry] of latest) {
        const changedFiles = await changedAmong(entry.files);
        if (changedFiles.length > 0 && latest.get(file) === entry) update(entry, { changedFiles });
      }
    },
  };
}

import { createContext, use } from 'react';
import type { Diagnostic, LiveRun, Project, StudioEvent } from '../../protocol.js';
import type { History } from '../document/history.js';
import { apiUrl } from './calls.js';
import { createStore, type Store, useStore } from './store.js';

type ByFile<Value> = Store<ReadonlyMap<string, Value>>;

/** What the page knows for as long as it is open. */
export interface PageSession {
  readonly isConnected: Store<boolean>;
  readonly project: Store<Project | undefined>;
  readonly runs: ByFile<LiveRun>;
  readonly drafts: ByFile<History>;
  readonly selections: ByFile<string | undefined>;
  /** Values for variables that are tried out and not saved. They outlast a reload. */
  readonly trials: ByFile<Readonly<Record<string, string>>>;
}

export const put = <Value>(store: ByFile<Value>, file: string, value: Value): void =>
  store.update((values) => new Map(values).set(file, value));

const LOST_RUN: Diagnostic = {
  severity: 'error',
  code: 'no-answer',
  message: 'the studio stopped while the run was under way, so this page cannot tell whether it committed',
  hint: 'start `finishline studio` again, and Runs says how it ended',
};

const TRIALS = 'finishline-trials';

function keptTrials(): PageSession['trials'] {
  const kept = JSON.parse(sessionStorage.getItem(TRIALS) ?? '[]') as [string, Record<string, string>][];
  const trials: PageSession['trials'] = createStore<ReadonlyMap<string, Record<string, string>>>(new Map(kept));
  trials.subscribe(() => sessionStorage.setItem(TRIALS, JSON.stringify([...trials.get()])));
  return trials;
}

export function openSession(): PageSession {
  const session: PageSession = {
    isConnected: createStore(true),
    project: createStore<Project | undefined>(undefined),
    runs: createStore<ReadonlyMap<string, LiveRun>>(new Map()),
    drafts: createStore<ReadonlyMap<string, History>>(new Map()),
    selections: createStore<ReadonlyMap<string, string | undefined>>(new Map()),
    trials: keptTrials(),
  };
  const events = new EventSource(apiUrl('events'));
  events.onopen = () => session.isConnected.update(() => true);
  events.onerror = () => {
    session.isConnected.update(() => false);
    for (const [file, run] of session.runs.get()) {
      if (run.phase !== 'ended') put(session.runs, file, { ...run, phase: 'ended', nodes: {}, error: LOST_RUN });
    }
  };
  events.onmessage = ({ data }: MessageEvent<string>) => {
    const event = JSON.parse(data) as StudioEvent;
    if (event.type === 'project') session.project.update(() => event.project);
    else put(session.runs, event.run.draft.file, event.run);
  };
  return session;
}

export const SessionContext = createContext<PageSession | undefined>(undefined);

export const useSession = (): PageSession => use(SessionContext) as PageSession;

/** For the components that are shown once the project is known. */
export const useProject = (): Project => useStore(useSession().project) as Project;

import type { Draft, LiveRun } from '../../protocol.js';
import { useSession } from '../app/session.js';
import { useStore } from '../app/store.js';

export interface LastRun extends LiveRun {
  /** What is no longer as it was for this run. */
  readonly outdatedBy?: string;
}

const isSame = (left: Readonly<Record<string, string>>, right: Readonly<Record<string, string>>): boolean =>
  Object.keys({ ...left, ...right }).every((key) => left[key] === right[key]);

/** The graph's latest run or plan, which holds for one text, one set of variables and the files as they were. */
export function useLastRun({ file, text, variables, codeTexts }: Draft): LastRun | undefined {
  const run = useStore(useSession().runs).get(file);
  if (!run) return undefined;
  const changes = [
    ...(run.draft.text === text ? [] : ['the graph']),
    ...(isSame(run.draft.variables, variables) ? [] : ['a trial value']),
    ...(isSame(run.draft.codeTexts, codeTexts) ? [] : ['a template or query']),
    ...(run.changedFiles ?? []),
  ];
  return { ...run, outdatedBy: changes.length > 0 ? changes.join(', ') : undefined };
}

import type { Command } from 'commander';
import { builtins } from '../builtins.js';
import { statIfPresent } from '../core/disk/operations.js';
import { type Graph, loadGraph, type Report } from '../index.js';
import { readRecording } from '../runtime/http/mocking/recording.js';
import { secretsOf } from '../runtime/services/secrets.js';
import { homeOption, variableOption } from './options.js';

export interface GraphFlags {
  readonly var?: Readonly<Record<string, string>>;
  readonly home?: string;
  readonly replay?: string;
}

/** A command whose first argument is a graph, or whose arguments are several. */
export const graphCommand = (program: Command, name: string, description: string, takesSeveral = false): Command =>
  program
    .command(name)
    .description(description)
    .argument(
      takesSeveral ? '<graphs...>' : '<graph>',
      takesSeveral ? 'graph files, or folders of them' : 'the graph file',
    )
    .addOption(variableOption())
    .addOption(homeOption());

export async function loadWithFlags(file: string, flags: GraphFlags): Promise<Graph> {
  // A wrong recording is a wrong call, and must not wait for the first request to show.
  if (flags.replay !== undefined) await readRecording(flags.replay, secretsOf([]));
  return loadGraph(file, { variables: flags.var });
}

/** Undefined for one file, which is not ordered and has a report of its own. */
export async function loadSeveral(targets: readonly string[], flags: GraphFlags): Promise<Graph[] | undefined> {
  if (targets.length === 1 && !(await statIfPresent(targets[0]).catch(() => undefined))?.isDirectory())
    return undefined;
  if (flags.replay !== undefined) await readRecording(flags.replay, secretsOf([]));
  const { loadGraphs } = await import('../runtime/graphs/load.js');
  return loadGraphs(builtins(), targets, { variables: flags.var });
}

export const exitCodeOf = ({ status, cause }: Pick<Report, 'status' | 'cause'>): number =>
  status === 'succeeded' ? 0 : cause === 'graph' ? 2 : 1;

/** The first Ctrl-C asks the work to stop and clean up. A second ends the process, which is as safe as any kill. */
export async function untilInterrupted<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  const stopListening = (): void => signals.forEach((name) => process.off(name, interrupt));
  function interrupt(): void {
    stopListening();
    controller.abort();
  }
  for (const name of signals) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    stopListening();
  }
}

import fs from 'node:fs/promises';
import path from 'node:path';
import { makePrivateFolder, PRIVATE_FILE } from '../core/disk/private-files.js';
import type { Report } from './report.js';

const REPORTS_KEPT = 100;

export interface LoggedRun {
  /** The graph's absolute path. */
  readonly file: string;
  readonly report: Report;
}

export const reportsFolderOf = (home: string): string => path.join(home, 'reports');

/** Without the texts that may quote a row. Codes, counts, files and lines stay. */
export function withoutMessages(report: Report, message: string): Report {
  return {
    ...report,
    nodes: Object.fromEntries(Object.entries(report.nodes).map(([id, node]) => [id, { ...node, notes: [] }])),
    deliveries: report.deliveries?.map((delivery) => ({
      ...delivery,
      reason: delivery.reason && message,
      refusals: delivery.refusals.map((refusal) => ({ ...refusal, reason: message })),
    })),
    diagnostics: report.diagnostics.map((diagnostic) => ({ ...diagnostic, message, hint: undefined })),
  };
}

/** Whoever reads the log may have less clearance than the run had, so all that could quote a marked object goes. */
export function withoutMarkedValues(
  report: Report,
  clearance: readonly string[],
  message = 'the message is not kept, since the run had a clearance',
): Report {
  const plain = { ...report, store: report.store.map((plan) => ({ ...plan, samples: [] })) };
  return clearance.length === 0 ? plain : withoutMessages(plain, message);
}

/** Oldest first, since run ids sort by time. */
const reportNames = async (folder: string): Promise<string[]> =>
  (await fs.readdir(folder)).filter((name) => name.endsWith('.json')).sort();

/** Keeps the report among the latest. A wrong graph never ran, and a dry run makes no home folder for its report. */
export async function logRun(home: string, { file, report }: LoggedRun, clearance: readonly string[]): Promise<void> {
  if (report.cause === 'graph') return;
  const folder = reportsFolderOf(home);
  try {
    if (report.mode !== 'run') await fs.access(home);
    await makePrivateFolder(folder);
    const target = path.join(folder, `${report.run}.json`);
    const text = JSON.stringify({ file, report: withoutMarkedValues(report, clearance) });
    await fs.writeFile(`${target}.part`, text, { mode: PRIVATE_FILE });
    await fs.rename(`${target}.part`, target);
    for (const old of (await reportNames(folder)).slice(0, -REPORTS_KEPT)) await fs.rm(path.join(folder, old));
  } catch {
    // The run is over, and its outcome must not depend on the log.
  }
}

/** Newest first. */
export async function readReports(home: string): Promise<LoggedRun[]> {
  const folder = reportsFolderOf(home);
  const read = async (name: string): Promise<LoggedRun> =>
    JSON.parse(await fs.readFile(path.join(folder, name), 'utf8')) as LoggedRun;
  const results = await Promise.allSettled((await reportNames(folder).catch(() => [])).map(read));
  return results
    .flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
    .sort((left, right) => right.report.started.localeCompare(left.report.started));
}

// `run --notify URL`, which posts the report of a run that failed.
import { Option } from 'commander';
import { type Diagnostic, messageOf, Mistake } from '../core/diagnostics/problems.js';
import { withoutCredentials } from '../core/text/credentials.js';
import { isWebUrl } from '../core/text/urls.js';
import { followRedirects } from '../runtime/http/redirects.js';
import { createLanes } from '../runtime/http/pacing.js';
import { withRetries } from '../runtime/http/retries.js';
import { NoReply } from '../runtime/http/transport.js';
import type { Report } from '../runtime/report.js';
import { withoutMarkedValues } from '../runtime/run-log.js';
import { secretsOf } from '../runtime/services/secrets.js';
import { stoppedBy } from '../runtime/stopped.js';
import { version } from '../version.js';
import { printDiagnostics } from './diagnostics.js';

export interface NotifyFlags {
  readonly notify?: string;
  readonly clearance?: readonly string[];
}

const RETRIES = 2;
const PATIENCE_SECONDS = 30;

function webUrl(text: string): string {
  // Not commander's own error, which would repeat the address, and that of a hook is often its password.
  if (isWebUrl(text) && URL.canParse(text)) return text;
  throw new Mistake('bad-option', '--notify takes a URL such as https://hooks.example.com/nightly');
}

export const notifyOption = (): Option =>
  new Option('--notify <url>', 'POST the report there as JSON if the run fails').argParser(webUrl);

async function post(url: string, body: string): Promise<void> {
  const { networkTransport } = await import('../runtime/http/network/network.js');
  const transport = networkTransport(AbortSignal.timeout(PATIENCE_SECONDS * 1000));
  const request = { url, method: 'POST', headers: { 'content-type': 'application/json' }, body };
  const limit = { timeout: PATIENCE_SECONDS / (RETRIES + 1), userAgent: `Finishline/${version}` };
  try {
    const { status } = await withRetries(
      () => followRedirects(request, (hop) => transport.send(hop, limit), secretsOf([]), 'unchanged'),
      { retries: RETRIES, lane: createLanes(transport)(url), wait: transport.wait, onRetry() {} },
    );
    if (status < 200 || status > 299) throw new Error(`the server answered ${status}`);
  } finally {
    transport.close();
  }
}

/** A message may quote a password that is written in the graph, and so is no declared secret. */
const hidingCredentials = (_: string, value: unknown): unknown =>
  typeof value === 'string' ? withoutCredentials(value) : value;

/** `text` is the field that chat services show. */
async function tell(
  url: string,
  what: string,
  report: Pick<Report, 'status' | 'cause' | 'diagnostics'>,
): Promise<void> {
  const error = report.diagnostics.find(({ severity }) => severity === 'error');
  const text = `${what} failed${error ? ` with error[${error.code}]` : ''}`;
  try {
    await post(url, JSON.stringify({ text, ...report }, hidingCredentials));
  } catch (cause) {
    const reason = cause instanceof NoReply ? `the server ${cause.message}` : messageOf(cause);
    const message = `the report could not be posted to ${new URL(url).origin}: ${reason}`;
    printDiagnostics([{ severity: 'warning', code: 'not-notified', message }]);
  }
}

/** Never throws, so that the run's own failure is what ends the command. */
export async function notify(flags: NotifyFlags, report: Report): Promise<void> {
  if (flags.notify === undefined || report.status !== 'failed') return;
  const labels = [
    ...(flags.clearance ?? []),
    ...(report.labels ?? []),
    ...(report.hasUnreadMarkings ? ['unknown'] : []),
  ];
  await tell(
    flags.notify,
    `Run ${report.run} of ${report.graph}`,
    withoutMarkedValues(report, labels, 'the message is not sent, since it may quote marked values'),
  );
}

/** Also posts what stops `work` before there is a report, such as a graph file that is not there. */
export async function notifyingErrors<Result>(flags: NotifyFlags, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const diagnostics: Diagnostic[] = [stoppedBy(error).diagnostic];
    const cause = error instanceof Mistake ? 'graph' : 'run';
    if (flags.notify !== undefined) await tell(flags.notify, 'A run', { status: 'failed', cause, diagnostics });
    throw error;
  }
}

/** For several graphs, whose check has kept all of them from running. */
export async function notifyNothingRan(
  flags: NotifyFlags,
  report: Pick<Report, 'status' | 'cause' | 'diagnostics'>,
): Promise<void> {
  if (flags.notify !== undefined) await tell(flags.notify, 'The check of the graphs', report);
}

// One pass over some deliveries, by a run or by `deliver`.
import { coversLabels, labelsOfMarking } from '../../core/batch/labels.js';
import type { DeliveryReport, Refusal } from '../../core/diagnostics/deliveries.js';
import { Problem } from '../../core/diagnostics/problems.js';
import { acquire } from '../../core/disk/lock-file.js';
import { reasonOf } from '../../core/disk/operations.js';
import { type Connection, courierOf } from './courier.js';
import { type Delivery, type Manifest, readDelivery, removeDelivery } from './delivery.js';
import { setAside } from './doubts.js';
import { deliveryLockOf } from './layout.js';
import { type Entry, Progress } from './progress.js';
import { sendRequests } from './send.js';

const REFUSALS_SHOWN = 5;

export interface Round {
  readonly signal: AbortSignal;
  /** The run that is sending, which may see all of its own rows. */
  readonly run?: string;
  readonly clearance: readonly string[];
  /** Sends refused requests too. */
  readonly retries?: boolean;
  /** Reports every refusal, and not just the first few. */
  readonly isDetailed?: boolean;
  /** The id of a delivery outside the round, for which those in it must wait. */
  readonly behind?: string;
  connect(manifest: Manifest): Connection;
  /** Why this delivery is not to be sent now. */
  holdsBack?(manifest: Manifest): string | undefined;
  /** Changes a delivery under its lock, before it is sent. */
  prepare?(delivery: Delivery, progress: Progress): Promise<Delivery>;
  onProgress?(manifest: Manifest, progress: Progress): void;
}

/** What a round has done about one delivery. */
export interface Outcome {
  readonly report: DeliveryReport;
  /** All that waits of it may be refused for good, which only a later run's rows can show. */
  readonly isInDoubt?: boolean;
}

interface Turn {
  /** Why it is not sent. */
  readonly heldBack?: string;
  readonly followsDoubts?: boolean;
  /** A later run's rows have been accepted, so those in doubt are set aside. */
  readonly isOvertaken?: boolean;
}

type Tally = Pick<DeliveryReport, 'delivered' | 'newlyRefused' | 'givenUp' | 'reason'>;

export function untouchedReport({ id, run, graph, node, method, url, rows }: Manifest): DeliveryReport {
  const tally = { delivered: 0, waiting: 0, refused: 0, newlyRefused: 0, refusals: [] };
  return { id, run, graph: graph.name, node, method, url, rows, ...tally };
}

export async function reportOf(
  { manifest }: Delivery,
  progress: Progress,
  { run, clearance, isDetailed }: Pick<Round, 'run' | 'clearance' | 'isDetailed'>,
  tally?: Tally,
): Promise<DeliveryReport> {
  const isCleared = manifest.run === run || coversLabels(labelsOfMarking(clearance.join()), manifest.labels);
  const wordsOf = ({ reason = '' }: Entry): string =>
    isCleared ? reason : `the reply may quote marked rows, and is shown with --clearance ${manifest.labels}`;
  const refusals: Refusal[] = [];
  for await (const entry of progress.entriesOf('refused')) {
    refusals.push({ rows: entry.rows, lines: entry.lines ?? '', reason: wordsOf(entry) });
    if (refusals.length === REFUSALS_SHOWN && !isDetailed) break;
  }
  let reason = tally?.reason;
  for await (const entry of progress.entriesOf('failed')) reason ??= `at ${entry.lines}, ${wordsOf(entry)}`;
  const { waiting, rows } = progress;
  const left = { waiting, refused: rows.refused, refusals, reason };
  return { ...untouchedReport(manifest), ...tally, ...left };
}

function reasonFor(error: unknown, signal: AbortSignal): string {
  if (signal.aborted) return 'the delivery was interrupted';
  const hint = error instanceof Problem && error.details.hint;
  return `${reasonOf(error)}${hint ? ` (${hint})` : ''}`;
}

async function sendLocked(found: Delivery, round: Round, turn: Turn): Promise<Outcome> {
  const { heldBack, followsDoubts = false } = turn;
  const progress = await Progress.read(found);
  const givenUpBefore = progress.rows['given-up'];
  const tally = { delivered: 0, newlyRefused: 0, reason: undefined as string | undefined };
  let delivery = found;
  let isInDoubt = false;
  let connection: Connection | undefined;
  try {
    await progress.open();
    delivery = (await round.prepare?.(found, progress)) ?? found;
    const { manifest } = delivery;
    if (turn.isOvertaken) {
      tally.newlyRefused = progress.rows.failed;
      for await (const entry of progress.entriesOf('failed')) progress.record(setAside(entry));
    } else if (heldBack === undefined) {
      isInDoubt = await sendRequests(delivery, progress, {
        followsDoubts,
        states: round.retries ? ['unsent', 'failed', 'refused'] : ['unsent', 'failed'],
        courier: () => courierOf(manifest, (connection = round.connect(manifest))),
        onEntry({ state, rows }) {
          if (state === 'accepted') tally.delivered += rows;
          if (state === 'refused') tally.newlyRefused += rows;
          round.onProgress?.(manifest, progress);
        },
      });
    }
    const lost = progress.rows.failed === 0 ? `their requests are missing from ${delivery.folder}` : undefined;
    if (progress.waiting > 0) tally.reason = heldBack ?? lost;
  } catch (error) {
    const reason = reasonFor(error, round.signal);
    tally.reason = connection?.secrets.mask(reason) ?? reason;
  } finally {
    await connection?.close?.();
    await progress.close();
  }
  const givenUp = progress.rows['given-up'] - givenUpBefore || undefined;
  const report = await reportOf(delivery, progress, round, { ...tally, givenUp });
  // What cannot be removed now is removed by the next round.
  if (report.waiting + report.refused === 0) await removeDelivery(delivery.folder).catch(() => undefined);
  return { report, isInDoubt };
}

async function sendOne(delivery: Delivery, round: Round, turn: Turn): Promise<Outcome> {
  const { folder, manifest } = delivery;
  try {
    const release = await acquire(deliveryLockOf(folder), round.signal);
    try {
      // Another process may have finished or changed it while this one waited.
      const current = await readDelivery(folder);
      return current ? await sendLocked(current, round, turn) : { report: untouchedReport(manifest) };
    } finally {
      await release();
    }
  } catch (error) {
    const tally = { delivered: 0, newlyRefused: 0, reason: reasonFor(error, round.signal) };
    const report = await Progress.read(delivery)
      .then((progress) => reportOf(delivery, progress, round, tally))
      .catch(() => ({ ...untouchedReport(manifest), ...tally, waiting: manifest.rows }));
    return { report };
  }
}

const originOf = (url: string): string => url.split('/', 3).join('/');

/** Older rows must not overwrite newer ones, nor may orders reach a server before the customers of the same run. */
export const mustFollow = (later: DeliveryReport, earlier: DeliveryReport): boolean =>
  later.run === earlier.run
    ? originOf(later.url) === originOf(earlier.url)
    : later.graph === earlier.graph && later.url === earlier.url;

/** The later of two reports of one delivery, with what both have sent. */
export const afterReport = (before: DeliveryReport | undefined, report: DeliveryReport): DeliveryReport => ({
  ...report,
  delivered: report.delivered + (before?.delivered ?? 0),
  newlyRefused: report.newlyRefused + (before?.newlyRefused ?? 0),
});

/** Never throws: what goes wrong is the `reason` of a report. */
export async function sendDeliveries(deliveries: readonly Delivery[], round: Round): Promise<Outcome[]> {
  const outcomes = new Map<Delivery, Outcome>();

  async function giveTurn(delivery: Delivery): Promise<void> {
    const own = untouchedReport(delivery.manifest);
    const ahead = [...outcomes]
      .slice(0, deliveries.indexOf(delivery))
      .filter(([, { report }]) => report.waiting > 0 && mustFollow(own, report));
    const blocker = ahead.find(([, { report, isInDoubt }]) => !isInDoubt || report.run === own.run)?.[0];
    const behind = blocker?.manifest.id ?? round.behind;
    const heldBack = behind ? `they come after the delivery ${behind}` : round.holdsBack?.(delivery.manifest);
    const outcome = await sendOne(delivery, round, { heldBack, followsDoubts: ahead.length > 0 });
    outcomes.set(delivery, { ...outcome, report: { ...outcome.report, behind } });
    if (ahead.length === 0 || outcome.report.delivered === 0) return;
    for (const [earlier, before] of ahead) {
      const { report } = await sendOne(earlier, round, { isOvertaken: true });
      outcomes.set(earlier, { report: afterReport(before.report, report) });
    }
    for (const [other, { report }] of outcomes) if (report.behind) await giveTurn(other);
  }

  for (const delivery of deliveries) await giveTurn(delivery);
  return [...outcomes.values()];
}

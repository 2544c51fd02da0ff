// The requests of `writeHTTP` that are still in the outbox. Nothing tells whether a row about the subject is to be lost
// or must still arrive, as the order to delete it elsewhere must. So the user decides.
import fs from 'node:fs/promises';
import path from 'node:path';
import { parseTree } from 'jsonc-parser';
import { counted } from '../../core/diagnostics/counts.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { acquire } from '../../core/disk/lock-file.js';
import { namesIn } from '../../core/disk/operations.js';
import { FORGOTTEN } from '../../objects/erase/mentions.js';
import type { Subject } from '../../objects/erase/subject.js';
import {
  type Delivery,
  listDeliveries,
  readDelivery,
  removeDelivery,
  requireDelivery,
  writeManifest,
} from '../outbox/delivery.js';
import { deliveryLockOf, segmentOf } from '../outbox/layout.js';
import { type Entry, entriesIn, Progress, replaceEntries } from '../outbox/progress.js';
import { readSegment, replaceSegment, type RequestContent, type StoredRequest } from '../outbox/segments.js';
import { revealedJson } from '../services/secrets.js';
import { listsIn } from './blanking.js';
import type { Left } from './left.js';
import { rowOf, type Verdict, verdictOn } from './rows.js';

export interface RequestChoice {
  /** The ids of the deliveries that lose their rows about the subject. */
  readonly dropRequests?: readonly string[];
  /** Such rows stay in the other deliveries. */
  readonly keepRequests?: boolean;
}

/** The rows that go from one request, by their places among the `rows` that it has now. */
interface Cut {
  readonly request: number;
  readonly rows: number;
  readonly places: readonly number[];
}

export interface RequestsStep {
  readonly kind: 'requests';
  /** The delivery's folder. */
  readonly file: string;
  readonly cuts: readonly Cut[];
  /** Those that the delivery has afterwards. */
  readonly rows: number;
  /** The requests whose replies go. */
  readonly replies: readonly number[];
}

const LINES_NAMED = 3;

/** Stands between the pieces of a body that refers to secrets. It is a pair of noncharacters. */
const JOINT = '\ufdd0\ufdd1';

type StoredText = string | { readonly '@concealed': readonly string[] };

/** The JSON of each row of a batch, and how to make a body of some. Undefined where they cannot be told apart. */
function batchOf({ rows, content }: StoredRequest): { rows: string[]; bodyOf(rows: string[]): StoredText } | undefined {
  const stored = (content as { text?: StoredText }).text ?? '';
  const text = typeof stored === 'string' ? stored : stored['@concealed'].join(JOINT);
  const errors: [] = [];
  const tree = parseTree(text, errors);
  const [elements] = tree && errors.length === 0 ? listsIn(tree, rows) : [];
  if (!elements) return undefined;
  const { offset, length } = elements[rows - 1];
  return {
    rows: elements.map((element) => text.slice(element.offset, element.offset + element.length)),
    bodyOf(kept) {
      const body = text.slice(0, elements[0].offset) + kept.join() + text.slice(offset + length);
      return typeof stored === 'string' ? body : { '@concealed': body.split(JOINT) };
    },
  };
}

type Judge = (row: Record<string, unknown>) => Verdict;

/** For each row of the request. What is in its URL or its headers holds for all of them. */
function verdictsOn(request: StoredRequest, judge: Judge): Verdict[] {
  const { path = {}, query, headers, text, base64 } = revealedJson(request.content, (piece) => piece) as RequestContent;
  const target = {
    ...headers,
    ...Object.fromEntries(new URLSearchParams(query)),
    ...Object.fromEntries(Object.entries(path).map(([name, value]) => [name, decodeURIComponent(value)])),
  };
  const each = (verdict: Verdict): Verdict[] => Array.from({ length: request.rows }, () => verdict);
  const ofTarget = judge(target);
  if (ofTarget === 'own') return each('own');
  const ofRow = (json: string): Verdict => judge({ ...target, ...rowOf(json) });
  const body = text ?? Buffer.from(base64 ?? '', 'base64').toString();
  const rows = batchOf(request)?.rows.map(ofRow);
  if (request.rows === 1) {
    // It may be a batch of one, a row that holds a list of one, or a form. The reading that tells most counts.
    const form = /^[^\s{["]+=\S*$/.test(body) ? [judge(Object.fromEntries(new URLSearchParams(body)))] : [];
    const readings = [ofRow(body), ...(rows ?? []), ...form];
    return [(['own', 'other', 'maybe'] as const).find((verdict) => readings.includes(verdict)) ?? 'unknown'];
  }
  // Without the rows of others, nothing can be taken from such a batch.
  return rows ?? each(['own', 'maybe'].includes(ofRow(body)) ? 'maybe' : 'unknown');
}

interface Finding {
  readonly delivery: Delivery;
  /** Of the requests that are still to be sent, with the lines of each. */
  readonly waiting: readonly (Cut & { readonly lines: string })[];
  /** How many more of their rows may be the subject's. */
  readonly doubtful: number;
  readonly replies: readonly number[];
  /** A kill has left a file that a change was drafted in, or a request that is settled. */
  readonly hasLeftovers: boolean;
}

const draftsIn = async (folder: string): Promise<string[]> =>
  (await namesIn(folder)).filter((name) => name.endsWith('.new')).map((name) => path.join(folder, name));

async function search(delivery: Delivery, subject: Subject, linkNames: readonly string[]): Promise<Finding> {
  const { folder, manifest } = delivery;
  const progress = await Progress.read(delivery);
  const isAllOwn = subject.mentions.surelyIn(JSON.stringify(manifest.destination));
  const judge: Judge = (row) => (isAllOwn ? 'own' : verdictOn(row, subject, linkNames));
  const waiting: Finding['waiting'][number][] = [];
  let [doubtful, hasLeftovers] = [0, (await draftsIn(folder)).length > 0];
  for (let segment = 0; segment < manifest.segments; segment++) {
    for (const request of await readSegment(segmentOf(folder, segment))) {
      const { number, rows, lines } = request;
      hasLeftovers ||= progress.isSettled(number);
      const verdicts = progress.isSettled(number) ? [] : verdictsOn(request, judge);
      const places = verdicts.flatMap((verdict, place) => (verdict === 'own' ? place : []));
      if (places.length > 0) waiting.push({ request: number, rows, places, lines });
      doubtful += verdicts.filter((verdict) => verdict === 'maybe').length;
    }
  }
  const replies = new Set<number>();
  for await (const { request, reason = FORGOTTEN } of entriesIn(folder)) {
    // Of a settled request, nothing shows the reply any more, nor tells whom it was about.
    if (reason !== FORGOTTEN && (progress.isSettled(request) || subject.mentions.perhapsIn(reason)))
      replies.add(request);
  }
  return { delivery, waiting, doubtful, replies: [...replies], hasLeftovers };
}

const rowsIn = (cuts: readonly Cut[]): number => cuts.reduce((sum, { places }) => sum + places.length, 0);

function describe({ delivery: { manifest }, waiting }: Finding): string {
  const lines = [...waiting.slice(0, LINES_NAMED).map((cut) => cut.lines), ...(waiting[LINES_NAMED] ? ['…'] : [])];
  return `${counted(rowsIn(waiting), 'row')} for ${manifest.method} ${manifest.url} in the delivery ${manifest.id} (among ${lines.join('; ')})`;
}

function refuseUndecided(undecided: readonly Finding[], { dropRequests = [] }: RequestChoice): void {
  if (undecided.length === 0) return;
  const ids = [...dropRequests, ...undecided.map(({ delivery }) => delivery.manifest.id)].join();
  throw new Failure(
    'undelivered',
    `rows about the object are not delivered yet: ${undecided.map(describe).join(', ')}`,
    {
      hint: `send them first with \`finishline deliver\`; or --drop-requests ${ids} erases just those rows, which then never arrive; or --keep-requests leaves them`,
    },
  );
}

export interface RequestsPlan {
  readonly steps: readonly RequestsStep[];
  readonly rows: number;
  readonly left: readonly Left[];
}

/** Fails where rows about the subject wait, and `choice` does not say what becomes of them. */
export async function planRequests(
  home: string,
  subject: Subject,
  linkNames: readonly string[],
  choice: RequestChoice,
): Promise<RequestsPlan> {
  const { deliveries, unreadable } = await listDeliveries(home);
  const isDropped = ({ delivery }: Finding): boolean => choice.dropRequests?.includes(delivery.manifest.id) ?? false;
  for (const id of choice.dropRequests ?? []) requireDelivery(deliveries, id);
  const left: Left[] = unreadable.map(({ message, details }) => ({ what: message, remedy: details.hint as string }));
  const findings: Finding[] = [];
  for (const delivery of deliveries) findings.push(await search(delivery, subject, linkNames));
  const kept = findings.filter((finding) => finding.waiting.length > 0 && !isDropped(finding));
  if (!choice.keepRequests) refuseUndecided(kept, choice);

  const steps: RequestsStep[] = [];
  for (const finding of findings) {
    const { delivery, doubtful, hasLeftovers } = finding;
    const { id, rows } = delivery.manifest;
    const remedy = `\`finishline deliver ${id}\` sends them, and with --give-up-all drops all rows of that delivery`;
    if (kept.includes(finding)) left.push({ what: describe(finding), remedy });
    if (doubtful > 0) {
      left.push({ what: `${counted(doubtful, 'row')} in the delivery ${id} that may be another thing's`, remedy });
    }
    const cuts = isDropped(finding)
      ? finding.waiting.map(({ request, rows, places }) => ({ request, rows, places }))
      : [];
    const replies = [...finding.replies, ...finding.waiting.map(({ request }) => request)];
    if (replies.length === 0 && !hasLeftovers) continue;
    steps.push({
      kind: 'requests',
      file: path.relative(home, delivery.folder),
      cuts,
      rows: rows - rowsIn(cuts),
      replies,
    });
  }
  return { steps, rows: rowsIn(steps.flatMap(({ cuts }) => cuts)), left };
}

function afterCut(request: StoredRequest, cut: Cut | undefined): StoredRequest[] {
  // With fewer rows, it has been cut already.
  if (cut?.rows !== request.rows) return [request];
  const batch = batchOf(request);
  const rows = cut.rows - cut.places.length;
  if (rows === 0 || !batch) return [];
  const text = batch.bodyOf(batch.rows.filter((_, place) => !cut.places.includes(place)));
  return [{ ...request, rows, content: { ...(request.content as object), text } }];
}

/** Each entry counts the rows that its request has now. One that has none left is given up. */
async function rewriteProgress(folder: string, cuts: ReadonlyMap<number, Cut>, replies: Set<number>): Promise<void> {
  const entries: Entry[] = [];
  for await (const entry of entriesIn(folder)) {
    const cut = cuts.get(entry.request);
    const reason = entry.reason !== undefined && replies.has(entry.request) ? FORGOTTEN : entry.reason;
    entries.push({ ...entry, rows: cut ? cut.rows - cut.places.length : entry.rows, reason });
  }
  for (const { request, rows, places } of cuts.values()) {
    if (rows === places.length) entries.push({ request, state: 'given-up', rows: 0 });
  }
  await replaceEntries(folder, entries);
}

async function cutDelivery({ folder, manifest }: Delivery, step: RequestsStep): Promise<void> {
  const delivery = { folder, manifest: { ...manifest, rows: step.rows } };
  const cuts = new Map(step.cuts.map((cut) => [cut.request, cut]));
  for (const draft of await draftsIn(folder)) await fs.rm(draft);
  await rewriteProgress(folder, cuts, new Set(step.replies));
  await writeManifest(delivery);
  const progress = await Progress.read(delivery);
  if (progress.waiting + progress.rows.refused === 0) return removeDelivery(folder);
  for (let segment = 0; segment < manifest.segments; segment++) {
    const file = segmentOf(folder, segment);
    const before = await readSegment(file);
    if (!before.some(({ number }) => cuts.has(number) || progress.isSettled(number))) continue;
    const after = before.flatMap((one) => (progress.isSettled(one.number) ? [] : afterCut(one, cuts.get(one.number))));
    await replaceSegment(file, after);
  }
}

/** The other rows keep their requests, and those their idempotency keys. It can be repeated. */
export async function forgetRequests(folder: string, step: RequestsStep): Promise<void> {
  const release = await acquire(deliveryLockOf(folder));
  try {
    const delivery = await readDelivery(folder);
    await (delivery ? cutDelivery(delivery, step) : removeDelivery(folder));
  } finally {
    await release();
  }
}

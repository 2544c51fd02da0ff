import { type Batch, fileOf } from '../../core/batch/batch.js';
import { type Diagnostic, Failure } from '../../core/diagnostics/problems.js';
import { type GraphNode, REJECTS_PORT } from '../../graph/graph.js';
import type { Publication } from '../../sdk/action/run-context.js';
import { Inbox } from './inbox.js';
import type { NodeReport } from '../report.js';
import type { Setting } from '../services/service.js';
import type { StepResult } from '../stage/step-result.js';

// A preview shows bad rows and goes on, but not through a whole file of them.
const BAD_ROWS_IN_A_PREVIEW = 100;
const MOST_NOTES = 30;

export interface NodeHooks {
  onRows(node: NodeRun, port: string, batch: Batch): Promise<void>;
  warn(diagnostic: Diagnostic): void;
}

/** One node during one run: its counts, its inbox, where its rows go, and the rules for its bad rows. */
export class NodeRun {
  status: NodeReport['status'] = 'waiting';
  in = 0;
  out = 0;
  rejected = 0;
  readonly counts: Record<string, number> = {};
  private readonly notes: string[] = [];
  publication: Publication = {};
  progress?: { done: number; total: number };
  readonly inbox: Inbox;
  /** The stage before it does the work of its feed and counts its rows, and its inbox gets what the feed gives. */
  isFedByStage = false;
  outlets: { readonly port: string; readonly inbox: Inbox; readonly lane: string }[] = [];
  /** Never rejects: who waits for it also listens to the run's signal. */
  readonly succeeded: Promise<void>;
  private announceSuccess = (): void => {};
  /** For a node whose rows decide its columns. It never rejects either. */
  readonly hasColumns: Promise<void>;
  announceColumns = (): void => {};
  /** Its input was not read to the end, since it had all the rows that it passes on. */
  stoppedEarly = false;
  private accepted?: number;
  private firstBadRow?: { file: string; line: number; text: string };

  constructor(
    readonly node: GraphNode,
    private readonly setting: Setting,
    private readonly takesRejects: boolean,
    private readonly hooks: NodeHooks,
  ) {
    this.inbox = new Inbox(
      setting.signal,
      () => setting.folder('spill'),
      (rows) => (this.in += this.isFedByStage ? 0 : rows),
    );
    this.succeeded = new Promise((resolve) => (this.announceSuccess = resolve));
    this.hasColumns = new Promise((resolve) => (this.announceColumns = resolve));
  }

  count(name: string, amount: number): void {
    this.counts[name] = (this.counts[name] ?? 0) + amount;
  }

  note(text: string): void {
    if (this.notes.length < MOST_NOTES && !this.notes.includes(text)) this.notes.push(text);
  }

  /** Counts a result and sends its rows on. */
  async take({ taken, out, accepted, counts, notes, rows }: StepResult): Promise<void> {
    const rejects = rows[REJECTS_PORT] as Batch | undefined;
    this.out += out;
    this.rejected += rejects?.length ?? 0;
    this.in += this.node.inputs.length === 0 ? out + (rejects?.length ?? 0) : taken;
    for (const text of notes ?? []) this.note(text);
    if (accepted !== undefined) this.accepted = (this.accepted ?? 0) + accepted;
    for (const [name, amount] of Object.entries(counts)) this.count(name, amount);
    for (const [port, batch] of Object.entries(rows)) await this.hooks.onRows(this, port, batch);
    if (rejects) this.judge(rejects);
    for (const { port, inbox, lane } of this.outlets) if (rows[port]) await inbox.push(lane, rows[port]);
  }

  /** Applies the rules that need the final counts. */
  conclude(): void {
    // A preview has warned already, and is how one looks at such rows.
    if (this.setting.mode === 'preview') return;
    const judged = this.accepted === undefined ? this.in : this.accepted + this.rejected;
    const { maxRejects } = this.node;
    if (this.rejected > 0 && this.rejected >= judged) {
      throw this.failure('all-rejected', `every row was rejected (${this.rejected})`);
    }
    if (typeof maxRejects === 'string' && this.rejected * 100 > parseFloat(maxRejects) * judged) {
      throw this.failure(
        'too-many-rejects',
        `${this.rejected} of ${judged} rows were rejected, and maxRejects is ${maxRejects}`,
      );
    }
  }

  succeed(): void {
    this.status = 'succeeded';
    for (const { inbox, lane } of this.outlets) inbox.end(lane);
    this.announceSuccess();
  }

  report(): NodeReport {
    const { status, out, rejected } = this;
    const notes = this.notes.map((note) => this.setting.secrets.mask(note));
    return { action: this.node.action, status, in: this.in, out, rejected, counts: { ...this.counts }, notes };
  }

  private judge(rejects: Batch): void {
    const isFirst = !this.firstBadRow;
    const errors = rejects.columns[rejects.columns.length - 3];
    this.firstBadRow ??= { file: fileOf(rejects, 0), line: rejects.origins.lines[0], text: String(errors[0]) };
    const { id, maxRejects, hasRejectsTaken, document } = this.node;
    if (!this.takesRejects) {
      const { file, line, text } = this.firstBadRow;
      const port = `"${id.slice(document.prefix.length)}.rejects"`;
      const way = `with a node that has "from": ${port}${document.prefix && ` in ${document.label}, or an output for it`}`;
      const hint = hasRejectsTaken
        ? `in a run, it goes to "${id}.rejects"`
        : `mend the row, or say where bad rows go, ${way}`;
      const message = `node "${id}" cannot take the row at ${file}:${line}: ${text}`;
      if (this.setting.mode !== 'preview' || this.rejected - rejects.length > BAD_ROWS_IN_A_PREVIEW) {
        throw new Failure('bad-row', message, { file, line, hint });
      }
      if (isFirst) this.hooks.warn({ severity: 'warning', code: 'bad-row', message, file, line, node: id, hint });
    } else if (typeof maxRejects === 'number' && this.rejected > maxRejects) {
      throw this.failure('too-many-rejects', `more rows were rejected than maxRejects allows (${maxRejects})`);
    }
  }

  private failure(code: string, message: string): Failure {
    const { file, line, text } = this.firstBadRow ?? {};
    return new Failure(code, `${message}; the first is at ${file}:${line}: ${text}`, { file, line });
  }
}

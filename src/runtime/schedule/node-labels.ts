import { type Labels, MARKING_COLUMN, unionOfAll, unionOfLabels } from '../../core/batch/labels.js';
import { findField } from '../../core/diagnostics/names.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import type { Publication } from '../../sdk/action/run-context.js';
import type { InputFile } from '../../sdk/services/files.js';
import { realPathOf } from '../files/paths.js';
import { looksUpRowByRow } from '../stage/row-by-row.js';
import type { NodeWorld } from '../services/services.js';
import type { TakenLabels } from '../stage/taken-labels.js';

/** What NodeLabels needs to know of the run. */
interface RunFacts {
  prepared(id: string): PreparedNode | undefined;
  publicationOf(id: string): Publication;
  waits(id: string, other: string): boolean;
  /** The files that the run writes. */
  outputs(): readonly { readonly path: string; readonly node: string }[];
  /** Hears that a node reads a file which these nodes wrote. */
  onReread(id: string, file: { label: string; realPath: string }, writers: readonly string[]): void;
}

/** The labels of a node that has ended. `unstated` are those that the `_marking` column in its file leaves out. */
type FinalLabels = TakenLabels & { readonly added: Labels };

interface Contacts {
  all: Labels;
  unstated: Labels;
  /** The nodes that wrote the files it reads. */
  readonly fileWriters: Set<string>;
  /** The nodes that write to the stream it opened. */
  readonly streamWriters: Set<string>;
}

/**
 * The labels that reach each node of a run, and so those that the runner adds to its rows. It is the default that keeps
 * an action from leaking by omission: only a plan with `tracksOrigins` is trusted to tell its rows apart.
 */
export class NodeLabels {
  private readonly contacts = new Map<string, Contacts>();
  private readonly finals = new Map<string, FinalLabels>();

  constructor(private readonly run: RunFacts) {}

  takes(id: string, taken: TakenLabels | undefined): void {
    if (!taken) return;
    const contacts = this.contactsOf(id);
    contacts.all = unionOfLabels(contacts.all, taken.all);
    contacts.unstated = unionOfLabels(contacts.unstated, taken.unstated);
  }

  /** Labels that come by no column `_marking`. */
  meets(id: string, labels: Labels): void {
    if (labels !== '') this.takes(id, { all: labels, unstated: labels });
  }

  /** The same world, which tells when the node reads a file that another wrote. No query sees a table that the run wrote. */
  watching(id: string, world: NodeWorld): NodeWorld {
    const list: NodeWorld['files']['list'] = async (...args) => {
      const found = await world.files.list(...args);
      await this.readsFiles(id, found);
      return found;
    };
    return { ...world, files: { ...world.files, list } };
  }

  private async readsFiles(id: string, files: readonly Pick<InputFile, 'path' | 'label'>[]): Promise<void> {
    const awaited = this.run.outputs().filter(({ node }) => this.run.waits(id, node));
    if (awaited.length === 0) return;
    const writersByFile = new Map<string, string[]>();
    for (const { node, path } of awaited) {
      const realPath = await realPathOf(path);
      const writers = [node, ...this.contactsOf(node).streamWriters].filter((writer) => this.run.waits(id, writer));
      writersByFile.set(realPath, [...(writersByFile.get(realPath) ?? []), ...writers]);
    }
    const realPaths = await Promise.all(files.map(({ path }) => realPathOf(path)));
    for (const [index, realPath] of realPaths.entries()) {
      const writers = writersByFile.get(realPath);
      if (!writers) continue;
      for (const writer of writers) this.contactsOf(id).fileWriters.add(writer);
      this.run.onReread(id, { label: files[index].label, realPath }, writers);
    }
  }

  writesToStream(id: string, opener: string): void {
    this.contactsOf(opener).streamWriters.add(id);
  }

  takenBy(id: string): Labels {
    return this.contactsOf(id).all;
  }

  /** What each row that the node gives or stores takes, beside the labels that it has. */
  addedTo(id: string): Labels {
    const node = this.run.prepared(id);
    if (!node) return '';
    const { plan, action, usage } = node;
    const { all, fileWriters } = this.contactsOf(id);
    const givesMarkings = plan.tracksOrigins && action.inputs === 'none' && findField(plan.schema, MARKING_COLUMN) >= 0;
    const ofFiles = action.writesObjects || givesMarkings ? 'unstated' : 'all';
    return unionOfAll([
      // The runner itself passes on the rows of an encoded writer.
      plan.tracksOrigins || plan.kind === 'encoded' ? '' : all,
      ...[...fileWriters].map((writer) => this.finalOf(writer)[ofFiles]),
      ...[...usage.nodes].map((publisher) => this.publishedTo(node, publisher)),
    ]);
  }

  /** Counts have no labels. */
  private publishedTo(reader: PreparedNode, publisher: string): Labels {
    const { variables = {}, lookup } = this.run.publicationOf(publisher);
    if (Object.keys(variables).length === 0 && !lookup) return '';
    const isByRow = Object.keys(variables).length === 0 && lookup?.labels && looksUpRowByRow(reader.plan);
    return this.finalOf(publisher)[isByRow ? 'added' : 'all'];
  }

  private finalOf(id: string): FinalLabels {
    let final = this.finals.get(id);
    if (!final) {
      const [taken, added] = [this.contactsOf(id), this.addedTo(id)];
      const all = unionOfLabels(taken.all, added);
      const unstated = this.run.prepared(id)?.plan.tracksOrigins ? unionOfLabels(taken.unstated, added) : all;
      this.finals.set(id, (final = { all, unstated, added }));
    }
    return final;
  }

  private contactsOf(id: string): Contacts {
    let contacts = this.contacts.get(id);
    if (!contacts) {
      contacts = { all: '', unstated: '', fileWriters: new Set(), streamWriters: new Set() };
      this.contacts.set(id, contacts);
    }
    return contacts;
  }
}

import type { Batch, Origins } from '../../core/batch/batch.js';
import { openMark, withMarks } from '../../core/batch/trails.js';
import type { Checker } from '../../graph/check/checker.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import type { NodeSet } from '../../graph/node-set.js';
import { objectWritersOf } from '../../graph/plan/slice.js';
import type { Recipe } from '../../objects/provenance/recipe.js';
import type { Demand, LineKeeper } from '../../sdk/action/run-context.js';
import { realPathOf } from '../files/paths.js';
import { recipeOf } from './recipe.js';
import { WrittenLines } from './written-lines.js';

/** A file that a node reads, and that this run wrote. Its lines are unknown if the writer cannot tell them. */
interface Reread {
  readonly writer: string;
  readonly lines?: WrittenLines;
}

/** Which nodes of a run keep trails, and how a trail goes on through a file that the run writes and then reads. */
export class NodeTrails {
  private readonly writers: readonly string[];
  /** The nodes whose rows may end in objects, and those among them that end before a writer of objects starts. */
  private readonly traced: readonly NodeSet[];
  private readonly awaited: readonly NodeSet[];
  /** By node, and then by real path. */
  private readonly written = new Map<string, Map<string, WrittenLines>>();
  /** By node, and then by the file's label. */
  private readonly rereads = new Map<string, Map<string, Reread>>();

  constructor(
    private readonly checker: Checker,
    private readonly mask: (text: string) => string,
  ) {
    this.writers = objectWritersOf(checker.graph).map(({ id }) => id);
    this.awaited = this.writers.map((id) => checker.relationsOf(id).waitsFor);
    this.traced = this.writers.map((id, at) => checker.relationsOf(id).upstream.with([id], [this.awaited[at]]));
  }

  /** Adds what `store why` wants of the node. */
  demandOf(id: string, demand: Demand): Demand {
    if (!this.traced.some((nodes) => nodes.has(id))) return demand;
    return { ...demand, trails: true, writtenLines: this.awaited.some((nodes) => nodes.has(id)) };
  }

  async lineKeeper(id: string, path: string, firstLine: number): Promise<LineKeeper> {
    const [real, lines] = [await realPathOf(path), new WrittenLines(firstLine)];
    this.written.set(id, (this.written.get(id) ?? new Map<string, WrittenLines>()).set(real, lines));
    return (origins, heights) => lines.add(origins, heights);
  }

  /** The node reads a file that these nodes wrote. */
  reads(id: string, file: { readonly label: string; readonly realPath: string }, writers: readonly string[]): void {
    if (!this.traced.some((nodes) => nodes.has(id))) return;
    const writer = writers[writers.length - 1];
    const lines = writers.length === 1 ? this.written.get(writer)?.get(file.realPath) : undefined;
    this.rereads.set(id, (this.rereads.get(id) ?? new Map<string, Reread>()).set(file.label, { writer, lines }));
  }

  /** Whether it reads such a file, or that one. Only the coordinator can then complete the trails of its rows. */
  rereadsFile(id: string, label?: string): boolean {
    return label === undefined ? this.rereads.has(id) : this.rereads.get(id)?.has(label) === true;
  }

  /** Rows that the node has read from files, with the rows that were written there in their trails. */
  withWrittenRows(id: string, batch: Batch): Batch {
    const rereads = this.rereads.get(id);
    if (!rereads) return batch;
    const { file, lines } = batch.origins;
    const starts = new Map([...rereads.values()].map(({ writer }) => [writer, openMark(id, 'written', writer)]));
    const bare: Origins = { ...batch.origins, trails: '' };
    const origins = withMarks(bare, (row) => {
      const reread = rereads.get(typeof file === 'string' ? file : file[row]);
      return reread ? `${starts.get(reread.writer)}${reread.lines?.rowAt(lines[row]) ?? ',null'}]` : '';
    });
    return { ...batch, origins };
  }

  recipeOf(id: string, properties: readonly string[], from: 'input' | 'files'): Recipe {
    const facts = {
      graph: this.checker.graph,
      prepared: (node: string) => this.checker.prepared.get(node) as PreparedNode,
      writersFor: (node: string) => [
        ...new Set([...(this.rereads.get(node)?.values() ?? [])].map((one) => one.writer)),
      ],
      mask: this.mask,
    };
    return recipeOf(facts, id, properties, from);
  }
}

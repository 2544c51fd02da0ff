import { Failure } from '../../core/diagnostics/problems.js';
import { changedInput } from '../../core/disk/file-range.js';
import { follows } from '../../graph/order.js';
import type { NodeView } from '../services/service.js';
import { inGroups } from './in-groups.js';
import type { VersionedFile } from './input-file.js';
import { realPathOf } from './paths.js';
import type { Part } from './targets.js';

/** The files that each node has been given, as they were when it first saw them, which may be in the check. */
export class Reads {
  private readonly byNode = new Map<string, { node: NodeView; files: Map<string, VersionedFile> }>();

  add(node: NodeView, found: readonly VersionedFile[]): void {
    const files = this.byNode.get(node.id)?.files ?? new Map<string, VersionedFile>();
    this.byNode.set(node.id, { node, files });
    for (const file of found.filter(({ isPrivate }) => !isPrivate)) {
      const first = files.get(file.path) ?? file;
      if (first.version !== file.version) throw changedInput(file.label);
      files.set(file.path, first);
    }
  }

  of(node: string): VersionedFile[] {
    return [...(this.byNode.get(node)?.files.values() ?? [])];
  }

  /** When a node ends. This covers the readers that give a file's name to a library. */
  async refuseChanged({ id }: NodeView): Promise<void> {
    await inGroups([...(this.byNode.get(id)?.files.values() ?? [])], async (file) => {
      if (await file.hasChanged()) throw changedInput(file.label);
    });
  }

  /** Under the finish line's locks, for the files that the run both reads and writes. */
  async refuseStale(parts: readonly Part[]): Promise<void> {
    for (const { node, files } of parts.length > 0 ? this.byNode.values() : []) {
      for (const file of files.values()) {
        const target = await realPathOf(file.path);
        for (const part of parts.filter((part) => part.target === target)) {
          refuseUnordered(node, part);
          if (await file.hasChanged()) throw lostUpdate(node, part);
        }
      }
    }
  }
}

/** A node that does not wait for the writer of its file gets the last run's rows, which only an order can show is meant. */
function refuseUnordered(reader: NodeView, { node: writer, label }: Part): void {
  if (reader.id === writer.id || reader.waitsFor.has(writer.id) || follows(writer, reader.id)) return;
  throw new Failure('stale-read', `node "${reader.id}" read the old ${label}, which node "${writer.id}" writes anew`, {
    hint: `give "${reader.id}" "after": ["${writer.id}"] to read the new file, or the other way round to read the old one`,
  });
}

const lostUpdate = (reader: NodeView, { node: writer, label }: Part): Failure =>
  new Failure(
    'stale-read',
    `node "${writer.id}" will not write ${label}: it has changed since "${reader.id}" read it`,
    {
      hint: 'another run or program has written it; run again',
    },
  );

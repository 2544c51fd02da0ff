import { Failure } from '../../data/problems.js';
import type { NodeView } from '../service.js';
import { realPathOf } from './paths.js';
import type { Part } from './targets.js';

export interface Read {
  readonly node: NodeView;
  readonly path: string;
}

const follows = ({ id, upstream, waitsFor }: NodeView, other: NodeView): boolean =>
  id === other.id || upstream.has(other.id) || waitsFor.has(other.id);

/** A node that does not wait for the writer of its file gets the last run's rows, which only an order can show is meant. */
export async function refuseStaleReads(reads: readonly Read[], parts: readonly Part[]): Promise<void> {
  for (const { node, path } of parts.length > 0 ? reads : []) {
    const target = await realPathOf(path);
    const part = parts.find(
      (part) => part.target === target && !node.waitsFor.has(part.node.id) && !follows(part.node, node),
    );
    if (!part) continue;
    const [reader, writer] = [node.id, part.node.id];
    throw new Failure('stale-read', `node "${reader}" read the old ${part.label}, which node "${writer}" writes anew`, {
      hint: `give "${reader}" "after": ["${writer}"] to read the new file, or the other way round to read the old one`,
    });
  }
}

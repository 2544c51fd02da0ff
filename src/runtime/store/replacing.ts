import { sumOf } from '../../objects/write/plan/change-set.js';
import type { StagedWrite } from '../../objects/write/plan/staged-write.js';
import type { WritePlan } from '../../objects/write/plan/write-plan.js';
import { refuseIncomplete, refuseLargeRemoval, type Replacement } from '../commit/replace-guard.js';
import type { NodeWriter } from './node-writer.js';

const replacers = (all: readonly NodeWriter[]): NodeWriter[] => all.filter(({ options }) => options.mode === 'replace');

const replacementOf = ({ node, options: { force, maxRemoved } }: NodeWriter, target: string): Replacement => ({
  node: node.id,
  target,
  force,
  maxRemoved,
});

/** They write the same source's claims on the same ontology. */
const areAlike = (left: StagedWrite, right: StagedWrite): boolean =>
  left.ontology.name === right.ontology.name && left.source === right.source;

/** Any writer of those claims may have missed rows, and not only the one that replaces them. */
export function refuseIncompleteObjects(all: readonly NodeWriter[]): void {
  for (const writer of replacers(all)) {
    if (writer.writes.length === 0) refuseIncomplete(replacementOf(writer, 'anything'), 0, []);
    for (const write of writer.writes) {
      const writers = all
        .filter(({ writes }) => writes.some((other) => areAlike(write, other)))
        .map(({ node }) => node);
      refuseIncomplete(replacementOf(writer, write.ontology.name), write.staged.rows, writers);
    }
  }
}

/** By the source's claims, whether or not other sources keep the objects. */
export function refuseRemovingManyObjects(all: readonly NodeWriter[], { sets, rejected }: WritePlan): void {
  for (const writer of replacers(all)) {
    for (const write of writer.writes) {
      let [leftOut, kept] = [0, 0];
      for (const { write: other, isStaged, groups } of sets) {
        if (!other || !areAlike(write, other) || other.mode === 'remove') continue;
        const added = sumOf(groups.filter(({ oldClaim }) => oldClaim === null));
        if (isStaged) kept += other.staged.rows - (rejected.get(other.id) ?? 0) - added;
        else leftOut += sumOf(groups);
      }
      refuseLargeRemoval(replacementOf(writer, write.ontology.name), leftOut, leftOut + kept);
    }
  }
}

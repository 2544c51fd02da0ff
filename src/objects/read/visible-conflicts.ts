import { jsonOf } from '../../core/json/index.js';
import { requireStored } from '../ontology/ontology.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import type { Clearance } from '../store/clearance.js';
import { hierarchyOf } from '../store/hierarchy.js';
import type { ReadSession } from '../store/session.js';
import { type Conflict, conflictsOf } from './conflicts.js';
import { guardedLinksOf, shownLinks } from './hidden-links.js';

/** Without its title, which may be a link. */
export type VisibleConflict = Omit<Conflict, 'title'>;

const isDisputed = ({ type, claims }: VisibleConflict): boolean =>
  new Set(claims.filter(({ source }) => source !== EDIT_SOURCE).map(({ value }) => jsonOf(type)(value))).size > 1;

/** `conflictsOf`, without the links to hidden objects and the conflicts that were only over those. */
export async function visibleConflictsOf(
  session: ReadSession,
  name: string,
  property: string | undefined,
  clearance: Clearance,
): Promise<VisibleConflict[]> {
  const { ontologies } = session.catalog;
  const hierarchy = hierarchyOf(session.catalog, requireStored(ontologies, name));
  let found: VisibleConflict[] = [];
  for await (const conflict of (await conflictsOf(session, name, clearance, { property })).conflicts)
    found.push(conflict);
  for (const link of await guardedLinksOf(session, hierarchy, clearance)) {
    const part = hierarchy.key.findIndex(({ column }) => column === link.column);
    if (part >= 0) {
      const shown = await shownLinks(
        session,
        link,
        found.map(({ key }) => key[part]),
      );
      found = found.filter((_, index) => shown[index] !== null);
      continue;
    }
    const isOverLink = (conflict: VisibleConflict): boolean =>
      conflict.property === link.name &&
      requireStored(ontologies, conflict.ontology).ancestry.includes(link.declaredBy);
    const shown = await shownLinks(
      session,
      link,
      found.filter(isOverLink).flatMap(({ claims }) => claims.map(({ value }) => value)),
    );
    let next = 0;
    found = found.flatMap((conflict) => {
      if (!isOverLink(conflict)) return [conflict];
      const claims = conflict.claims
        .map(({ source }) => ({ source, value: shown[next++] }))
        .filter(({ source, value }) => source === EDIT_SOURCE || value !== null);
      return [{ ...conflict, claims }].filter(isDisputed);
    });
  }
  return found;
}

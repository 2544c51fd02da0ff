// The key of a hidden object may also stand beside a link to it: in a kept reply, or in the reason of an edit.
import { jsonOf } from '../../core/json/index.js';
import type { Value } from '../../core/values/values.js';
import { elementOf } from '../ontology/ontology.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import type { Clearance } from '../store/clearance.js';
import type { Hierarchy } from '../store/hierarchy.js';
import type { ReadSession } from '../store/session.js';
import { storedRowsOf } from './claims.js';
import { guardedLinksOf, hiddenTargetsOf, shownLinks } from './hidden-links.js';

export interface HiddenTraces {
  /** Whether a source has ever linked the object to a hidden one. One reply may be behind several of its properties. */
  readonly inReplies: boolean;
  /** The runs of the edits that made such a link. Not those that only kept one, whose editors may not know of it. */
  readonly inReasons: readonly string[];
}

export async function hiddenTracesOf(
  session: ReadSession,
  hierarchy: Hierarchy,
  key: readonly string[],
  clearance: Clearance,
): Promise<HiddenTraces> {
  const links = await guardedLinksOf(session, hierarchy, clearance);
  const rows = links.length > 0 ? await storedRowsOf(session, hierarchy, key) : [];
  let inReplies = false;
  const edits: number[] = [];
  for (const link of links) {
    const index = hierarchy.properties.findIndex(({ column }) => column === link.column);
    const stored: Value[] = rows.map(({ values }) => values[index]);
    const shown = await shownLinks(session, link, stored);
    const keyText = jsonOf(elementOf(link.type));
    const hidden = stored.map((value, at) => hiddenTargetsOf(link, value, shown[at]).map(keyText));
    inReplies ||= rows.some(({ source }, at) => source !== null && source !== EDIT_SOURCE && hidden[at].length > 0);
    for (const [at, { source, from }] of rows.entries()) {
      const run = from[index];
      if (source !== EDIT_SOURCE || run === null) continue;
      const before = hidden[rows.findLastIndex(({ since, until }) => since < run && until !== since)] ?? [];
      if (hidden[at].some((target) => !before.includes(target))) edits.push(run);
    }
  }
  if (edits.length === 0) return { inReplies, inReasons: [] };
  const runs = await session.database.rows(`SELECT run FROM store.runs WHERE number IN (${edits.join()})`);
  return { inReplies, inReasons: runs.flat() as string[] };
}

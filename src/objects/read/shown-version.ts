import type { ReadSession } from '../store/session.js';
import { type FoundObject, requireObject } from './find.js';
import { shownLinkSql, withHiddenKeysSql } from './hidden-links.js';
import { keyFilterOf } from './key-filter.js';
import type { View } from './view.js';

/** `requireObject`, whose `version` leaves out the runs that changed only its links to hidden objects. */
export async function requireShownObject(
  session: ReadSession,
  view: View,
  key: readonly string[],
): Promise<FoundObject> {
  const { hierarchy, familyLinks, familyVersions } = view;
  const object = await requireObject(session, view, key);
  if (familyLinks.length === 0) return object;
  const values = hierarchy.properties.map(({ column }) => {
    const link = familyLinks.find((each) => each.column === column);
    return link ? shownLinkSql(link) : column;
  });
  const { sql, parameters } = keyFilterOf(hierarchy, key);
  const query = `
    SELECT since FROM (SELECT since, row(ontology, removed, marking, ${values.join(', ')}) AS content
      FROM ${withHiddenKeysSql(`(FROM ${familyVersions} WHERE ${sql})`, familyLinks)})
    QUALIFY content IS DISTINCT FROM lag(content) OVER (ORDER BY since) ORDER BY since DESC LIMIT 1`;
  const [[version]] = (await session.database.rows(query, parameters)) as [number][];
  return { ...object, version };
}

import { jsonOf } from '../../../core/json/index.js';
import { formatIsoTimestamp } from '../../../core/time/calendar.js';
import { isNested } from '../../../core/values/cast.js';
import { formatType } from '../../../core/values/types.js';
import { EDIT_SOURCE } from '../../../objects/ontology/sources.js';
import { rankedClaims, standingAfter, storedRowsOf, winnerOf } from '../../../objects/read/claims.js';
import { objectOf } from '../../../objects/read/find.js';
import { followLink, historyOf, linksOfObject, type Page, type Version } from '../../../objects/read/index.js';
import { linkNameOf } from '../../../objects/read/links.js';
import { viewOf } from '../../../objects/read/view.js';
import type { Clearance } from '../../../objects/store/clearance.js';
import { propertiesOf } from '../../../objects/store/hierarchy.js';
import type { Session } from '../../../objects/store/session.js';
import { shownText } from '../../../objects/store/shown-text.js';
import { cellOf } from '../../cells.js';
import { LINKS_A_PAGE } from '../../page-sizes.js';
import type { RequestOf } from '../../protocol.js';
import type { Key, LinkPage, ObjectDetails, ObjectVersion } from '../../store-protocol.js';
import { shownDifference } from './differences.js';

const textsOf = ({ ontology, marking, schema, values }: Version): Map<string, string | null> =>
  new Map([
    ...schema.map(({ name, type }, index) => [name, shownText(type, values[index])] as const),
    ['_marking', marking],
    ['_ontology', ontology],
  ]);

function shownVersion(version: Version, index: number, versions: readonly Version[]): ObjectVersion {
  const { run, time, change, source, undoes, editor, reason } = version;
  const [before, after] = [
    textsOf(change === 'changed' ? (versions[index - 1] ?? version) : version),
    textsOf(version),
  ];
  const differences = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) =>
    shownDifference(name, before.get(name) ?? null, after.get(name) ?? null),
  );
  return { run, time: formatIsoTimestamp(time), change, source, undoes, editor, reason, differences };
}

/** `name` is the object's own ontology. */
async function currentOf(
  session: Session,
  clearance: Clearance,
  name: string,
  key: Key,
): Promise<ObjectDetails['current']> {
  const view = await viewOf(session, name, clearance);
  const { ontology, hierarchy } = view;
  const found = await objectOf(session, view, key);
  if (!found) return undefined;
  const standing = standingAfter(await storedRowsOf(session, hierarchy, key));
  const properties = propertiesOf(hierarchy, ontology).map((property, at) => {
    const { type } = property;
    const [value, index] = [found.values[at], hierarchy.properties.indexOf(property)];
    const claims = rankedClaims(standing, ontology, property, index);
    const said = claims.flatMap(({ source, values }) =>
      source === EDIT_SOURCE ? [] : (shownText(type, values[index]) ?? []),
    );
    return {
      name: property.name,
      type: formatType(type),
      value: cellOf(type, value),
      text: value !== null && isNested(type) ? jsonOf(type)(value) : shownText(type, value),
      isKey: hierarchy.key.includes(property),
      source: winnerOf(claims, index)?.source ?? undefined,
      isDisputed: new Set(said).size > 1,
    };
  });
  const { title, version } = found;
  return { ontology: name, key: found.key, title, version, marking: found.values.at(-1) as string, properties };
}

const linkPageOf = ({ objects, total = 0 }: Page): LinkPage => ({
  objects: objects.map(({ ontology, key, title }) => ({ ontology, key, title })),
  total,
});

export async function object(
  session: Session,
  clearance: Clearance,
  { ontology, key }: RequestOf<'object'>,
): Promise<ObjectDetails> {
  const { versions, withheld } = await historyOf(session, ontology, key, clearance);
  const own = versions.at(-1)?.ontology;
  const current = own === undefined ? undefined : await currentOf(session, clearance, own, key);
  const pages = current && (await linksOfObject(session, current.ontology, key, LINKS_A_PAGE, clearance));
  return {
    current,
    versions: versions.map(shownVersion).reverse(),
    withheld,
    links: (pages ?? []).map(({ page, ...end }) => ({ ...end, ...linkPageOf(page) })).filter(({ total }) => total > 0),
  };
}

export async function links(
  session: Session,
  clearance: Clearance,
  { ontology, key, link, offset }: RequestOf<'links'>,
): Promise<LinkPage> {
  return linkPageOf(
    await followLink(session, ontology, key, linkNameOf(link), { offset, limit: LINKS_A_PAGE, count: true }, clearance),
  );
}

import { elementOf } from '../../../objects/ontology/ontology.js';
import { targetsOf } from '../../../objects/read/hidden-links.js';
import { conflictsOf, findObjects, listOntologies, type Page, pointsOf } from '../../../objects/read/index.js';
import { objectsAcross } from '../../../objects/read/links.js';
import type { ObjectName } from '../../../objects/read/object-name.js';
import type { Clearance } from '../../../objects/store/clearance.js';
import type { Session } from '../../../objects/store/session.js';
import { cellOf, cellsOf, columnsOf } from '../../cells.js';
import { LINKS_A_CELL } from '../../page-sizes.js';
import type { Cell, RequestOf } from '../../protocol.js';
import type { Listing, Named, ObjectPage, Points, ShownConflict, StoredOntology } from '../../store-protocol.js';
import { requestOf } from './selection.js';

export const DEFAULT_LIMIT = 100;

export const namedOf = ({ ontology, keyTexts: key, title }: ObjectName): Named => ({ ontology, key, title });

export async function ontologies(session: Session, clearance: Clearance): Promise<StoredOntology[]> {
  return (await listOntologies(session, clearance)).map(({ ontology, objects, withheld }) => ({
    name: ontology.name,
    description: ontology.declaration.description,
    parent: ontology.ancestry[1],
    objects,
    withheld,
    properties: columnsOf(ontology.properties),
  }));
}

async function linkedFrom(
  session: Session,
  clearance: Clearance,
  { ontology, objects }: Page,
): Promise<ObjectPage['targets']> {
  const targets: [string, [Cell, Named][]][] = [];
  for (const [index, property] of ontology.properties.entries()) {
    const { name, type, link } = property;
    if (link === undefined) continue;
    const keys = objects.flatMap(({ values }) => targetsOf(property, values[index]).slice(0, LINKS_A_CELL));
    const linked = await objectsAcross(session, property, keys, clearance);
    targets.push([
      name,
      linked.map(([value, { key, title }]) => [cellOf(elementOf(type), value), { ontology: link, key, title }]),
    ]);
  }
  return Object.fromEntries(targets);
}

export async function objects(
  session: Session,
  clearance: Clearance,
  request: RequestOf<'objects'>,
): Promise<ObjectPage> {
  const { ontology, offset, limit } = request;
  const page = await findObjects(
    session,
    ontology,
    { ...requestOf(session, request), offset, limit, count: true },
    clearance,
  );
  return {
    columns: columnsOf(page.schema),
    rows: page.objects.map(({ values }) => cellsOf(page.schema, values)),
    keys: page.objects.map(({ key }) => key),
    matches: page.total ?? 0,
    targets: await linkedFrom(session, clearance, page),
  };
}

export const points = (session: Session, clearance: Clearance, request: RequestOf<'points'>): Promise<Points> =>
  pointsOf(session, request.ontology, { ...requestOf(session, request), limit: request.limit }, clearance);

/** `found` has one more than `limit`, if there is one. */
export async function listingOf<Found, Item>(
  found: AsyncIterable<Found>,
  { limit, withheld }: { limit: number; withheld: number },
  show: (one: Found) => Item,
): Promise<Listing<Item>> {
  const items: Item[] = [];
  for await (const one of found) items.push(show(one));
  return { items: items.slice(0, limit), hasMore: items.length > limit, withheld };
}

export async function conflicts(
  session: Session,
  clearance: Clearance,
  request: RequestOf<'conflicts'>,
): Promise<Listing<ShownConflict>> {
  const { ontology, property, offset, limit = DEFAULT_LIMIT } = request;
  const { conflicts: found, withheld } = await conflictsOf(session, ontology, clearance, {
    property,
    offset,
    limit: limit + 1,
  });
  return listingOf(found, { limit, withheld }, (conflict) => ({
    ...namedOf(conflict),
    property: conflict.property,
    claims: conflict.claims.map(({ source, value }) => ({ source, value: cellOf(conflict.type, value) })),
  }));
}

import { formatIsoTimestamp } from '../../core/time/calendar.js';
import { formatType } from '../../core/values/types.js';
import type { Clearance } from '../../objects/store/clearance.js';
import {
  findObjects,
  historyOf,
  linksOfObject,
  listOntologies,
  pointsOf,
  type Version,
} from '../../objects/read/index.js';
import type { Session } from '../../objects/store/session.js';
import { cellOf, cellsOf, columnsOf } from '../cells.js';
import type { ObjectDetails, ObjectPage, ObjectVersion, Points, RequestOf, StoredOntology } from '../protocol.js';

const LINKED_KEYS = 50;

export async function ontologies(session: Session, clearance: Clearance): Promise<StoredOntology[]> {
  return (await listOntologies(session, clearance)).map(({ ontology, objects, withheld }) => ({
    name: ontology.name,
    description: ontology.declaration.description,
    parent: ontology.ancestry[1],
    objects,
    withheld,
    hasPoints: ontology.properties.some(({ type }) => type.kind === 'GEOPOINT'),
  }));
}

export async function objects(
  session: Session,
  clearance: Clearance,
  request: RequestOf<'objects'> & { sortBy?: string; descending?: boolean },
): Promise<ObjectPage> {
  const { ontology, sortBy, descending } = request;
  const order = sortBy === undefined ? [] : [{ property: sortBy, descending }];
  const page = await findObjects(session, ontology, { ...request, order, count: true }, clearance);
  return {
    columns: columnsOf(page.schema),
    rows: page.objects.map(({ values }) => cellsOf(page.schema, values)),
    keys: page.objects.map(({ key }) => key),
    matches: page.total ?? 0,
  };
}

export const points = (session: Session, clearance: Clearance, request: RequestOf<'points'>): Promise<Points> =>
  pointsOf(session, request.ontology, request, clearance);

const shownVersion = ({ schema, values, time, ...rest }: Version): ObjectVersion => ({
  ...rest,
  time: formatIsoTimestamp(time),
  values: schema.map(({ name, type }, index) => ({ name, type: formatType(type), value: cellOf(type, values[index]) })),
});

export async function object(
  session: Session,
  clearance: Clearance,
  { ontology, key }: RequestOf<'object'>,
): Promise<ObjectDetails> {
  const { versions, withheld } = await historyOf(session, ontology, key, clearance);
  const links = ((await linksOfObject(session, ontology, key, LINKED_KEYS, clearance)) ?? [])
    .map(({ page, ...end }) => ({ ...end, keys: page.objects.map((other) => other.key), objects: page.total ?? 0 }))
    .filter((link) => link.objects > 0);
  return { versions: versions.map(shownVersion).reverse(), withheld, links };
}

import { findField, nameHint, namesOf } from '../../core/diagnostics/names.js';
import { Mistake, quote } from '../../core/diagnostics/problems.js';
import { arrayOf } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { elementOf, type Ontologies, type Ontology, type Property, requireStored } from '../ontology/ontology.js';
import type { Clearance } from '../store/clearance.js';
import type { ReadSession } from '../store/session.js';
import {
  type FoundObject,
  keyValueOf,
  objectOf,
  type Page,
  pageOf,
  type PageRequest,
  requireObject,
  type Restriction,
} from './find.js';
import { keyAsLinkSql, targetsOf } from './hidden-links.js';
import { requireColumn, type View, viewOf } from './view.js';

/** A property of the object's own, or with `from` a property of that ontology which points at the object. */
export interface LinkName {
  readonly property: string;
  readonly from?: string;
}

export interface LinkEnd {
  readonly direction: 'out' | 'in';
  readonly property: string;
  /** The ontology at the other end. */
  readonly ontology: string;
}

export interface LinkedPage extends LinkEnd {
  readonly page: Page;
}

/** Whether one object can be of both. */
const areRelated = (left: Ontology, right: Ontology): boolean =>
  left.ancestry.includes(right.name) || right.ancestry.includes(left.name);

/** The links that an object of the ontology has, and those that may point at it. */
export function linkEndsOf(ontologies: Ontologies, ontology: Ontology): LinkEnd[] {
  const outgoing = ontology.properties.flatMap(({ name, link }): LinkEnd[] =>
    link === undefined ? [] : [{ direction: 'out', property: name, ontology: link }],
  );
  const incoming = ontologies.flatMap((source) =>
    source.declaration.properties
      .filter(({ link }) => link !== undefined && areRelated(requireStored(ontologies, link), ontology))
      .map(({ name }): LinkEnd => ({ direction: 'in', property: name, ontology: source.name })),
  );
  return [...outgoing, ...incoming];
}

/** The ontology whose property it is, and the property. */
function requireLink(ontologies: Ontologies, ontology: Ontology, { property, from }: LinkName): [Ontology, Property] {
  const owner = from === undefined ? ontology : requireStored(ontologies, from);
  const links = owner.properties.filter(
    ({ link }) => link !== undefined && (from === undefined || areRelated(requireStored(ontologies, link), ontology)),
  );
  const link = links[findField(links, property)];
  if (link) return [owner, link];
  const to = from === undefined ? '' : ` to ${ontology.name}`;
  throw new Mistake('unknown-link', `${owner.name} has no link ${quote(property)}${to}`, {
    hint: nameHint(property, namesOf(links), 'links'),
  });
}

/** The ontology at the other end of a link. */
export function ontologyAcross(ontologies: Ontologies, ontology: Ontology, name: LinkName): Ontology {
  const [owner, { link }] = requireLink(ontologies, ontology, name);
  return name.from === undefined ? requireStored(ontologies, link as string) : owner;
}

const amongKeys =
  ({ hierarchy }: View, link: Property, keys: readonly Value[]): Restriction =>
  (bindings) =>
    `${keyAsLinkSql(link, hierarchy)} IN (SELECT unnest(${bindings.add(arrayOf(elementOf(link.type)), [...keys])}))`;

/** The objects that these keys of a link stand for, each with its key as the link holds it. */
export async function objectsAcross(
  session: ReadSession,
  link: Property,
  keys: readonly Value[],
  clearance: Clearance,
): Promise<[key: Value, object: FoundObject][]> {
  const view = await viewOf(session, link.link as string, clearance);
  const { objects } = await pageOf(session, view, {}, { restriction: amongKeys(view, link, keys), limit: keys.length });
  return objects.map((object) => [keyValueOf(view.ontology, object.values).value, object]);
}

async function pageOfLink(
  session: ReadSession,
  { view, object }: { view: View; object: FoundObject },
  name: LinkName,
  request: PageRequest,
  clearance: Clearance,
): Promise<Page> {
  const { ontologies } = session.catalog;
  const [, property] = requireLink(ontologies, view.ontology, name);
  const other = await viewOf(session, ontologyAcross(ontologies, view.ontology, name).name, clearance);
  if (name.from === undefined) {
    const value = object.values[findField(view.schema, property.name)];
    const keys = targetsOf(property, value);
    return pageOf(session, other, request, { restriction: amongKeys(other, property, keys) });
  }
  const { column, type } = requireColumn(other, property.name);
  const restriction: Restriction = (bindings) => {
    const key = bindings.add(elementOf(type), keyValueOf(view.ontology, object.values).value);
    return type.kind === 'ARRAY' ? `list_contains(${column}, ${key})` : `${column} = ${key}`;
  };
  return pageOf(session, other, request, { restriction });
}

/** The objects at the other end of one link, filtered, sorted and paged like any others. */
export async function followLink(
  session: ReadSession,
  name: string,
  key: readonly string[],
  link: LinkName,
  request: PageRequest,
  clearance: Clearance,
): Promise<Page> {
  const view = await viewOf(session, name, clearance);
  return pageOfLink(session, { view, object: await requireObject(session, view, key) }, link, request, clearance);
}

export const linkNameOf = ({ direction, property, ontology }: LinkEnd): LinkName =>
  direction === 'out' ? { property } : { property, from: ontology };

/** `town` for the object's own link, and `SHOP/town` for one that points at it. */
export const linkLabelOf = ({ direction, property, ontology }: LinkEnd): string =>
  direction === 'out' ? property : `${ontology}/${property}`;

/** The first page of every link, with its total. Undefined where there is no such object. */
export async function linksOfObject(
  session: ReadSession,
  name: string,
  key: readonly string[],
  limit: number,
  clearance: Clearance,
): Promise<LinkedPage[] | undefined> {
  const view = await viewOf(session, name, clearance);
  const object = await objectOf(session, view, key);
  if (!object) return undefined;
  const pages: LinkedPage[] = [];
  for (const end of linkEndsOf(session.catalog.ontologies, view.ontology)) {
    const page = await pageOfLink(session, { view, object }, linkNameOf(end), { limit, count: true }, clearance);
    pages.push({ ...end, page });
  }
  return pages;
}

import { findField, nameHint, namesOf } from '../../core/diagnostics/names.js';
import { Mistake, quote } from '../../core/diagnostics/problems.js';
import { arrayOf } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { elementOf, keyIndexes, type Ontologies, type Ontology, requireStored } from '../ontology/ontology.js';
import type { Clearance } from '../store/clearance.js';
import { propertiesOf } from '../store/hierarchy.js';
import type { ReadSession } from '../store/session.js';
import { type Link, linksOf } from '../write/check/links.js';
import { type FoundObject, objectOf, type Page, pageOf, type PageRequest, requireObject } from './find.js';
import { keyAsLinkSql } from './hidden-links.js';
import { type View, viewOf } from './view.js';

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

function requireLink({ hierarchy, ontology }: View, property: string, target?: Ontology): Link {
  const { ontologies } = hierarchy.catalog;
  const links = linksOf(propertiesOf(hierarchy, ontology)).filter(
    ({ link }) => !target || areRelated(requireStored(ontologies, link), target),
  );
  const link = links[findField(links, property)];
  if (link) return link;
  throw new Mistake(
    'unknown-link',
    `${ontology.name} has no link ${quote(property)}${target ? ` to ${target.name}` : ''}`,
    {
      hint: nameHint(property, namesOf(links), 'links'),
    },
  );
}

async function pageOfLink(
  session: ReadSession,
  { view, object }: { view: View; object: FoundObject },
  { property, from }: LinkName,
  request: PageRequest,
  clearance: Clearance,
): Promise<Page> {
  if (from === undefined) {
    const link = requireLink(view, property);
    const value = object.values[findField(view.schema, link.name)];
    const keys = link.type.kind === 'ARRAY' ? ((value ?? []) as Value[]) : [value];
    const target = await viewOf(session, link.link, clearance);
    return pageOf(
      session,
      target,
      request,
      (bindings) =>
        `${keyAsLinkSql(link, target.hierarchy)} IN (SELECT unnest(${bindings.add(arrayOf(elementOf(link.type)), keys)}))`,
    );
  }
  const source = await viewOf(session, from, clearance);
  const { column, type } = requireLink(source, property, view.ontology);
  const parts = keyIndexes(view.ontology).map((index) => object.values[index]);
  return pageOf(session, source, request, (bindings) => {
    const key = bindings.add(elementOf(type), parts.length > 1 ? parts : parts[0]);
    return type.kind === 'ARRAY' ? `list_contains(${column}, ${key})` : `${column} = ${key}`;
  });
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

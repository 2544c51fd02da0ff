// What GET gives at /objects and below.
import type { Ontology } from '../objects/ontology/ontology.js';
import { noSuchObject } from '../objects/read/find.js';
import {
  countObjects,
  findObjects,
  followLink,
  type LinkName,
  linksOfObject,
  type Page,
  type PageRequest,
} from '../objects/read/index.js';
import { requireShownObject } from '../objects/read/shown-version.js';
import { viewOf } from '../objects/read/view.js';
import { visibleHistoryOf } from '../objects/read/visible-history.js';
import { ontologyAcross } from '../objects/read/links.js';
import { visibleWhyOf } from '../objects/read/visible-why.js';
import { whyJson } from '../objects/read/why.js';
import type { Clearance } from '../objects/store/clearance.js';
import type { ReadSession } from '../objects/store/session.js';
import { COMMON_HEADERS, jsonResponse, listsTag } from './headers.js';
import { limitOf, listRequestOf, nextUrlOf, settingsOf } from './parameters.js';
import { linkPathOf, ontologyIn, pathOf, segmentsOf, splitKey, unknownPath } from './paths.js';
import { type CsvEncoder, formatOf, objectResponse, pageResponse, versionJson } from './representations.js';

export interface Call {
  readonly url: URL;
  readonly clearance: Clearance;
  readonly encodeCsv: CsvEncoder;
  header(name: string): string | undefined;
}

/** One object, as its path names it. */
interface Subject {
  readonly ontology: Ontology;
  readonly key: readonly string[];
}

const LINKED_TITLES = 10;

async function listOntologies(session: ReadSession, { url, clearance }: Call): Promise<Response> {
  settingsOf(url, []);
  const ontologies: object[] = [];
  for (const { name, ancestry, key, title, declaration } of session.catalog.ontologies) {
    const total = await countObjects(session, name, {}, clearance);
    const { description } = declaration;
    ontologies.push({ name, description, extends: ancestry[1], key, title, total, url: pathOf('objects', name) });
  }
  return jsonResponse(JSON.stringify({ ontologies }));
}

async function listObjects(
  ontology: Ontology,
  call: Call,
  read: (request: PageRequest) => Promise<Page>,
): Promise<Response> {
  const { url, encodeCsv } = call;
  const request = listRequestOf(url, ontology);
  const format = formatOf(request.format, call.header('accept'));
  const page = await read(request);
  return pageResponse(page, nextUrlOf(url, page.next), { format, geometry: request.geometry, encodeCsv });
}

async function getObject(session: ReadSession, { ontology, key }: Subject, call: Call): Promise<Response> {
  const { format, geometry } = settingsOf(call.url, ['format', 'geometry']);
  const presentation = { format: formatOf(format, call.header('accept')), geometry, encodeCsv: call.encodeCsv };
  const view = await viewOf(session, ontology.name, call.clearance);
  const response = await objectResponse(view.schema, await requireShownObject(session, view, key), presentation);
  const known = call.header('if-none-match');
  const etag = known && response.headers.get('etag');
  if (!etag || !listsTag(known.replaceAll('W/', ''), etag)) return response;
  return new Response(null, { status: 304, headers: { ...COMMON_HEADERS, etag, vary: 'Accept' } });
}

async function listLinks(
  session: ReadSession,
  { ontology, key }: Subject,
  { url, clearance }: Call,
): Promise<Response> {
  const limit = limitOf(settingsOf(url, ['limit']).limit) ?? LINKED_TITLES;
  const found = await linksOfObject(session, ontology.name, key, limit, clearance);
  if (!found) throw noSuchObject(ontology, key);
  const links = found.map(({ page, ...end }) => ({
    ...end,
    total: page.total,
    url: url.pathname.replace(/\/links\/?$/, '') + linkPathOf(end),
    objects: page.objects.map(({ title, key: other }) => ({ title, url: pathOf('objects', end.ontology, ...other) })),
  }));
  return jsonResponse(JSON.stringify({ links }));
}

function listLinked(session: ReadSession, { ontology, key }: Subject, link: LinkName, call: Call): Promise<Response> {
  const other = ontologyAcross(session.catalog.ontologies, ontology, link);
  return listObjects(other, call, (request) => followLink(session, ontology.name, key, link, request, call.clearance));
}

export async function readBelowObjects(session: ReadSession, call: Call): Promise<Response> {
  const { url, clearance } = call;
  const [name, ...segments] = segmentsOf(url);
  if (name === undefined) return listOntologies(session, call);
  const ontology = ontologyIn(session.catalog.ontologies, name);
  if (segments.length === 0) {
    return listObjects(ontology, call, (request) => findObjects(session, ontology.name, request, clearance));
  }
  const { key, rest } = splitKey(ontology, segments);
  const subject = { ontology, key };
  const [part, ...names] = rest;
  if (part === undefined) return getObject(session, subject, call);
  if (part === 'links' && names.length === 0) return listLinks(session, subject, call);
  if (part === 'links' && names.length <= 2) {
    return listLinked(session, subject, { property: names[names.length - 1], from: names.at(-2) }, call);
  }
  if (part === 'history' && names.length === 0) {
    settingsOf(url, []);
    const versions = await visibleHistoryOf(session, ontology.name, key, clearance);
    return jsonResponse(`{"versions":[${versions.map(versionJson).join()}]}`);
  }
  if (part === 'why' && names.length === 1) {
    settingsOf(url, []);
    return jsonResponse(whyJson(await visibleWhyOf(session, ontology.name, key, names[0], clearance)));
  }
  throw unknownPath(url);
}

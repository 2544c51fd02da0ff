import { userInfo } from 'node:os';
import { z } from 'zod';
import { nameHint } from '../core/diagnostics/names.js';
import { BadValue, Mistake, quote } from '../core/diagnostics/problems.js';
import { formatIsoTimestamp } from '../core/time/calendar.js';
import { fromPlain, toPlain } from '../core/values/plain.js';
import { JSON_TYPE, type Schema, structOf } from '../core/values/types.js';
import type { Json, Value } from '../core/values/values.js';
import { objectSchema } from '../objects/ontology/ontology.js';
import { type ChangedObject, changesSince } from '../objects/read/changes-since.js';
import { keyValueOf, LARGEST_PAGE_SIZE, objectOf, pageOf } from '../objects/read/find.js';
import { countObjects, followLink, type LinkName, type Page, readStore, type Version } from '../objects/read/index.js';
import { linkEndsOf, linkLabelOf, linkNameOf, ontologyAcross } from '../objects/read/links.js';
import { requireShownObject } from '../objects/read/shown-version.js';
import { type View, viewOf } from '../objects/read/view.js';
import { type VisibleConflict, visibleConflictsOf } from '../objects/read/visible-conflicts.js';
import { versionFactsOf, visibleHistoryOf } from '../objects/read/visible-history.js';
import { visibleWhyOf } from '../objects/read/visible-why.js';
import type { Why } from '../objects/read/why.js';
import { LiveStore } from '../objects/store/live-store.js';
import type { ReadSession } from '../objects/store/session.js';
import { homeOf } from '../runtime/services/services.js';
import { createEditor } from './editor.js';
import { changesQuery, checked, keyTextsOf, pageRequestOf } from './plain-request.js';
import type {
  DefaultOntologies,
  ObjectChange,
  ObjectPage,
  ObjectVersion,
  Store,
  StoreOptions,
  ValueConflict,
  ValueExplanation,
} from './store-types.js';

type Plain = Record<string, unknown>;

const storeOptions = z.strictObject({
  home: z.string().optional(),
  clearance: z.array(z.string()).default([]),
  querySeconds: z.number().positive().max(3600).optional(),
});

const objectEdit = z.strictObject({
  set: z.record(z.string(), z.unknown()).default({}),
  unset: z.array(z.string()).default([]),
  reason: z.string(),
  editor: z.string().min(1).optional(),
  version: z.int().optional(),
});

const plainObject = (schema: Schema, values: readonly Value[]): Plain => toPlain(structOf(schema), values) as Plain;

const plainPage = ({ schema, objects, next }: Page): ObjectPage<Plain> => ({
  objects: objects.map(({ values }) => plainObject(schema, values)),
  next,
});

const plainVersion = (version: Version): ObjectVersion<Plain> => ({
  ...versionFactsOf(version),
  object: version.change === 'removed' ? null : plainObject(version.schema, version.values),
});

function plainChange({
  change,
  run,
  time,
  ontology,
  object: { values },
}: ChangedObject): ObjectChange<DefaultOntologies> {
  const key = keyValueOf(ontology, values);
  return {
    change,
    run,
    time: formatIsoTimestamp(time),
    ontology: ontology.name,
    key: toPlain(key.type, key.value) as Plain,
    object: change === 'removed' ? null : plainObject(objectSchema(ontology), values),
  };
}

const plainWhy = ({ type, value, source, claims }: Why): ValueExplanation<unknown> => ({
  value: toPlain(type, value),
  source,
  claims: claims.map((claim) => ({
    ...claim,
    value: toPlain(type, claim.value),
    time: formatIsoTimestamp(claim.time),
  })),
});

const plainConflict = ({ key, keyFields, property, type, claims }: VisibleConflict): ValueConflict<unknown> => ({
  key: key.length === 1 ? toPlain(keyFields[0].type, key[0]) : plainObject(keyFields, key),
  property,
  claims: claims.map(({ source, value }) => ({ source, value: toPlain(type, value) })),
});

function linkNamed({ ontology, hierarchy }: View, label: string): LinkName {
  const ends = linkEndsOf(hierarchy.catalog.ontologies, ontology);
  const end = ends.find((each) => linkLabelOf(each) === label);
  if (end) return linkNameOf(end);
  throw new Mistake('unknown-link', `${ontology.name} has no link ${quote(label)}`, {
    hint: nameHint(label, ends.map(linkLabelOf), 'links'),
  });
}

function jsonOfSetting([name, value]: [string, unknown]): [string, Json] {
  try {
    if (value === undefined) throw new BadValue('it is undefined; null stands for no value');
    return [name, fromPlain(JSON_TYPE)(value) as Json];
  } catch (error) {
    throw error instanceof BadValue ? new Mistake('bad-edit', `property ${quote(name)}: ${error.message}`) : error;
  }
}

export async function openUntypedStore(options: StoreOptions = {}): Promise<Store> {
  const { home, clearance, querySeconds } = checked(storeOptions, options, 'the options of openStore');
  const live = new LiveStore(homeOf('.', home), querySeconds);
  const editor = createEditor(live);
  const read = <Result>(name: string, use: (session: ReadSession, view: View) => Promise<Result>): Promise<Result> =>
    live.read(async (session) => use(session, await viewOf(session, name, clearance)));
  const readOne = <Result>(
    name: string,
    key: unknown,
    use: (session: ReadSession, view: View, texts: string[]) => Promise<Result>,
  ): Promise<Result> => read(name, (session, view) => use(session, view, keyTextsOf(view.ontology, key)));

  // A result's type follows from the caller's declarations, which are not known here: hence `as never`.
  const store: Store = {
    get: (name, key) =>
      readOne(name, key, async (session, view, texts) => {
        const object = await objectOf(session, view, texts);
        return (object && plainObject(view.schema, object.values)) as never;
      }),
    find: (name, query) =>
      read(
        name,
        async (session, view) => plainPage(await pageOf(session, view, pageRequestOf(view.ontology, query))) as never,
      ),
    async *all(name, query) {
      for (let cursor: string | null | undefined; cursor !== null;) {
        const page = await store.find(name, { ...query, limit: LARGEST_PAGE_SIZE, cursor });
        yield* page.objects;
        cursor = page.next;
      }
    },
    count: (name, criteria) =>
      read(name, (session, view) => countObjects(session, name, pageRequestOf(view.ontology, criteria), clearance)),
    linked: (name, key, label, query) =>
      readOne(name, key, async (session, view, texts) => {
        const link = linkNamed(view, label);
        const request = pageRequestOf(ontologyAcross(session.catalog.ontologies, view.ontology, link), query);
        return plainPage(await followLink(session, name, texts, link, request, clearance)) as never;
      }),
    history: (name, key) =>
      readOne(
        name,
        key,
        async (session, _, texts) =>
          (await visibleHistoryOf(session, name, texts, clearance)).map(plainVersion) as never,
      ),
    why: (name, key, property) =>
      readOne(
        name,
        key,
        async (session, _, texts) => plainWhy(await visibleWhyOf(session, name, texts, property, clearance)) as never,
      ),
    async changes(query = {}) {
      const request = checked(changesQuery, query, 'the query');
      const { changes, next } = await live.read((session) => changesSince(session, request, clearance));
      return { changes: changes.map(plainChange), next };
    },
    // The comparison of all claims may need to spill, which a live store does not.
    conflicts: (name, property) =>
      readStore(
        live.home,
        async (session) => (await visibleConflictsOf(session, name, property, clearance)).map(plainConflict) as never,
      ),
    version: (name, key) =>
      readOne(name, key, async (session, view, texts) => (await requireShownObject(session, view, texts)).version),
    async edit(name, key, given) {
      const { set, version, editor: by = userInfo().username, ...rest } = checked(objectEdit, given, 'the edit');
      const { view, object } = await editor({
        ...rest,
        ontology: name,
        key: await readOne(name, key, async (_, __, texts) => texts),
        clearance,
        editor: by,
        set: new Map(Object.entries(set).map(jsonOfSetting)),
        isAsSeen: (current) => version === undefined || version === current.object.version,
      });
      return plainObject(view.schema, object.values) as never;
    },
    close: () => live.close(),
  };
  // A store that cannot be read fails here, and not at its first use.
  await live.read(async () => undefined);
  return store;
}

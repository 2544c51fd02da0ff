import { type Ontology, requireStored } from '../ontology/ontology.js';
import type { Catalog } from '../store/catalog.js';
import { type Clearance, clearedSql } from '../store/clearance.js';
import {
  columnsSql,
  currentSql,
  type Hierarchy,
  hierarchyOf,
  isMemberSql,
  latestSql,
  propertiesOf,
  sameKeySql,
  versionsSql,
} from '../store/hierarchy.js';
import { countOf, type ReadSession } from '../store/session.js';
import { requireRun } from './runs.js';
import { refusePruned } from './erasures.js';

/** The objects of one ontology, and of those that extend it, as a clearance shows them. */
export interface Selection {
  readonly ontology: Ontology;
  readonly hierarchy: Hierarchy;
  /** Relations with `ontology`, `marking`, `file`, `line` and the properties. */
  readonly all: string;
  readonly visible: string;
}

/** `objects` gives the SQL of the hierarchy's objects: by default, the current ones. */
export function selectObjects(
  catalog: Catalog,
  name: string,
  clearance: Clearance,
  objects: (hierarchy: Hierarchy) => string = currentSql,
): Selection {
  const ontology = requireStored(catalog.ontologies, name);
  const hierarchy = hierarchyOf(catalog, ontology);
  const all = `(FROM ${objects(hierarchy)} WHERE ${isMemberSql(hierarchy, ontology.name)})`;
  return { ontology, hierarchy, all, visible: `(FROM ${all} WHERE ${clearedSql(clearance)})` };
}

/** Keeps the old versions whose objects are within the clearance today. */
const stillClearedSql = (hierarchy: Hierarchy, versions: string, clearance: Clearance): string =>
  `(FROM ${versions} version SEMI JOIN (FROM ${latestSql(hierarchy)} WHERE ${clearedSql(clearance)}) latest
    ON ${sameKeySql(hierarchy, 'version', 'latest')})`;

/** As they were after the run `asOf`, if that is given, under today's definition. */
export async function selectAsOf(
  session: ReadSession,
  name: string,
  clearance: Clearance,
  asOf?: string,
): Promise<Selection> {
  if (asOf === undefined) return selectObjects(session.catalog, name, clearance);
  const { number } = await requireRun(session, asOf);
  refusePruned(session.catalog, number, `the store as of run ${asOf}`);
  const then = `since <= ${number} AND (until IS NULL OR until > ${number}) AND NOT removed`;
  const past = selectObjects(
    session.catalog,
    name,
    clearance,
    (hierarchy) => `(FROM ${versionsSql(hierarchy)} WHERE ${then})`,
  );
  return { ...past, visible: stillClearedSql(past.hierarchy, past.visible, clearance) };
}

/** The columns of the ontology's `objectSchema`. */
export const objectColumnsSql = ({ hierarchy, ontology }: Selection): string =>
  `${columnsSql(propertiesOf(hierarchy, ontology))}, marking`;

export const countWithheld = async (session: ReadSession, selection: Selection): Promise<number> =>
  (await countSelection(session, selection)).withheld;

export async function countSelection(
  session: ReadSession,
  { all, visible }: Selection,
): Promise<{ objects: number; withheld: number }> {
  const objects = await countOf(session, visible);
  return { objects, withheld: (await countOf(session, all)) - objects };
}

export interface ListedOntology {
  readonly ontology: Ontology;
  /** Includes the objects of ontologies that extend it. */
  readonly objects: number;
  readonly withheld: number;
}

export async function listOntologies(session: ReadSession, clearance: Clearance): Promise<ListedOntology[]> {
  const listed: ListedOntology[] = [];
  for (const ontology of session.catalog.ontologies) {
    const selection = selectObjects(session.catalog, ontology.name, clearance);
    listed.push({ ontology, ...(await countSelection(session, selection)) });
  }
  return listed;
}

import { counted } from '../../../core/diagnostics/counts.js';
import { Failure } from '../../../core/diagnostics/problems.js';
import { type DataType, formatType, isNumeric, sameType } from '../../../core/values/types.js';
import { sqlText, sqlType } from '../../../engine/index.js';
import {
  type Declaration,
  findOntology,
  type Ontologies,
  type Ontology,
  type Property,
} from '../../ontology/ontology.js';
import { DeclarationMistake, resolveOntologies } from '../../ontology/resolve.js';
import { EDIT_SOURCE, trustOrderOf } from '../../ontology/sources.js';
import { sqlList } from '../../store/clearance.js';
import { type Catalog, catalogJson, currentColumn, type Layout, type StoredColumn } from '../../store/catalog.js';
import { fromColumn, VERSION_COLUMNS } from '../../store/format.js';
import { countOf, type Session } from '../../store/session.js';
import { TRAIL_NUMBERS_COLUMN } from '../../store/trail-columns.js';

/** The store's definitions as a run would leave them. */
export interface Migration {
  readonly catalog: Catalog;
  /** The SQL that alters the tables and records the definitions. */
  readonly statements: readonly string[];
  /** What changes, in phrases, for each ontology that was stored and changes. */
  readonly changes: ReadonlyMap<string, readonly string[]>;
}

interface TableChange {
  readonly layout: Layout;
  readonly statements: string[];
  readonly phrases: string[];
}

const neighboursOf = ({ extends: parent, properties }: Declaration): string[] =>
  [parent, ...properties.map(({ link }) => link)].filter((name) => name !== undefined);

/**
 * The stored definitions, updated from the graph's for the written ontologies, for those they extend or link to, and
 * for the stored ones that extend or link to any of these.
 */
function adopt(stored: Ontologies, defined: Ontologies, written: readonly string[]): Ontologies {
  const declarations = new Map(stored.map(({ name, declaration }) => [name, declaration]));
  const reached = new Set(written);
  for (const name of reached) {
    const declaration = findOntology(defined, name)?.declaration;
    if (!declaration) continue;
    const twin = findOntology(stored, name)?.name ?? name;
    if (twin !== name) throw refusal(`${name} is stored as ${twin}`, `spell its name "${twin}"`);
    declarations.set(name, declaration);
    const dependents = stored.filter((other) => neighboursOf(other.declaration).includes(name));
    for (const next of [...neighboursOf(declaration), ...dependents.map((other) => other.name)]) reached.add(next);
  }
  try {
    return resolveOntologies([...declarations.values()]);
  } catch (error) {
    if (!(error instanceof DeclarationMistake)) throw error;
    const hint = `put the file of ${error.ontology} in this graph's ontology folder, and change it to fit`;
    throw refusal(`the new definitions do not fit the stored ${error.ontology}: ${error.message}`, hint);
  }
}

const refusal = (message: string, hint: string): Failure => new Failure('ontology-change', message, { hint });

/** Only where DuckDB's cast spells values as the rest of Finishline does. */
function isConvertible(from: DataType, to: DataType): boolean {
  const among = (...kinds: string[]): boolean => kinds.includes(from.kind) && kinds.includes(to.kind);
  if (from.kind === 'ARRAY' && to.kind === 'ARRAY') return isConvertible(from.element, to.element);
  return (
    (isNumeric(from) && isNumeric(to)) ||
    among('STRING', 'INT', 'DECIMAL') ||
    among('STRING', 'DATE') ||
    among('STRING', 'BOOLEAN') ||
    among('DATE', 'TIMESTAMP')
  );
}

async function convertsExactly(session: Session, table: string, from: StoredColumn, to: DataType): Promise<boolean> {
  const back = `TRY_CAST(TRY_CAST(${from.column} AS ${sqlType(to)}) AS ${sqlType(from.type)})`;
  const lost = isConvertible(from.type, to) ? `${back} IS DISTINCT FROM ${from.column}` : 'true';
  return (await countOf(session, `store.${table} WHERE ${lost}`)) === 0;
}

/** The property that takes over a stored column: the one of the same name, or the one renamed from it. */
function successorOf({ property }: StoredColumn, { properties }: Ontology, layout: Layout): Property | undefined {
  const sourceOf = ({ name, renamedFrom = [] }: Property): string | undefined =>
    [name, ...renamedFrom].find((known) => currentColumn(layout, known));
  return properties.find((candidate) => sourceOf(candidate) === property);
}

/** How many objects have a value in a column, and the sources whose claims those are. */
type Holders = [objects: number, sources: string[]];

function lossOf(
  { name, sources: listed }: Ontology,
  { property, type }: StoredColumn,
  [count, sources]: Holders,
  next?: Property,
): Failure {
  const objects = `${counted(count, 'stored object')} of ${name}`;
  const loaded = sources.filter((source) => source !== EDIT_SOURCE);
  const writers = listed ? `of each source that has it (${loaded.join(', ')}) ` : '';
  const steps = [
    ...(loaded.length > 0 ? [`keep "${property}" for one more run ${writers}that writes every object without it`] : []),
    ...(sources.includes(EDIT_SOURCE)
      ? ['take its edits back with `store edit --unset`, also of removed objects']
      : []),
  ];
  const emptying = `${steps.join(', ')}, and then remove it`;
  if (!next) {
    const hint = `if it was renamed, give the new property "renamedFrom": "${property}"; to drop its values, ${emptying}`;
    return refusal(`the property "${property}" is gone, but has a value in ${objects}`, hint);
  }
  const change = `changing "${property}" from ${formatType(type)} to ${formatType(next.type)}`;
  const hint = `add a property of the new type under another name and fill it; ${emptying}`;
  return refusal(`${change} would lose values, and it has one in ${objects}`, hint);
}

const IS_STANDING = 'source IS NOT NULL AND withdrawn IS NULL';

const keyColumnsOf = ({ catalog }: Session, { name }: Ontology, stored: Layout): string =>
  (findOntology(catalog.ontologies, name)?.key ?? []).map((part) => currentColumn(stored, part)?.column).join(', ');

/** Renames, converts or retires each stored column. */
async function carryColumns(session: Session, ontology: Ontology, stored: Layout): Promise<TableChange> {
  const { table } = stored;
  const columns: StoredColumn[] = [];
  const statements: string[] = [];
  const phrases: string[] = [];
  for (const column of stored.columns) {
    const next = column.retired ? undefined : successorOf(column, ontology, stored);
    if (next && (sameType(column.type, next.type) || (await convertsExactly(session, table, column, next.type)))) {
      columns.push({ column: column.column, property: next.name, type: next.type });
      if (next.name !== column.property) phrases.push(`"${column.property}" is renamed to "${next.name}"`);
      if (sameType(column.type, next.type)) continue;
      phrases.push(`"${next.name}" becomes ${formatType(next.type)}`);
      statements.push(`ALTER TABLE store.${table} ALTER ${column.column} TYPE ${sqlType(next.type)}`);
      continue;
    }
    columns.push({ ...column, retired: true });
    if (column.retired) continue;
    const isEdited = `source = '${EDIT_SOURCE}' AND ${fromColumn(column.column)} IS NOT NULL`;
    const [holders] = (await session.database.rows(`
      SELECT count(DISTINCT (${keyColumnsOf(session, ontology, stored)})), list(DISTINCT source ORDER BY source)
      FROM store.${table} WHERE ${IS_STANDING} AND (${column.column} IS NOT NULL OR ${isEdited})`)) as Holders[];
    if (holders[0] > 0) throw lossOf(ontology, column, holders, next);
    phrases.push(`"${column.property}" is dropped`);
  }
  return { layout: { ...stored, columns }, statements, phrases };
}

const declarationsOf = ({ column, type }: StoredColumn): string[] => [
  `${column} ${sqlType(type)}`,
  `${fromColumn(column)} INTEGER`,
];

function addColumns({ layout, statements, phrases }: TableChange, { properties }: Ontology): TableChange {
  const added = properties
    .filter(({ name }) => !currentColumn(layout, name))
    .map(({ name, type }, index) => ({ column: `c${layout.columns.length + index + 1}`, property: name, type }));
  const adding = (column: StoredColumn): string[] =>
    declarationsOf(column).map((declared) => `ALTER TABLE store.${layout.table} ADD COLUMN ${declared}`);
  return {
    layout: { ...layout, columns: [...layout.columns, ...added] },
    statements: [...statements, ...added.flatMap(adding)],
    phrases: [...phrases, ...added.map(({ property }) => `"${property}" is added`)],
  };
}

async function checkKey(session: Session, before: Ontology, after: Ontology, stored: Layout): Promise<void> {
  const carried = before.key.map((part) => {
    const column = currentColumn(stored, part);
    return column && successorOf(column, after, stored)?.name;
  });
  if (carried.toSorted().join() === after.key.toSorted().join()) return;
  if ((await countOf(session, `store.${stored.table}`)) === 0) return;
  throw refusal(
    `the key of ${after.name} cannot change from ${before.key.join(', ')} to ${after.key.join(', ')}, since history and links rest on it`,
    'if it was only renamed, give it "renamedFrom"; otherwise define a new ontology, and copy the objects with readObjects and writeObjects',
  );
}

/** A claim of a source that is not listed would have no place in the order of trust. */
async function checkSources({ database }: Session, ontology: Ontology, { table }: Layout): Promise<void> {
  const known = sqlList([EDIT_SOURCE, ...trustOrderOf(ontology)]);
  const dropped = await database.rows(
    `SELECT source, count(*) FROM store.${table} WHERE ${IS_STANDING} AND source NOT IN ${known} GROUP BY ALL ORDER BY ALL`,
  );
  for (const [source, claims] of dropped as [string, number][]) {
    throw refusal(
      `the source "${source}" is gone from ${ontology.name}, but still has ${counted(claims, 'claim')}`,
      'list it for one more run that takes them back, with "mode": "remove" or "replace", and then leave it out',
    );
  }
}

async function migrate(session: Session, ontology: Ontology, newTable: string): Promise<TableChange> {
  const before = findOntology(session.catalog.ontologies, ontology.name);
  const stored = session.catalog.layouts.get(ontology.name);
  if (before && stored) {
    await checkKey(session, before, ontology, stored);
    await checkSources(session, ontology, stored);
    return addColumns(await carryColumns(session, ontology, stored), ontology);
  }
  const empty = { table: newTable, columns: [], hasTrailNumbers: true };
  const { layout } = addColumns({ layout: empty, statements: [], phrases: [] }, ontology);
  const columns = layout.columns.flatMap(declarationsOf);
  return {
    layout,
    statements: [`CREATE TABLE store.${newTable} (${VERSION_COLUMNS}, ${TRAIL_NUMBERS_COLUMN}, ${columns.join(', ')})`],
    phrases: [],
  };
}

/** Takes over the definitions that the run needs from `defined`, or fails where stored values would be lost. */
export async function planMigration(
  session: Session,
  defined: Ontologies,
  written: readonly string[],
): Promise<Migration> {
  const { catalog } = session;
  const ontologies = adopt(catalog.ontologies, defined, written);
  const layouts = new Map(catalog.layouts);
  const statements: string[] = [];
  const changes = new Map<string, string[]>();
  for (const ontology of ontologies) {
    const before = findOntology(catalog.ontologies, ontology.name);
    if (before && catalogJson(before) === catalogJson(ontology)) continue;
    const { layout, phrases, statements: migrating } = await migrate(session, ontology, `versions_${layouts.size + 1}`);
    layouts.set(ontology.name, layout);
    if (before && before.marking !== ontology.marking) {
      phrases.push(`new objects are marked ${ontology.marking}, and stored ones keep their markings`);
    }
    if (before && before.sources?.join() !== ontology.sources?.join()) {
      phrases.push(`its sources are now ${trustOrderOf(ontology).slice(0, ontology.sources?.length).join(', ')}`);
    }
    if (before) changes.set(ontology.name, phrases.length > 0 ? phrases : ['its rules or descriptions change']);
    const texts = [ontology.name, catalogJson(ontology.declaration), catalogJson(layout)].map(sqlText);
    statements.push(...migrating, `INSERT INTO store.definitions VALUES (${catalog.last + 1}, ${texts.join(', ')})`);
  }
  return { catalog: { ...catalog, ontologies, layouts }, statements, changes };
}

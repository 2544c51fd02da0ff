import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { arrayOf, type DataType, formatType, STRING, structOf } from '../../core/values/types.js';
import { IRI_PATTERN } from '../ontology/file-schema.js';
import { elementOf, MARKING_COLUMN } from '../ontology/ontology.js';
import { findClass, nameOf } from './choose.js';
import { fileText, loadable, type Stated } from './file-text.js';
import type { Remark, Source, SourceClass, SourceProperty } from './source.js';

export interface DraftRemark {
  readonly property?: string;
  readonly text: string;
}

export interface Draft {
  readonly name: string;
  /** Of its file. */
  readonly text: string;
  readonly remarks: readonly DraftRemark[];
}

export interface DraftOptions {
  /** Each is `PROPERTY`, `A,B` or `CLASS=PROPERTY`. */
  readonly key?: readonly string[];
  /** For the first class. */
  readonly name?: string;
}

/** A class on its way to being an ontology. */
interface Work {
  readonly source: SourceClass;
  readonly name: string;
  /** With those that it inherits. */
  properties: SourceProperty[];
  readonly remarks: DraftRemark[];
  key?: readonly string[];
  parent?: Work;
}

const lower = (name: string): string => name.toLowerCase();
const rootOf = (work: Work): Work => (work.parent ? rootOf(work.parent) : work);
const propertyIn = ({ properties }: Work, name: string): SourceProperty | undefined =>
  properties.find((property) => lower(property.name) === lower(name));

/** One that is relative to the file would put this machine's path into every export. */
const usableIri = (iri?: string): string | undefined =>
  iri !== undefined && IRI_PATTERN.test(iri) && !iri.startsWith('file:') ? iri : undefined;

function freeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(lower(name)); number++) name = `${wanted}_${number}`;
  taken.add(lower(name));
  return name;
}

function ontologyName(text: string): string {
  const name = text
    .normalize()
    .replace(/[^\p{L}\p{N}_.-]+/gu, '_')
    .replace(/^[^\p{L}\p{N}]+|_+$/gu, '');
  return [...(/^\p{L}/u.test(name) ? name : `Class${name}`)].slice(0, 60).join('');
}

function start(source: SourceClass, name: string, chosen: ReadonlySet<string>): Work {
  const remarks: DraftRemark[] = [];
  const remark: Remark = (property, text) => remarks.push({ property, text });
  const taken = new Set<string>();
  const properties = source
    .properties(chosen, remark)
    // Every object has a marking, without a property for it.
    .filter((property) => property.name !== MARKING_COLUMN)
    .map((property) => {
      const free = freeName(property.name, taken);
      if (free !== property.name) remark(free, `renamed from "${property.name}": names must differ in more than case`);
      return { ...property, name: free };
    });
  return { source, name, properties, remarks, key: (source.note?.key as string[] | undefined) ?? source.key() };
}

function applyKeyOptions(works: readonly Work[], options: readonly string[]): void {
  const isGeneral = (option: string): boolean => !option.includes('=');
  for (const option of [...options.filter(isGeneral), ...options.filter((each) => !isGeneral(each))]) {
    const at = option.lastIndexOf('=');
    const given = option.slice(0, Math.max(at, 0));
    const sources = works.map(({ source }) => source);
    const named = at < 0 ? undefined : works.find(({ name }) => name === given);
    const meant = at < 0 ? works : [named ?? works[sources.indexOf(findClass(sources, given, 'drafted classes'))]];
    const parts = option
      .slice(at + 1)
      .split(',')
      .map((part) => part.trim());
    const fitting = meant.filter((work) => parts.every((part) => propertyIn(work, part)));
    if (fitting.length === 0) {
      const missing = parts.find((part) => !propertyIn(meant[0], part)) as string;
      const hint = nameHint(
        missing,
        meant[0].properties.map(({ name }) => name),
        'properties',
      );
      throw new Mistake('usage', `--key ${option}: ${meant[0].name} has no property "${missing}"`, { hint });
    }
    for (const work of fitting) work.key = parts.map((part) => (propertyIn(work, part) as SourceProperty).name);
  }
}

/** The nearest drafted ancestor, unless the class has a key of its own. The properties of the others are copied in. */
function chooseParents(works: readonly Work[]): void {
  const byId = new Map(works.map((work) => [work.source.id, work]));
  const ancestors = new Map(
    works.map((work) => {
      const stated = works.filter((other) => nameOf(other.source) === work.source.note?.extends);
      return [work, [...stated, ...work.source.ancestors().flatMap((id) => byId.get(id) ?? [])]];
    }),
  );
  const above = (work: Work): Work[] => ancestors.get(work) ?? [];
  for (const work of works.toSorted((a, b) => above(a).length - above(b).length)) {
    const nearest = above(work).filter(
      (each) => !above(work).some((other) => other !== each && above(other).includes(each)),
    );
    const fits = (parent: Work): boolean =>
      rootOf(parent) !== work &&
      (!work.key || work.source.note !== undefined || work.key.join() === rootOf(parent).key?.join());
    work.parent = nearest.find(fits);
    for (const other of nearest.filter((each) => each !== work.parent)) {
      const why = fits(other) ? 'an ontology has one parent' : 'it has another key';
      work.remarks.push({ text: `it has the properties of ${other.name}, but does not extend it: ${why}` });
    }
  }
}

/** Gives a key to a root that neither the file nor an option gave one. */
function assumeKey(work: Work, { language }: Source): void {
  const isRdf = language !== 'JSON Schema';
  const id = [propertyIn(work, 'id'), propertyIn(work, '@id'), propertyIn(work, '_id')].filter(
    (property) => property && ['STRING', 'INT'].includes(property.type.kind) && (!isRdf || property.required),
  );
  const other = `--key ${work.name}=PROPERTY names another`;
  if (id.length === 1 && id[0]) {
    work.key = [id[0].name];
    work.remarks.push({ text: `the key is "${id[0].name}", by its name; ${other}` });
  } else if (isRdf) {
    const name = freeName('iri', new Set(work.properties.map((property) => lower(property.name))));
    work.properties.unshift({ name, type: STRING, description: 'The IRI that names it.' });
    work.key = [name];
    work.remarks.push({ text: `the key is the added "${name}", as RDF knows a thing by its IRI; ${other}` });
  }
}

function settleKeys(works: readonly Work[], source: Source): void {
  const roots = works.filter(({ parent }) => !parent);
  for (const work of roots) if (!work.key) assumeKey(work, source);
  const keyless = roots.filter(({ key }) => !key);
  if (keyless.length > 0) {
    const [{ name, properties }] = keyless;
    const option =
      roots.length > 1 ? `--key ${name}=PROPERTY for each, or choose fewer with --class` : '--key PROPERTY';
    const hint = `give ${option}. ${name} has ${properties.map((property) => property.name).join(', ')}`;
    const names = keyless.map((work) => work.name).join(', ');
    throw new Mistake('usage', `the file does not say which property identifies an object of ${names}`, { hint });
  }
  for (const work of works) {
    // A key has one value, also where the file does not bound their number.
    work.properties = work.properties.map((property) =>
      source.language === 'SHACL' && rootOf(work).key?.includes(property.name)
        ? { ...property, type: elementOf(property.type) }
        : property,
    );
  }
}

/** That of a link is the type of its target's key. `passed` ends a circle of keys that are links. */
function typeOf({ type, target }: SourceProperty, works: readonly Work[], passed: readonly Work[] = []): DataType {
  const linked = works.find(({ source }) => source.id === target);
  if (!linked || passed.includes(linked)) return type;
  const root = rootOf(linked);
  const fields = (root.key ?? []).flatMap((name) => {
    const part = propertyIn(root, name);
    return part ? { name, type: typeOf(part, works, [...passed, linked]) } : [];
  });
  const element = fields.length === 1 ? fields[0].type : structOf(fields);
  return type.kind === 'ARRAY' ? arrayOf(element) : element;
}

function statedOf(property: SourceProperty, work: Work, works: readonly Work[]): Stated {
  const { name, required, pattern, min, max, iri, target, description, note } = property;
  const linked = works.find(({ source }) => source.id === target || nameOf(source) === note?.link);
  return {
    type: formatType(typeOf(property, works)),
    required: (required && !rootOf(work).key?.includes(name)) || undefined,
    enum: property.enum,
    pattern,
    min,
    max,
    iri: usableIri(iri),
    description,
    ...note,
    link: linked?.name ?? note?.link,
  };
}

function finish(work: Work, works: readonly Work[]): Draft {
  const { source, name, parent, key } = work;
  const inherited = (property: string): SourceProperty | undefined => {
    for (let above = parent; above; above = above.parent)
      if (propertyIn(above, property)) return propertyIn(above, property);
    return undefined;
  };
  const isSaidAbove = ({ property, text }: DraftRemark): boolean =>
    property !== undefined && !!parent?.remarks.some((other) => other.property === property && other.text === text);
  const remarks = work.remarks.filter((remark) => !isSaidAbove(remark));
  const properties = new Map<string, Stated>();
  for (const property of work.properties) {
    const say = (text: string): void => void remarks.push({ property: property.name, text });
    const above = inherited(property.name);
    const stated = above ? undefined : loadable(property.name, statedOf(property, work, works), say);
    if (stated) properties.set(property.name, stated);
    const rulesOf = (each: SourceProperty): string => JSON.stringify({ ...each, description: undefined });
    if (above && !source.note && rulesOf(above) !== rulesOf(property)) {
      say(`what it adds to the property of ${parent?.name} is left out: an inherited property is not declared again`);
    }
  }
  const ownKey = parent ? (source.note?.key as string[] | undefined) : key;
  const head = {
    ...{ name, description: source.description, extends: undefined, iri: usableIri(source.iri), ...source.note },
    ...{ name, extends: parent?.name ?? source.note?.extends, key: ownKey?.length === 1 ? ownKey[0] : ownKey },
  };
  const distinct = new Map(remarks.map((remark) => [JSON.stringify(remark), remark]));
  return { name, text: fileText(head, properties), remarks: [...distinct.values()] };
}

export function draftOntologies(source: Source, classes: readonly SourceClass[], options: DraftOptions): Draft[] {
  const chosen = new Set(classes.map(({ id }) => id));
  const taken = new Set<string>();
  const works = classes.map((each, index) => {
    const wanted = (index === 0 && options.name) || (each.note ? nameOf(each) : ontologyName(each.name));
    return start(each, freeName(wanted, taken), chosen);
  });
  applyKeyOptions(works, options.key ?? []);
  chooseParents(works);
  settleKeys(works, source);
  return works.map((work) => finish(work, works));
}

import { arrayOf, STRING } from '../../core/values/types.js';
import { NOTE_PREDICATE } from '../export/notes.js';
import { RDF, RDFS, SHACL, XSD } from '../export/rdf-terms.js';
import { OWL, type Values, valuesOfDatatypes } from './rdf-types.js';
import {
  inclusiveBound,
  NO_SUCH_RULE,
  parseNote,
  type Remark,
  type Source,
  type SourceClass,
  type SourceProperty,
} from './source.js';
import { idOf, isBlank, localName, type Triples } from './triples.js';

const sh = (name: string): string => SHACL + name;

const READ_ON_ANY = 'name description order group message severity deactivated nodeKind node and';
const READ_ON_CLASS = `${READ_ON_ANY} property targetClass closed ignoredProperties`.split(' ');
const READ_ON_PROPERTY = `${READ_ON_ANY} path datatype class or minCount maxCount in pattern flags minInclusive
  maxInclusive minExclusive maxExclusive`.split(/\s+/);

export const hasShapes = (triples: Triples): boolean =>
  triples.subjects(sh('property')).length + triples.subjects(`${RDF}type`, sh('NodeShape')).length > 0;

class Shapes {
  readonly ids: readonly string[];

  constructor(private readonly triples: Triples) {
    const all = new Set([...triples.subjects(`${RDF}type`, sh('NodeShape')), ...triples.subjects(sh('property'))]);
    this.ids = [...all].filter(
      (id) =>
        (!isBlank(id) || this.classOf(id) !== undefined) &&
        triples.one(id, sh('path')) === undefined &&
        this.isActive(id) &&
        this.partsOf(id).some((part) => triples.one(part, sh('property')) !== undefined),
    );
  }

  classOf(shape: string): string | undefined {
    const isClass = this.triples
      .all(shape, `${RDF}type`)
      .some((type) => [`${RDFS}Class`, `${OWL}Class`].includes(type));
    return this.triples.one(shape, sh('targetClass')) ?? (isClass ? shape : undefined);
  }

  /** The shape, and those that hold wherever it does. */
  partsOf(shape: string): string[] {
    const { triples } = this;
    return triples.reach(shape, (id) => {
      const own = this.classOf(id);
      const classes = own === undefined ? [] : triples.reach(own, (each) => triples.all(each, `${RDFS}subClassOf`));
      return [
        ...triples.all(id, sh('node')),
        ...(triples.list(id, sh('and')) ?? []).map(idOf),
        ...classes.flatMap((each) => this.shapesOf(each)),
      ].filter((part) => this.isActive(part));
    });
  }

  propertiesOf(shape: string, chosen: ReadonlySet<string>, remark: Remark): SourceProperty[] {
    const { triples } = this;
    const parts = this.partsOf(shape).reverse();
    this.sayUnread(parts, READ_ON_CLASS, (text) => remark(undefined, text));
    const orderOf = (id: string): number => Number(triples.one(id, sh('order')) ?? Number.MAX_VALUE);
    const isOurs = triples.one(shape, NOTE_PREDICATE) !== undefined;
    // Several shapes may speak of one path. In our own export, several properties may have one.
    const groups = new Map<string, string[]>();
    for (const part of parts) {
      for (const id of triples.all(part, sh('property')).sort((a, b) => orderOf(a) - orderOf(b))) {
        const path = triples.one(id, sh('path'));
        if (!this.isActive(id)) continue;
        if (path === undefined || isBlank(path)) {
          remark(triples.text(id, sh('name')), 'a property is left out: its sh:path is not one predicate');
        } else if (isOurs || path !== `${RDF}type`) {
          groups.set(isOurs ? id : path, [id, ...(groups.get(isOurs ? id : path) ?? [])]);
        }
      }
    }
    return [...groups.values()].flatMap((group) => this.propertyOf(group, isOurs, chosen, remark) ?? []);
  }

  private isActive(shape: string): boolean {
    return this.triples.one(shape, sh('deactivated')) !== 'true';
  }

  private shapesOf(iri: string): string[] {
    return [...this.triples.subjects(sh('targetClass'), iri), ...(this.classOf(iri) === iri ? [iri] : [])];
  }

  private sayUnread(shapes: readonly string[], read: readonly string[], say: (text: string) => void): void {
    const used = new Set(shapes.flatMap((id) => this.triples.predicates(id)).filter((iri) => iri.startsWith(SHACL)));
    const unread = [...used].map(localName).filter((name) => !read.includes(name));
    if (unread.length > 0) say(`${unread.map((name) => `sh:${name}`).join(', ')} left out: ${NO_SUCH_RULE}`);
  }

  private propertyOf(
    group: readonly string[],
    isOurs: boolean,
    chosen: ReadonlySet<string>,
    remark: Remark,
  ): SourceProperty | undefined {
    const { triples } = this;
    const path = triples.one(group[0], sh('path')) as string;
    const name = (isOurs ? triples.text(group[0], sh('name')) : undefined) ?? localName(path);
    const note = parseNote(triples.one(group[0], NOTE_PREDICATE));
    const say = (text: string): void => void (isOurs || remark(name, text));
    const binding = group.filter((id) => (triples.one(id, sh('severity')) ?? sh('Violation')) === sh('Violation'));
    if (binding.length < group.length) say('the rules that only warn are left out: an ontology refuses the row');
    const counts = (word: string, ids: readonly string[]): number[] =>
      ids.flatMap((id) => triples.all(id, sh(word))).map(Number);
    const [least, most] = [Math.max(0, ...counts('minCount', binding)), Math.min(...counts('maxCount', group))];
    if (most === 0) return void say('left out: the shape forbids it');
    if (least > 1 || (most > 1 && most < Infinity)) say(`the number of its values is left out: ${NO_SUCH_RULE}`);
    const values = this.valuesOf(group, binding, chosen, say);
    return {
      name,
      description: group
        .map((id) => triples.text(id, sh('description'), `${RDFS}comment`))
        .find((t) => t !== undefined),
      ...values,
      // That of our own link is about its IRI.
      pattern: note?.link === undefined ? values.pattern : undefined,
      type: most === 1 ? values.type : arrayOf(values.type),
      required: least > 0,
      iri: isOurs ? undefined : path,
      note,
    };
  }

  private valuesOf(
    group: readonly string[],
    binding: readonly string[],
    chosen: ReadonlySet<string>,
    say: (text: string) => void,
  ): Values {
    const { triples } = this;
    // A shape that is no class of objects, named by sh:node, only adds rules.
    const withRules = (ids: readonly string[]): string[] =>
      ids.flatMap((id) => this.partsOf(id).filter((part) => !this.ids.includes(part)));
    const [shapes, ruling] = [withRules(group), withRules(binding)];
    this.sayUnread(shapes, READ_ON_PROPERTY, say);
    const branches = shapes.flatMap((id) => triples.list(id, sh('or')) ?? []).map(idOf);
    if (branches.some((id) => triples.predicates(id).length > 1)) {
      say('the rules of its alternatives are left out: a property has one set of rules');
    }
    const named = (word: string): string[] => [
      ...new Set([...shapes, ...branches].flatMap((id) => triples.all(id, sh(word)))),
    ];
    const datatypes = named('datatype');
    const classes = [...named('class'), ...named('node').filter((id) => !shapes.includes(id))];
    const listed = ruling.map((id) => triples.list(id, sh('in'))).find(Boolean);
    if (classes.length > 0 && datatypes.length === 0 && !listed) {
      const targets = new Set(classes.map((id) => [id, ...this.shapesOf(id)].find((each) => chosen.has(each))));
      const [target] = targets;
      if (targets.size === 1 && target !== undefined) return { type: STRING, target };
      const names = classes.map((id) => (isBlank(id) ? 'a nested shape' : localName(id))).join(' or ');
      say(`taken as STRING, for an IRI, and not as a link: ${names} is not one drafted class`);
      return { type: STRING };
    }
    const rule = (word: string): string[] => ruling.flatMap((id) => triples.all(id, sh(word)));
    const bounds = ['minInclusive', 'maxInclusive', 'minExclusive', 'maxExclusive'];
    const examples = listed ?? shapes.flatMap((id) => bounds.flatMap((word) => triples.terms(id, sh(word))));
    const implied = examples.map((term) => (term.termType === 'Literal' ? term.datatype.value : `${XSD}anyURI`));
    const stated = datatypes.length > 0 ? [...datatypes, ...classes] : [...new Set(implied)];
    if (stated.length === 0) say('taken as STRING: it has no sh:datatype');
    const values = valuesOfDatatypes(stated.length > 0 ? stated : [`${XSD}string`], say);
    const bound = (side: 'min' | 'max', step: 1 | -1): string | undefined => {
      const open = rule(`${side}Exclusive`).map((text) => inclusiveBound(text, step, values.type, say));
      const all = [...rule(`${side}Inclusive`), ...open, ...(values[side] === undefined ? [] : [values[side]])];
      return all.sort((a, b) => step * (Number(b) - Number(a) || Date.parse(b) - Date.parse(a) || 0))[0];
    };
    const [[pattern, ...morePatterns], [flags]] = [rule('pattern'), rule('flags')];
    if (morePatterns.length > 0) say(`sh:pattern ${morePatterns.join(', ')} is left out: a property has one`);
    return {
      type: values.type,
      enum: listed?.map(idOf),
      pattern: pattern !== undefined && flags ? `(?${flags})${pattern}` : pattern,
      min: bound('min', 1),
      max: bound('max', -1),
    };
  }
}

/** Each node shape that has properties is a class. */
export function readShacl(triples: Triples): Source {
  const shapes = new Shapes(triples);
  const classes = shapes.ids.map((id): SourceClass => {
    const [iri, note] = [shapes.classOf(id), parseNote(triples.one(id, NOTE_PREDICATE))];
    const keyOf = (part: string): string[] | undefined =>
      triples.list(shapes.classOf(part) ?? part, `${OWL}hasKey`)?.map(({ value }) => localName(value));
    return {
      id,
      name: iri === undefined ? localName(id).replace(/(?<=.)[-_]?Shape$/i, '') : localName(iri),
      iri: note ? undefined : iri,
      description: [id, iri ?? id]
        .map((each) => triples.text(each, sh('description'), `${RDFS}comment`))
        .find((text) => text !== undefined),
      note,
      ancestors: () => shapes.partsOf(id).slice(1),
      key: () => shapes.partsOf(id).map(keyOf).find(Boolean),
      properties: (chosen, remark) => shapes.propertiesOf(id, chosen, remark),
    };
  });
  return { language: 'SHACL', classes, usual: classes, remarks: [] };
}

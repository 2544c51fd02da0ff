import { arrayOf, GEOPOINT, STRING } from '../../core/values/types.js';
import { RDF, RDFS, XSD } from '../export/rdf-terms.js';
import { inSchemaOrg, OWL, type Values, valuesOfDatatype, valuesOfDatatypes } from './rdf-types.js';
import {
  inclusiveBound,
  NO_SUCH_RULE,
  type Remark,
  type Source,
  type SourceClass,
  type SourceProperty,
} from './source.js';
import { idOf, isBlank, localName, type Triples } from './triples.js';

type Say = (text: string) => void;

const owl = (name: string): string => OWL + name;
const includes = (name: string): string[] => [...inSchemaOrg(name), `http://purl.org/dc/dcam/${name}`];
const [TYPE, SUBCLASS] = [`${RDF}type`, `${RDFS}subClassOf`];
const ANYTHING = [owl('Thing'), `${RDFS}Resource`];
const PROPERTY_TYPES = [`${RDF}Property`, owl('DatatypeProperty'), owl('ObjectProperty'), owl('FunctionalProperty')];
const DESCRIPTIONS = [`${RDFS}comment`, 'http://www.w3.org/2004/02/skos/core#definition'];

const namespaceOf = (iri: string): string => iri.slice(0, iri.lastIndexOf(localName(iri)));

class Vocabulary {
  readonly classes: readonly string[];
  /** The properties that the file gives to no class. */
  readonly homeless: string[] = [];
  private readonly byDomain = new Map<string, string[]>();

  constructor(private readonly triples: Triples) {
    const domains = [`${RDFS}domain`, ...includes('domainIncludes')];
    const properties = new Set([
      ...PROPERTY_TYPES.flatMap((type) => triples.subjects(TYPE, type)),
      ...domains.flatMap((predicate) => triples.subjects(predicate)),
    ]);
    for (const property of properties) {
      const classes = this.inherited(property, domains);
      for (const id of classes) this.byDomain.set(id, [...(this.byDomain.get(id) ?? []), property]);
      if (classes.length === 0 && triples.subjects(owl('onProperty'), property).length === 0)
        this.homeless.push(property);
    }
    const declared = [`${RDFS}Class`, owl('Class')].flatMap((type) => triples.subjects(TYPE, type));
    const named = [...new Set([...declared, ...triples.subjects(SUBCLASS)])].filter((id) => !isBlank(id));
    const isDefined = (id: string): boolean =>
      this.byDomain.has(id) || triples.predicates(id).some((predicate) => predicate !== TYPE);
    // A vocabulary also declares the classes of others that it mentions.
    const own = new Set(named.filter(isDefined).map(namespaceOf));
    this.classes = named.filter(
      (id) =>
        (own.size === 0 || own.has(namespaceOf(id))) &&
        !ANYTHING.includes(id) &&
        !valuesOfDatatype(id) &&
        !this.membersOf(id),
    );
  }

  /** The class, and the classes and restrictions that it is a kind of. */
  lineageOf(id: string): string[] {
    const { triples } = this;
    return triples.reach(id, (each) => [
      ...triples.all(each, SUBCLASS),
      ...triples.all(each, owl('equivalentClass')).filter(isBlank),
      ...(triples.list(each, owl('intersectionOf')) ?? []).map(idOf),
    ]);
  }

  propertiesOf(id: string, chosen: ReadonlySet<string>, remark: Remark): SourceProperty[] {
    const { triples } = this;
    const lineage = this.lineageOf(id);
    const axioms = ['disjointWith', 'disjointUnionOf', 'unionOf', 'complementOf'].filter((word) =>
      [id, ...lineage.filter(isBlank)].some((each) => triples.one(each, owl(word)) !== undefined),
    );
    if (axioms.length > 0) remark(undefined, `${axioms.map((w) => `owl:${w}`).join(', ')} left out: ${NO_SUCH_RULE}`);
    const stated = [...ANYTHING, ...lineage.toReversed()].flatMap((each) => [
      ...(this.byDomain.get(each) ?? []),
      ...triples.all(each, owl('onProperty')),
      ...(triples.list(each, owl('hasKey')) ?? []).map(idOf),
    ]);
    return [...new Set(stated)].flatMap((iri) => {
      const restrictions = lineage.filter((each) => triples.one(each, owl('onProperty')) === iri);
      return this.propertyOf(iri, restrictions, chosen, remark) ?? [];
    });
  }

  /** The values of a property's predicates, or else those of the property that it refines, with unions taken apart. */
  private inherited(property: string, predicates: readonly string[]): string[] {
    const { triples } = this;
    const chain = triples.reach(property, (each) => triples.all(each, `${RDFS}subPropertyOf`));
    return this.alternatives(chain.map((each) => triples.all(each, ...predicates)).find((ids) => ids.length > 0) ?? []);
  }

  private alternatives(ids: readonly string[]): string[] {
    const united = (id: string): string[] =>
      isBlank(id) ? (this.triples.list(id, owl('unionOf')) ?? []).map(idOf) : [];
    return ids.flatMap((id) => this.triples.reach(id, united)).filter((id) => united(id).length === 0);
  }

  /** The values of a class that is a closed list. */
  private membersOf(id: string): Values | undefined {
    const { triples } = this;
    const listed = [id, ...triples.all(id, owl('equivalentClass'))]
      .map((each) => triples.list(each, owl('oneOf')))
      .find(Boolean);
    if (listed?.length) {
      const datatype = listed[0].termType === 'Literal' ? valuesOfDatatype(listed[0].datatype.value) : undefined;
      return { type: datatype?.type ?? STRING, enum: listed.map(idOf) };
    }
    if (!this.lineageOf(id).some((each) => inSchemaOrg('Enumeration').includes(each))) return undefined;
    const kinds = triples.reach(id, (each) => triples.subjects(SUBCLASS, each));
    const members = [...new Set(kinds.flatMap((each) => triples.subjects(TYPE, each)))];
    return { type: STRING, enum: members.length > 0 ? members : undefined };
  }

  /** A datatype with facets, such as the integers from 0 to 10. */
  private restricted(id: string, say: Say): Values | undefined {
    const { triples } = this;
    const definition = triples.one(id, owl('equivalentClass')) ?? id;
    const datatype = triples.one(definition, owl('onDatatype'));
    if (datatype === undefined) return undefined;
    let values = valuesOfDatatypes([datatype], say);
    for (const facet of (triples.list(definition, owl('withRestrictions')) ?? []).map(idOf)) {
      for (const predicate of triples.predicates(facet)) {
        const [word, text] = [localName(predicate), triples.one(facet, predicate) as string];
        const side = word.slice(0, 3);
        // A pattern of XML Schema is about the whole text.
        if (word === 'pattern') values = { ...values, pattern: `^(?:${text})$` };
        else if (word.endsWith('Inclusive')) values = { ...values, [side]: text };
        else if (!word.endsWith('Exclusive')) say(`xsd:${word} left out: ${NO_SUCH_RULE}`);
        else values = { ...values, [side]: inclusiveBound(text, side === 'min' ? 1 : -1, values.type, say) };
      }
    }
    return values;
  }

  private valuesOf(ranges: readonly string[], chosen: ReadonlySet<string>, say: Say): Values | undefined {
    const names = (ids: readonly string[]): string =>
      ids.map((id) => (isBlank(id) ? 'a class without a name' : localName(id))).join(' or ');
    if (ranges.every((id) => ANYTHING.includes(id))) {
      if (ranges.length === 0) say('taken as STRING: it has no range');
      return { type: STRING };
    }
    const special = ranges.length === 1 && (this.restricted(ranges[0], say) ?? this.membersOf(ranges[0]));
    if (special) return special;
    const isDatatype = (id: string): boolean =>
      valuesOfDatatype(id) !== undefined || this.triples.all(id, TYPE).includes(`${RDFS}Datatype`);
    const isPlain = (id: string): boolean => isDatatype(id) || this.membersOf(id) !== undefined;
    const targets = ranges.filter((id) => chosen.has(id));
    const plain = ranges.filter(isPlain);
    // Text that may stand in for an object is no key of one, so a link would refuse it.
    const isLink = targets.length === 1 && plain.every((id) => inSchemaOrg('URL').includes(id));
    const taken = isLink ? targets : plain;
    if (taken.length === 0) {
      const isKnown = ranges.some((id) => this.classes.includes(id));
      if (targets.length > 1) say(`left out: it may be ${names(targets)}, and a link has one target`);
      else if (isKnown) say(`left out: it links to ${names(ranges)}, which --class does not name`);
      else say(`taken as STRING, for an IRI, and not as a link: the file does not define ${names(ranges)}`);
      return targets.length > 1 || isKnown ? undefined : { type: STRING };
    }
    const others = ranges.filter((id) => !taken.includes(id));
    if (others.length > 0) say(`that it may also be ${names(others)} is left out: a property has one type`);
    if (isLink) return { type: STRING, target: targets[0] };
    const isPoint = (id: string): boolean => valuesOfDatatype(id)?.type === GEOPOINT;
    return valuesOfDatatypes(
      plain.map((id) => (isDatatype(id) && (plain.length === 1 || !isPoint(id)) ? id : `${XSD}string`)),
      say,
    );
  }

  private propertyOf(
    iri: string,
    restrictions: readonly string[],
    chosen: ReadonlySet<string>,
    remark: Remark,
  ): SourceProperty | undefined {
    const { triples } = this;
    if (isBlank(iri)) return void remark(undefined, `a rule about an inverse property is left out: ${NO_SUCH_RULE}`);
    const name = localName(iri);
    const say = (text: string): void => remark(name, text);
    const successor = triples.one(iri, ...inSchemaOrg('supersededBy'));
    if (successor !== undefined) return void say(`left out: ${localName(successor)} supersedes it`);
    if (triples.one(iri, owl('deprecated')) === 'true') return void say('left out: it is deprecated');
    const stated = (...words: string[]): string[] => restrictions.flatMap((id) => triples.all(id, ...words.map(owl)));
    const exact = ['cardinality', 'qualifiedCardinality'];
    const isNeeded = stated('someValuesFrom', 'hasValue').length > 0;
    const least = Math.max(
      Number(isNeeded),
      ...stated(...exact, 'minCardinality', 'minQualifiedCardinality').map(Number),
    );
    const most = stated(...exact, 'maxCardinality', 'maxQualifiedCardinality').map(Number);
    if (most.includes(0)) return void say('left out: the class forbids it');
    const isList = least > 1 || (most.length > 0 && !most.includes(1));
    if (isList) say(`the number of its values is left out: ${NO_SUCH_RULE}`);
    if (stated('hasValue').length > 0) say(`owl:hasValue left out: ${NO_SUCH_RULE}`);
    const ranges = [
      this.alternatives(stated('allValuesFrom').slice(0, 1)),
      this.inherited(iri, [`${RDFS}range`, ...includes('rangeIncludes')]),
      this.alternatives(stated('someValuesFrom', 'onClass', 'onDataRange')),
    ].find((ids) => ids.length > 0);
    const values = this.valuesOf(ranges ?? [], chosen, say);
    if (!values) return undefined;
    const type = isList ? arrayOf(values.type) : values.type;
    return { name, description: triples.text(iri, ...DESCRIPTIONS), ...values, type, required: least > 0, iri };
  }
}

/** The classes of RDFS, OWL and schema.org. Datatypes and enumerations are none. */
export function readRdfs(triples: Triples): Source {
  const vocabulary = new Vocabulary(triples);
  const classes = vocabulary.classes.map((id): SourceClass => ({
    id,
    name: localName(id),
    iri: id,
    description: triples.text(id, ...DESCRIPTIONS),
    ancestors: () => vocabulary.lineageOf(id).slice(1),
    key: () =>
      vocabulary
        .lineageOf(id)
        .map((each) => triples.list(each, owl('hasKey'))?.map(({ value }) => localName(value)))
        .find(Boolean),
    properties: (chosen, remark) => vocabulary.propertiesOf(id, chosen, remark),
  }));
  const imported = triples.subjects(owl('imports')).flatMap((id) => triples.all(id, owl('imports')));
  const homeless = vocabulary.homeless.map(localName).join(', ');
  const remarks = [
    'a property whose number of values the file leaves open holds one; give it an ARRAY type for more',
    ...imported.map((iri) => `owl:imports ${iri} is left out: nothing is fetched`),
    ...(homeless ? [`${homeless} left out: the file gives no domain`] : []),
  ];
  return { language: 'RDFS or OWL', classes, usual: classes, remarks };
}

import { nameHint, namesOf } from '../../core/diagnostics/names.js';
import { Mistake, type ParamPath } from '../../core/diagnostics/problems.js';
import { type DataType, formatType, sameType, structOf } from '../../core/values/types.js';
import {
  type Declaration,
  elementOf,
  findOntology,
  keyIndexes,
  type Ontologies,
  type Ontology,
  PUBLIC,
} from './ontology.js';
import { EDIT_SOURCE } from './sources.js';

/** A mistake in the file of `ontology`. Its `param` is the JSON path there. */
export class DeclarationMistake extends Mistake {
  constructor(
    readonly ontology: string,
    param: ParamPath,
    message: string,
    hint?: string,
  ) {
    super('bad-ontology', message, { param, hint });
  }
}

const KEY_KINDS = ['STRING', 'INT', 'DECIMAL', 'DOUBLE', 'DATE', 'TIMESTAMP', 'BOOLEAN'];

/** The declaration, then its parent's, and so on. */
function chainOf(declaration: Declaration, all: readonly Declaration[]): Declaration[] {
  const chain = [declaration];
  for (let child = declaration; child.extends !== undefined; child = chain[chain.length - 1]) {
    const { name, extends: wanted } = child;
    const parent = all.find((other) => other.name === wanted);
    if (!parent) {
      const hint = nameHint(wanted, namesOf(all), 'ontologies');
      throw new DeclarationMistake(name, ['extends'], `there is no ontology "${wanted}" to extend`, hint);
    }
    if (chain.includes(parent)) {
      const circle = [...chain, parent].map((member) => member.name).join(' → ');
      throw new DeclarationMistake(name, ['extends'], `these ontologies extend each other in a cycle: ${circle}`);
    }
    chain.push(parent);
  }
  return chain;
}

function keyOf(chain: readonly Declaration[]): readonly string[] {
  const { name, key, properties } = chain[chain.length - 1];
  if (!key) {
    throw new DeclarationMistake(
      name,
      ['name'],
      `${name} has no key`,
      'add "key": the property that identifies an object',
    );
  }
  if (chain[0].key && chain[0].key.join() !== key.join()) {
    const message = `${chain[0].name} cannot have another key than ${name}, whose objects it adds to`;
    throw new DeclarationMistake(chain[0].name, ['key'], message, 'remove "key"');
  }
  for (const [index, part] of key.entries()) {
    const type = properties.find((property) => property.name === part)?.type;
    const refuse = (fault: string, hint?: string): never => {
      throw new DeclarationMistake(name, ['key', index], `the key "${part}" ${fault}`, hint);
    };

    if (!type) refuse(`is not a property of ${name}`, nameHint(part, namesOf(properties), 'properties'));
    else if (!KEY_KINDS.includes(type.kind))
      refuse(`is ${formatType(type)}`, `a key is one of ${KEY_KINDS.join(', ')}`);
    if (key.indexOf(part) < index) refuse('stands twice');
  }
  return key;
}

function checkNames({ name, properties }: Ontology): void {
  const seen = new Map<string, Ontology['properties'][number]>();
  for (const property of properties) {
    const earlier = seen.get(property.name.toLowerCase());
    if (earlier) {
      const message = `${earlier.declaredBy} already has the property "${earlier.name}"`;
      const hint = 'an inherited property is not declared again, and names must differ in more than case';
      throw new DeclarationMistake(property.declaredBy, ['properties', property.name], message, hint);
    }
    seen.set(property.name.toLowerCase(), property);
  }
  const taken = new Set(properties.map((property) => property.name));
  for (const { name: renamed, declaredBy, renamedFrom = [] } of properties) {
    for (const earlier of renamedFrom) {
      if (taken.has(earlier)) {
        const message = `"${renamed}" cannot be renamed from "${earlier}", which another property of ${name} claims`;
        const hint = 'run the rename first, and remove "renamedFrom" before using the old name again';
        throw new DeclarationMistake(declaredBy, ['properties', renamed, 'renamedFrom'], message, hint);
      }
      taken.add(earlier);
    }
  }
}

function inherit(declaration: Declaration, all: readonly Declaration[]): Ontology {
  const chain = chainOf(declaration, all);
  const key = keyOf(chain);
  const properties = chain.toReversed().flatMap(({ name, properties }) =>
    properties.map((property) => ({
      ...property,
      required: property.required || key.includes(property.name),
      declaredBy: name,
    })),
  );
  const marking = chain.find((member) => member.marking !== undefined)?.marking ?? PUBLIC;
  const title = chain.find((member) => member.title !== undefined)?.title;
  const listed = chain.flatMap((member) => member.sources ?? []);
  const sources = listed.length > 0 ? [...new Set(listed)] : undefined;
  const ancestry = chain.map(({ name }) => name);
  return { name: declaration.name, ancestry, key, marking, title, sources, properties, declaration };
}

function checkTitle({ name, properties, declaration: { title } }: Ontology): void {
  if (title === undefined || properties.some((property) => property.name === title)) return;
  const hint = nameHint(title, namesOf(properties), 'properties');
  throw new DeclarationMistake(name, ['title'], `the title "${title}" is not a property of ${name}`, hint);
}

function checkSources({ name, key, sources, declaration }: Ontology): void {
  function checkList(list: readonly string[] = [], ...path: ParamPath): void {
    for (const [index, source] of list.entries()) {
      const refuse = (fault: string, hint?: string): never => {
        throw new DeclarationMistake(name, [...path, 'sources', index], `the source "${source}" ${fault}`, hint);
      };
      if (source.toLowerCase() === EDIT_SOURCE) refuse('is that of corrections by hand', 'give it another name');
      if (list.indexOf(source) < index) refuse('stands twice');
      if (sources?.includes(source)) continue;
      const hint = sources ? nameHint(source, sources, 'sources') : `list every source in the "sources" of ${name}`;
      refuse(`is not one of ${name}`, hint);
    }
  }
  checkList(declaration.sources);
  for (const property of declaration.properties) {
    if (property.sources && key.includes(property.name)) {
      const message = `"${property.name}" is part of the key, on which all sources agree`;
      throw new DeclarationMistake(name, ['properties', property.name, 'sources'], message, 'remove its "sources"');
    }
    checkList(property.sources, 'properties', property.name);
  }
}

/** The type of a link to the ontology: that of its key, or a STRUCT of the key's parts. */
function linkTypeOf(target: Ontology): DataType {
  const fields = keyIndexes(target).map((index) => target.properties[index]);
  return fields.length === 1 ? fields[0].type : structOf(fields);
}

function checkLinks({ name, declaration }: Ontology, ontologies: Ontologies): void {
  for (const { name: property, type, link } of declaration.properties) {
    if (link === undefined) continue;
    const target = findOntology(ontologies, link);
    if (target?.name !== link) {
      const hint = nameHint(link, namesOf(ontologies), 'ontologies');
      const message = `there is no ontology "${link}" to link to`;
      throw new DeclarationMistake(name, ['properties', property, 'link'], message, hint);
    }
    const wanted = linkTypeOf(target);
    if (!sameType(elementOf(type), wanted)) {
      const message = `"${property}" is ${formatType(type)}, but the key of ${link} is ${formatType(wanted)}`;
      const hint = 'give a link the type of the key, or an ARRAY of it';
      throw new DeclarationMistake(name, ['properties', property, 'type'], message, hint);
    }
  }
}

/** Gives each ontology what it inherits, and checks that they fit together. */
export function resolveOntologies(declarations: readonly Declaration[]): Ontologies {
  const ontologies = declarations
    .map((declaration) => inherit(declaration, declarations))
    .sort((left, right) => (left.name < right.name ? -1 : 1));
  for (const ontology of ontologies) {
    const twin = findOntology(ontologies, ontology.name);
    if (twin !== ontology) {
      const message = `there already is an ontology "${twin?.name}"`;
      throw new DeclarationMistake(ontology.name, ['name'], message, 'names must differ in more than case');
    }
    checkNames(ontology);
    checkTitle(ontology);
    checkSources(ontology);
    checkLinks(ontology, ontologies);
  }
  return ontologies;
}

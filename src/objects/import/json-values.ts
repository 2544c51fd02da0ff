// The type and the rules that a JSON Schema gives a value.
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  type DataType,
  DATE,
  decimalOf,
  DOUBLE,
  GEOPOINT,
  INT,
  isNumeric,
  JSON_TYPE,
  mapOf,
  STRING,
  structOf,
  TIMESTAMP,
} from '../../core/values/types.js';
import { Digits, type Json, type JsonObject, listIn, objectIn, type SchemaDocuments, textIn } from './json-document.js';
import { inclusiveBound, NO_SUCH_RULE, type SourceProperty } from './source.js';

type Say = (text: string) => void;
type Values = Pick<SourceProperty, 'type' | 'enum' | 'pattern' | 'min' | 'max'> & { readonly nullable?: boolean };

/** Schemas that all hold for one value: one that was written, and those that its `$ref` and `allOf` bring in. */
export type Parts = readonly JsonObject[];

/** Past these, a nested value is JSON. Schemas that refer to each other would otherwise unfold without end. */
const MOST_LEVELS = 6;
const MOST_SCHEMAS = 1000;

const UNSUPPORTED = `minLength maxLength multipleOf minItems maxItems uniqueItems contains minProperties maxProperties
  patternProperties propertyNames dependencies dependentRequired dependentSchemas not if default`.split(/\s+/);

export function partsOf(documents: SchemaDocuments, schemas: readonly (Json | undefined)[], say: Say): Parts {
  const parts = new Set(schemas.flatMap((schema) => objectIn(schema) ?? []));
  for (const part of parts) {
    const reference = textIn(part.get('$ref') ?? part.get('$dynamicRef') ?? part.get('$recursiveRef'));
    const target = reference === undefined ? null : documents.resolve(reference, part);
    if (target === undefined) say(`"$ref" ${reference} is left out: it is in no file here, and nothing is fetched`);
    for (const more of [target, ...listIn(part.get('allOf'))]) if (more instanceof Map) parts.add(more);
  }
  return [...parts];
}

export const allOf = (parts: Parts, keyword: string): Json[] =>
  parts.filter((part) => part.has(keyword)).map((part) => part.get(keyword) as Json);

export const firstText = (parts: Parts, keyword: string): string | undefined => textIn(allOf(parts, keyword)[0]);

/** The schemas of each property, those of the parts that were brought in first. */
export function membersOf(parts: Parts): Map<string, Json[]> {
  const members = new Map<string, Json[]>();
  const isWritten = (part: JsonObject): boolean => parts[0] === part || listIn(parts[0].get('allOf')).includes(part);
  const ordered = [...parts.filter((part) => !isWritten(part)).reverse(), ...parts.filter(isWritten)];
  for (const properties of allOf(ordered, 'properties')) {
    for (const [name, schema] of objectIn(properties) ?? []) members.set(name, [schema, ...(members.get(name) ?? [])]);
  }
  return members;
}

export function sayUnsupported(parts: Parts, say: Say, more: readonly string[] = []): void {
  const found = [...UNSUPPORTED, ...more].filter((word) => allOf(parts, word).some((value) => value !== false));
  if (found.length > 0) say(`${found.map((word) => `"${word}"`).join(', ')} left out: ${NO_SUCH_RULE}`);
}

const literalText = (json: Json): string => (json instanceof Digits ? json.text : JSON.stringify(json));
const valueText = (json: Json): string => textIn(json) ?? literalText(json);

function kindOf(json: Json): string {
  if (json instanceof Digits) return /^-?\d+$/.test(json.text) ? 'integer' : 'number';
  return json === null ? 'null' : Array.isArray(json) ? 'array' : typeof json;
}

/** What all the lists have. Undefined if there is no list. */
function commonTo<Item>(lists: (readonly Item[])[], isSame: (a: Item, b: Item) => boolean): Item[] | undefined {
  return lists[0]?.filter((item) => lists.slice(1).every((list) => list.some((other) => isSame(item, other))));
}

function kindsOf(parts: Parts, allowed: readonly Json[] | undefined): string[] {
  const lists = allOf(parts, 'type').map((type) => [type].flat().map((kind) => valueText(kind as Json)));
  const widened = lists.map((kinds) => (kinds.includes('number') ? [...kinds, 'integer'] : kinds));
  const stated = commonTo(widened, (a, b) => a === b) ?? allowed?.map(kindOf);
  if (stated) return [...new Set(stated)].filter((kind) => kind !== 'integer' || !stated.includes('number'));
  if (allOf(parts, 'properties').length > 0) return ['object'];
  return allOf(parts, 'items').length > 0 ? ['array'] : [];
}

function textType(parts: Parts, say: Say): DataType {
  const format = firstText(parts, 'format');
  if (format === 'date') return DATE;
  if (format === 'date-time') return TIMESTAMP;
  if (format === 'byte' || firstText(parts, 'contentEncoding') === 'base64') return BINARY;
  if (format !== undefined) say(`"format" ${format} is left out: ${NO_SUCH_RULE}`);
  return STRING;
}

function boundOf(parts: Parts, step: 1 | -1, type: DataType, say: Say): string | undefined {
  const [inclusive, exclusive] = step > 0 ? ['minimum', 'exclusiveMinimum'] : ['maximum', 'exclusiveMaximum'];
  const bounds = parts.flatMap((part) => {
    const [bound, beyond] = [part.get(inclusive), part.get(exclusive)];
    // Draft 4 has a flag where later ones have a number.
    const [closed, open] = beyond === true ? [undefined, bound] : [bound, beyond];
    return [
      ...(closed === undefined || closed === null ? [] : [valueText(closed)]),
      ...(open ? [inclusiveBound(valueText(open), step, type, say)] : []),
    ];
  });
  return bounds.sort((a, b) => step * (Number(b) - Number(a)))[0];
}

/** Reads one property. */
export class ValueReader {
  private schemasRead = 0;

  constructor(
    private readonly documents: SchemaDocuments,
    private readonly say: Say,
  ) {}

  /** `outer` holds the schemas of the values that this one lies in. */
  read(schemas: readonly (Json | undefined)[], outer: readonly Parts[]): Values {
    const parts = partsOf(this.documents, schemas, this.say);
    if (++this.schemasRead > MOST_SCHEMAS || outer.length > MOST_LEVELS) return this.json('it is nested too richly');
    const choice = parts.find((part) => part.has('anyOf') || part.has('oneOf'));
    const values = choice ? this.either(parts, choice, outer) : this.plain(parts, outer);
    const isFlagged = [...allOf(parts, 'nullable'), ...allOf(parts, 'x-nullable')].includes(true);
    return isFlagged ? { ...values, nullable: true } : values;
  }

  private json(why: string): Values {
    this.say(`taken as JSON, without its rules: ${why}`);
    return { type: JSON_TYPE };
  }

  private either(parts: Parts, choice: JsonObject, outer: readonly Parts[]): Values {
    const expanded = ['anyOf', 'oneOf', 'allOf', '$ref', '$dynamicRef', '$recursiveRef'];
    const shared = parts.map((part) => new Map([...part].filter(([keyword]) => !expanded.includes(keyword))));
    const isNull = (branch: Json): boolean => {
      const own = partsOf(this.documents, [branch], this.say);
      return allOf(own, 'type').includes('null') || allOf(own, 'const').includes(null);
    };
    const all = listIn(choice.get('anyOf') ?? choice.get('oneOf'));
    const branches = all.filter((branch) => !isNull(branch)).map((one) => this.read([one, ...shared], [...outer, []]));
    const nullable = branches.length < all.length || branches.some((branch) => branch.nullable);
    if (branches.length === 1) return { ...branches[0], nullable };
    const types = [...new Map(branches.map(({ type }) => [JSON.stringify(type), type])).values()];
    const type = types.length === 1 ? types[0] : types.length > 0 && types.every(isNumeric) ? DOUBLE : undefined;
    if (!type) return { ...this.json('it may have several types'), nullable };
    if (branches.every((branch) => branch.enum)) {
      return { type, nullable, enum: [...new Set(branches.flatMap((branch) => branch.enum ?? []))] };
    }
    if (branches.some(hasRules))
      this.say('the rules of its alternatives are left out: a property has one set of rules');
    return { type, nullable };
  }

  private plain(parts: Parts, outer: readonly Parts[]): Values {
    const lists = [...allOf(parts, 'enum').map(listIn), ...allOf(parts, 'const').map((value) => [value])];
    const allowed = commonTo(lists, (a, b) => literalText(a) === literalText(b));
    const stated = kindsOf(parts, allowed);
    const nullable = stated.includes('null') && (allowed?.includes(null) ?? true);
    const patterns = allOf(parts, 'pattern').map(valueText);
    // Our own export has NaN and the infinities as text.
    const isDouble = stated.includes('number') && /^\^\((\|?(NaN|-?Infinity))+\)\$$/.test(patterns[0] ?? '');
    const kinds = stated.filter((kind) => kind !== 'null' && !(isDouble && kind === 'string'));
    if (kinds.length > 1) return { ...this.json(`it may be ${kinds.join(' or ')}`), nullable };
    const [kind] = kinds;
    const [step] = allOf(parts, 'multipleOf');
    const scale =
      kind === 'number' && step instanceof Digits ? /^0\.(0{0,17}1)$/.exec(step.text)?.[1].length : undefined;
    sayUnsupported(scale ? parts.map((part) => new Map([...part, ['multipleOf', false]])) : parts, this.say);
    if (kind === 'array' || kind === 'object') {
      if (allowed) this.say('"enum" is left out: it is for plain values');
      return { ...(kind === 'array' ? this.array(parts, outer) : this.object(parts, outer)), nullable };
    }
    const plain: Partial<Record<string, DataType>> = {
      integer: INT,
      number: scale ? decimalOf(38, scale) : DOUBLE,
      boolean: BOOLEAN,
    };
    const type = kind === 'string' ? textType(parts, this.say) : Object.hasOwn(plain, kind) && plain[kind];
    if (!type) {
      if (kind !== undefined) return this.json(`"${kind}" is no type of JSON Schema`);
      const isRuled = ['pattern', 'minimum', 'maximum', 'format'].some((word) => allOf(parts, word).length > 0);
      return isRuled ? this.json('it has no "type"') : { type: JSON_TYPE, nullable };
    }
    if (patterns.length > 1) this.say(`"pattern" ${patterns.slice(1).join(', ')} is left out: a property has one`);
    return {
      type,
      nullable,
      enum: allowed?.filter((value) => value !== null).map(valueText),
      pattern: kind === 'string' ? patterns[0] : undefined,
      ...(isNumeric(type) && { min: boundOf(parts, 1, type, this.say), max: boundOf(parts, -1, type, this.say) }),
    };
  }

  /** The type of a value inside another, where no rule reaches. */
  private inner(name: string, schemas: readonly Json[], outer: readonly Parts[]): DataType {
    const values = this.read(schemas, outer);
    if (hasRules(values)) this.say(`the rules of ${name} are left out: rules do not reach into a nested value`);
    return values.type;
  }

  private array(parts: Parts, outer: readonly Parts[]): Values {
    const items = allOf(parts, 'items');
    if (allOf(parts, 'prefixItems').length > 0 || items.some(Array.isArray)) return this.json('it is a tuple');
    const element = this.read(items, [...outer, []]);
    if (element.type.kind !== 'ARRAY') return { ...element, type: arrayOf(element.type) };
    if (hasRules(element)) this.say('the rules of its elements are left out: rules do not reach into a nested value');
    return { type: arrayOf(element.type) };
  }

  private object(parts: Parts, outer: readonly Parts[]): Values {
    const members = membersOf(parts);
    const within = [...outer, parts];
    const own = allOf(parts, 'properties');
    if (own.length > 0 && outer.some((level) => own.every((each) => allOf(level, 'properties').includes(each)))) {
      return this.json('it holds itself');
    }
    if (members.size === 0) {
      const values = allOf(parts, 'additionalProperties').filter((schema) => objectIn(schema)?.size);
      return { type: values.length > 0 ? mapOf(STRING, this.inner('its values', values, within)) : JSON_TYPE };
    }
    const isDegrees = (name: string): boolean =>
      firstText(partsOf(this.documents, members.get(name) ?? [], this.say), 'type') === 'number';
    if (members.size === 2 && isDegrees('lat') && isDegrees('lon')) return { type: GEOPOINT };
    if (allOf(parts, 'required').some((names) => listIn(names).length > 0)) {
      this.say('"required" of its fields is left out: rules do not reach into a nested value');
    }
    const fields = [...members].map(([name, schemas]) => ({ name, type: this.inner(`"${name}"`, schemas, within) }));
    return { type: structOf(fields) };
  }
}

const hasRules = (values: Values): boolean => (values.enum ?? values.pattern ?? values.min ?? values.max) !== undefined;

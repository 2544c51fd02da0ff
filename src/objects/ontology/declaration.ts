import { getNodeValue } from 'jsonc-parser';
import type { z } from 'zod';
import { nameHint } from '../../core/diagnostics/names.js';
import { BadValue, Mistake, type ParamPath } from '../../core/diagnostics/problems.js';
import { type JsoncDocument, keysOf, nearestNode } from '../../core/json/jsonc.js';
import { compilePattern } from '../../core/pattern/index.js';
import { comparatorOf } from '../../core/values/compare.js';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import { textOf } from '../../core/values/text.js';
import { formatType } from '../../core/values/types.js';
import { parseType } from '../../language/syntax/parse-type.js';
import { type OntologyFile, ontologyFileSchema } from './file-schema.js';
import { type Declaration, elementOf, MARKING_COLUMN, type Property } from './ontology.js';

const ORDERED = ['INT', 'DOUBLE', 'DECIMAL', 'DATE', 'TIMESTAMP'];
const kindsOfRule = { enum: ['STRING', 'BOOLEAN', ...ORDERED], pattern: ['STRING'], min: ORDERED, max: ORDERED };

const listOf = (names?: string | string[]): string[] | undefined => (typeof names === 'string' ? [names] : names);

function mistakeOf(issue: z.core.$ZodIssue, document: JsoncDocument): Mistake {
  const param = issue.path as ParamPath;
  if (issue.code === 'unrecognized_keys') {
    const { shape } = param.length === 0 ? ontologyFileSchema : ontologyFileSchema.shape.properties.unwrap().valueType;
    const [key] = issue.keys;
    const hint = nameHint(key, Object.keys(shape), 'keys');
    return new Mistake('bad-ontology', `unknown key "${key}"`, { param: [...param, key], atKey: true, hint });
  }
  const subject = param.length === 0 ? 'the file' : `"${param.join('.')}"`;
  const fault = nearestNode(document.tree, param).isExact ? `is not valid: ${issue.message}` : 'is missing';
  const hint = param.length === 2 && param[0] === 'properties' ? 'a property reads { "type": "STRING" }' : undefined;
  return new Mistake('bad-ontology', `${subject} ${fault}`, { param, hint });
}

/** Runs `compile`, and reports its errors at the JSON path `param`. */
function compiledAt<Result>(param: ParamPath, compile: () => Result): Result {
  try {
    return compile();
  } catch (error) {
    if (error instanceof Mistake) throw new Mistake(error.code, error.message, { ...error.details, param });
    throw error instanceof BadValue ? new Mistake('bad-ontology', error.message, { param }) : error;
  }
}

function propertyOf(name: string, stated: OntologyFile['properties'][string], document: JsoncDocument): Property {
  const at = (...path: ParamPath): ParamPath => ['properties', name, ...path];
  if ([MARKING_COLUMN, '__proto__'].includes(name.toLowerCase()) || /^\s|\s$|\p{Cc}/u.test(name)) {
    throw new Mistake('bad-ontology', `a property cannot be called "${name}"`, { param: at(), atKey: true });
  }
  const type = compiledAt(at('type'), () => parseType(stated.type));
  const element = elementOf(type);
  for (const [rule, kinds] of Object.entries(kindsOfRule)) {
    if (!(rule in stated) || kinds.includes(element.kind)) continue;
    const details = { param: at(rule), atKey: true, hint: `it is for ${kinds.join(', ')} and arrays of these` };
    throw new Mistake('bad-ontology', `"${rule}" does not apply to ${formatType(type)}`, details);
  }
  const parse = scalarParserOf(element, true);
  // From the file's own digits, which a double might not hold.
  const literal = (...path: ParamPath): string => {
    const { value, offset, length } = nearestNode(document.tree, at(...path)).node;
    const text = typeof value === 'string' ? value : document.text.slice(offset, offset + length);
    return compiledAt(at(...path), () => textOf(element)(parse(text)));
  };
  const [min, max] = (['min', 'max'] as const).map((rule) => (rule in stated ? literal(rule) : undefined));
  if (min !== undefined && max !== undefined && comparatorOf(element)(parse(min), parse(max)) > 0) {
    throw new Mistake('bad-ontology', `"max" is less than "min", so no value fits "${name}"`, { param: at('max') });
  }
  const { pattern } = stated;
  if (pattern !== undefined) compiledAt(at('pattern'), () => compilePattern(pattern));
  const allowed = stated.enum?.map((_, index) => literal('enum', index));
  return { name, ...stated, type, enum: allowed, min, max, renamedFrom: listOf(stated.renamedFrom) };
}

/** Throws a Mistake whose `param` is the JSON path of what is wrong. */
export function declarationOf(document: JsoncDocument): Declaration {
  const parsed = ontologyFileSchema.safeParse(getNodeValue(document.tree));
  if (!parsed.success) {
    // A misspelt key is the cause of the key that is then missing.
    const { issues } = parsed.error;
    throw mistakeOf(issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0], document);
  }
  const { name, description, extends: parent, iri, marking, key, title, sources, properties: stated } = parsed.data;
  const { node, isExact } = nearestNode(document.tree, ['properties']);
  const properties = (isExact ? keysOf(node) : []).map((property) => propertyOf(property, stated[property], document));
  return { name, description, extends: parent, iri, marking, key: listOf(key), title, sources, properties };
}

import type { z } from 'zod';
import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake, type ParamPath } from '../../core/diagnostics/problems.js';

type Definition = z.core.$ZodTypes['_zod']['def'];

export const definitionOf = (schema: z.core.$ZodType): Definition => (schema as z.core.$ZodTypes)._zod.def;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function kindOf(value: unknown): readonly string[] {
  if (Array.isArray(value)) return ['array', 'tuple'];
  if (isRecord(value)) return ['object', 'record'];
  return typeof value === 'string' ? ['string'] : [typeof value];
}

/** The schema and each one inside its wrappers and unions, down to the one that describes `value` itself. */
export function layersOf(schema: z.core.$ZodType, value: unknown): z.core.$ZodType[] {
  const definition = definitionOf(schema);
  if ('innerType' in definition) return [schema, ...layersOf(definition.innerType, value)];
  if (definition.type === 'pipe') return [schema, ...layersOf(definition.in, value)];
  if (definition.type !== 'union') return [schema];
  const fitting = definition.options
    .map((option) => layersOf(option, value))
    .filter((layers) => kindOf(value).includes(definitionOf(layers[layers.length - 1]).type));
  const chosen = fitting.find(([option]) => fitting.length === 1 || (option as z.ZodType).safeParse(value).success);
  return [schema, ...(chosen ?? [])];
}

/** The schema of one entry of the list or object that `definition` describes. */
export function schemaOfEntry(definition: Definition, key: string): z.core.$ZodType | undefined {
  if (definition.type === 'array') return definition.element;
  if (definition.type === 'record') return definition.valueType;
  if (definition.type !== 'object') return undefined;
  return Object.hasOwn(definition.shape, key) ? definition.shape[key] : undefined;
}

const unknownKey = (param: ParamPath, noun: string, hint?: string): Mistake =>
  new Mistake(`unknown-${noun}`, `there is no ${noun} "${param.at(-1)}" here`, { param, atKey: true, hint });

function* unknownKeys(schema: z.core.$ZodType, value: unknown, path: ParamPath, noun: string): Generator<Mistake> {
  if (typeof value !== 'object' || value === null) return;
  const definition = definitionOf(layersOf(schema, value).pop() ?? schema);
  for (const [key, entry] of Object.entries(value)) {
    const inner = schemaOfEntry(definition, key);
    if (inner) yield* unknownKeys(inner, entry, [...path, key], noun);
    else if (definition.type === 'object' && isRecord(value)) {
      if (definition.catchall && definitionOf(definition.catchall).type !== 'never') continue;
      yield unknownKey([...path, key], noun, nameHint(key, Object.keys(definition.shape), `${noun}s`));
    }
  }
}

const typeWords: Readonly<Record<string, string>> = {
  string: 'a text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

function wording(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined && issue.code !== 'custom') return 'is required';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${typeWords[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}`;
    case 'too_small':
      if (issue.origin === 'number') return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
      return issue.minimum === 1 ? 'must not be empty' : `must have a length of at least ${issue.minimum}`;
    case 'too_big':
      return `must ${issue.origin === 'number' ? 'be' : 'have a length of'} at most ${issue.maximum}`;
    case 'invalid_union':
      return [...new Set(issue.errors.map(([first]) => first.message))].join(', or ');
    case 'invalid_key':
      return issue.issues[0].message;
    default:
      return 'is not valid';
  }
}

/** Validates a part of a file. Unknown keys are mistakes; each mistake's `param` is relative to `value`. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  noun: 'parameter' | 'key',
): { data?: z.output<Schema>; mistakes: Mistake[] } {
  const mistakes = [...unknownKeys(schema, value, [], noun)];
  const { data, error } = schema.safeParse(value, { error: wording, jitless: true });
  for (const issue of error?.issues ?? []) {
    const param = issue.path as ParamPath;
    const name = param.join('.');
    // A slip in a required name is one mistake, not two.
    const isSlip = mistakes.some(({ details }) => details.hint === `did you mean "${String(param.at(-1))}"?`);
    if (issue.code === 'unrecognized_keys') {
      // Those within one of several forms of a value are not among the unknown keys above.
      const isKnown = (key: string): boolean =>
        mistakes.some(({ details }) => details.param?.join('.') === [...param, key].join('.'));
      for (const key of issue.keys.filter((one) => !isKnown(one))) mistakes.push(unknownKey([...param, key], noun));
      continue;
    }
    if (isSlip && issue.message === 'is required') continue;
    const isMissing = issue.message === 'is required';
    const startsWithVerb = /^(is|must) /.test(issue.message);
    const subject = name ? `the ${noun} "${name}"${startsWithVerb ? '' : ':'} ` : startsWithVerb ? 'this ' : '';
    mistakes.push(new Mistake(`${isMissing ? 'missing' : 'bad'}-${noun}`, subject + issue.message, { param }));
  }
  return { data, mistakes };
}

import os from 'node:os';
import path from 'node:path';
import { castOf, coercionOf } from '../../core/values/cast.js';
import { inferType } from '../../core/json/types.js';
import { fromJson, parseJson } from '../../core/json/index.js';
import { type JsoncDocument, nearestNode } from '../../core/json/jsonc.js';
import { nameHint } from '../../core/diagnostics/names.js';
import { BadValue, Mistake, type ProblemDetails } from '../../core/diagnostics/problems.js';
import { textOf } from '../../core/values/text.js';
import { DOUBLE, type DataType, formatType, STRING } from '../../core/values/types.js';
import { isUrl } from '../../core/text/urls.js';
import type { Value } from '../../core/values/values.js';
import type { GraphFile } from './graph-file.js';
import type { GraphVariable } from '../graph.js';
import { interpolate, placeholdersIn, type Variables } from './interpolate.js';
import { strictJson } from '../check/strict-json.js';

/** Values that override the defaults: from `--var`, or from the node that uses a subgraph. */
export interface GivenVariables {
  readonly values: ReadonlyMap<string, { readonly text: string; readonly isSecret: boolean }>;
  /** What a given path is relative to. */
  readonly folder: string;
  /** Stands in for a secret whose environment variable is not set. */
  readonly missingSecret?: string;
  /** Reports a mistake in the given value of this name. */
  report(name: string, mistake: Mistake): void;
}

type Declaration = NonNullable<GraphFile['variables']>[string];

/** Absolute, unless it is `-` or a URL. */
export const resolvePath = (folder: string, text: string): string =>
  text === '-' || isUrl(text) ? text : path.resolve(folder, text.replace(/^~(?=\/)/, os.homedir));

const textVariable = (text: string, isSecret: boolean): GraphVariable => ({
  type: STRING,
  value: text,
  text,
  isSecret,
});

export const holdsSecret = (text: string, variables: Variables): boolean =>
  placeholdersIn(text).some(({ name }) => variables.get(name)?.isSecret);

function readAs(type: DataType, text: string): { type: DataType; value: Value } {
  // A default of 100 does not forbid 2.5.
  const wanted = type.kind === 'INT' && /[.e]/i.test(text) ? DOUBLE : type;
  return { type: wanted, value: (wanted.kind === 'DOUBLE' ? coercionOf : castOf)(STRING, wanted)?.(text) ?? null };
}

export function resolveVariables(
  document: JsoncDocument & { readonly file: string },
  declarations: Readonly<Record<string, Declaration>>,
  given: GivenVariables,
  report: (mistake: Mistake) => void,
): { variables: Variables; secrets: { env: string; value: string }[]; missing: readonly string[] } {
  const variables = new Map<string, GraphVariable>();
  const secrets: { env: string; value: string }[] = [];
  const missing: string[] = [];

  function resolve(name: string, declared: Declaration): GraphVariable {
    const override = given.values.get(name);
    const isObject = typeof declared === 'object' && declared !== null;
    if (isObject && 'env' in declared) {
      const value = override?.text ?? process.env[declared.env] ?? given.missingSecret;
      if (value === undefined) {
        throw new Mistake('missing-secret', `the environment variable ${declared.env} is not set`, {
          hint: `the secret "${name}" is read from it`,
        });
      }
      if (!override?.isSecret) secrets.push({ env: declared.env, value });
      return textVariable(value, true);
    }
    const isPath = isObject && 'path' in declared;
    const written = isPath ? declared.path : declared;
    if (written === null || typeof written === 'string') {
      const text =
        override?.text ?? (written === null ? undefined : interpolate(written, variables, isPath ? 'path' : undefined));
      if (text === undefined) {
        throw new Mistake('missing-variable', `the variable "${name}" has no value`, { hint: `give --var ${name}=…` });
      }
      const folder = override ? given.folder : path.dirname(document.file);
      const isSecret = override?.isSecret ?? holdsSecret(written ?? '', variables);
      return textVariable(isPath ? resolvePath(folder, text) : text, isSecret);
    }
    const json = parseJson(strictJson(document, nearestNode(document.tree, ['variables', name]).node, variables));
    const defaultType = inferType(json);
    try {
      const { type, value } = override
        ? readAs(defaultType, override.text)
        : { type: defaultType, value: fromJson(defaultType)(json) };
      return { type, value, text: value === null ? '' : textOf(type)(value), isSecret: override?.isSecret ?? false };
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      const hint = `its default makes it ${formatType(defaultType)}`;
      throw new Mistake('bad-variable', `the variable "${name}" cannot take this value: ${error.message}`, { hint });
    }
  }

  for (const [name, declared] of Object.entries(declarations)) {
    try {
      variables.set(name, resolve(name, declared));
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      const details: ProblemDetails = { hint: error.details.hint, param: ['variables', name] };
      if (given.values.has(name)) given.report(name, error);
      else report(new Mistake(error.code, error.message, details));
      variables.set(name, textVariable('', false));
      missing.push(name);
    }
  }
  for (const name of given.values.keys()) {
    if (variables.has(name)) continue;
    const hint = nameHint(name, [...variables.keys()], 'variables');
    given.report(name, new Mistake('unknown-variable', `${document.label} has no variable "${name}"`, { hint }));
  }
  return { variables, secrets, missing };
}

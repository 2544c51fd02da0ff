// A credential that is written in a graph, or given to a variable that is no secret, is known only by its name. The
// outbox takes it for a secret that is named after its parameter, and reads it from the graph again.
import { namesCredential, namesSecret } from '../../core/text/credentials.js';
import type { GraphNode } from '../../graph/graph.js';
import { isCredentialHeader } from '../../sdk/services/http.js';
import type { Secret } from './secrets.js';

export interface WrittenCredential extends Secret {
  readonly param: readonly string[];
  /** It stands in an expression, and so goes into the requests. */
  readonly isInRequests: boolean;
}

/** A shorter text in an expression, such as `Bearer`, is no credential, and may be in the rows by chance. */
const SHORTEST_IN_REQUESTS = 8;
const OPERAND = String.raw`'([^'\\\s]+)'|"([^"\\\s]+)"|\$([\p{L}\p{N}_]+)`;
const ANY_OPERAND = new RegExp(OPERAND, 'gu');
const FIELD = new RegExp(String.raw`['"]([\w.-]+)['"](?=\s*,\s*(${OPERAND}))`, 'gu');

/** As they are spelt there. A user without a password is a token. */
function inUrl(url: string): string[] {
  const [, login = ''] = /^\w+:\/\/([^/?#]*)@/.exec(url) ?? [];
  const pairs = [...url.matchAll(/[?&]([^=&#]+)=([^&#]+)/g)];
  return [
    login.replace(/^[^:]*:(?=.)|:$/, ''),
    ...pairs.flatMap(([, name, value]) => (namesCredential(name) ? value : [])),
  ];
}

function inExpression(text: string, name: string, { document }: GraphNode): string[] {
  const fields = [...text.matchAll(FIELD)].flatMap(([, field, operand]) => (namesSecret(field) ? operand : []));
  return (namesSecret(name) ? [text] : fields)
    .flatMap((part) => [...part.matchAll(ANY_OPERAND)])
    .map(([, single, double, variable]: (string | undefined)[]) => {
      const declared = document.variables.get(variable ?? '');
      return single ?? double ?? (declared?.isSecret === false ? declared.text : '');
    })
    .filter((value) => value.length >= SHORTEST_IN_REQUESTS);
}

function inSetting(text: string, param: readonly string[]): string[] {
  const name = param.at(-1) ?? '';
  if (/url$/i.test(name)) return inUrl(text);
  const isNamed = param[0] === 'headers' && isCredentialHeader(name.toLowerCase());
  return isNamed || (namesCredential(name) && name !== 'credentialsIn') ? [text.trim()] : [];
}

export function writtenCredentialsOf(node: GraphNode): WrittenCredential[] {
  function within(value: unknown, param: readonly string[]): WrittenCredential[] {
    if (typeof value === 'object' && value !== null) {
      return Object.entries(value).flatMap(([key, entry]) => within(entry, [...param, key]));
    }
    if (typeof value !== 'string') return [];
    const isInRequests = /^body$|Params$/.test(param[0]);
    const values = isInRequests ? inExpression(value, param.at(-1) ?? '', node) : inSetting(value, param);
    const place = param.map(encodeURIComponent).join('.');
    return values.filter(Boolean).map((value, at) => ({ env: `${place} ${at}`, value, param, isInRequests }));
  }
  return within(node.params, []);
}

/** The parameter that a written credential is named after. */
export const parameterOf = (name: string): string => decodeURIComponent(name.split(' ')[0]);

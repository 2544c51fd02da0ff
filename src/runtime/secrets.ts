import { Failure } from '../data/problems.js';
import type { Secrets } from './service.js';

export interface Secret {
  readonly env: string;
  readonly value: string;
}

const MASK = '***';
const REFERENCE = /\{\{secret:([^:}]+)(:url)?\}\}/g;

// A secret may be given with --var in place of its environment variable, and this process must still reveal it.
const concealed = new Map<string, string>();

function spellingsOf(value: string): string[] {
  const inForm = new URLSearchParams({ v: value }).toString().slice(2);
  const inUrl = new URL(`http://host/?${value.replaceAll('#', '%23')}`).search.slice(1);
  const inBase64 = Buffer.from(value).toString('base64');
  return [value, encodeURIComponent(value), inForm, inUrl, JSON.stringify(value).slice(1, -1), inBase64];
}

export function secretsOf(all: readonly Secret[]): Secrets {
  // Longest first, so that no secret is left half hidden by a shorter one inside it.
  const secrets = all.filter(({ value }) => value !== '').sort((a, b) => b.value.length - a.value.length);
  const spellings = [...new Set(secrets.flatMap(({ value }) => spellingsOf(value)))]
    .filter((spelling) => spelling !== '')
    .sort((a, b) => b.length - a.length);
  const replaceAll = (text: string, replacements: readonly (readonly [string, string])[]): string => {
    if (replacements.length === 0) return text;
    const [[from, to], ...rest] = replacements;
    const parts = text.split(from);
    return parts.map((part) => replaceAll(part, rest)).join(to);
  };
  const masks = spellings.map((spelling) => [spelling, MASK] as const);
  const references = secrets.flatMap(({ env, value }) => [
    [value, `{{secret:${env}}}`] as const,
    [encodeURIComponent(value), `{{secret:${env}:url}}`] as const,
  ]);
  return {
    mask: (text) => replaceAll(text, masks),
    conceal(text) {
      for (const { env, value } of secrets) concealed.set(env, value);
      return replaceAll(text, references);
    },
  };
}

export function revealSecrets(text: string): string {
  return text.replace(REFERENCE, (_, env: string, isEncoded?: string) => {
    const value = concealed.get(env) ?? process.env[env];
    if (value === undefined) {
      throw new Failure('missing-secret', `the environment variable ${env} is not set`, {
        hint: `set ${env} and run the command again`,
      });
    }
    return isEncoded ? encodeURIComponent(value) : value;
  });
}

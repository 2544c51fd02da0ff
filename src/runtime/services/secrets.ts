import { Failure } from '../../core/diagnostics/problems.js';
import { escapeRegExp } from '../../core/text/regexp.js';
import type { Secrets } from './service.js';

export interface Secret {
  readonly env: string;
  readonly value: string;
}

const MASK = '***';
const CUT = '…';
const SHORTEST_TELLING_START = 6;
/** The latest ones. No request that is still open can carry an older one. */
const TOKENS_MASKED = 64;
const REFERENCE = /\{\{secret:([^:}]+)(?::(\w+))?\}\}/g;

// A secret may be given with --var in place of its environment variable, and this process must still reveal it.
const concealed = new Map<string, string>();

const spellings: Readonly<Record<string, (value: string) => string>> = {
  plain: (value) => value,
  url: (value) => encodeURIComponent(value),
  query: (value) => encodeURIComponent(value).replaceAll("'", '%27'),
  typed: (value) => new URL(`http://host/?${value.replaceAll('#', '%23')}`).search.slice(1),
  form: (value) => new URLSearchParams({ v: value }).toString().slice(2),
  json: (value) => JSON.stringify(value).slice(1, -1),
  slashes: (value) => JSON.stringify(value).slice(1, -1).replaceAll('/', '\\/'),
  // A reply may hold JSON as a text within its own JSON, or be a page.
  nested: (value) => spellings.json(spellings.json(value)),
  nestedSlashes: (value) => spellings.slashes(spellings.slashes(value)),
  markup: (value) => value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
  attribute: (value) => spellings.markup(value).replaceAll('"', '&quot;'),
  base64: (value) => Buffer.from(value).toString('base64'),
};

const revealWith = (text: string, valueOf: (env: string) => string | undefined): string =>
  text.replace(REFERENCE, (reference, env: string, spelling: string = 'plain') => {
    const value = valueOf(env);
    return value === undefined || !Object.hasOwn(spellings, spelling) ? reference : spellings[spelling](value);
  });

/** A pattern for one character, since servers that echo a secret each choose which characters to escape, and how. */
function anySpellingOf(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const hex = (code: number, digits: number): string =>
    code
      .toString(16)
      .padStart(digits, '0')
      .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const inUrl = [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join('');
  const inJson = character
    .split('')
    .map((unit) => `\\\\u${hex(unit.charCodeAt(0), 4)}`)
    .join('');
  const itself = ' +'.includes(character) ? '[ +]|%20' : `\\\\?${escapeRegExp(character)}`;
  return `(?:${inUrl}|${inJson}|${itself})`;
}

function fixedSecrets(secrets: readonly Secret[]): Omit<Secrets, 'addToken' | 'maskTokens'> {
  const references = new Map<string, string>();
  for (const [name, spell] of Object.entries(spellings)) {
    for (const { env, value } of secrets) {
      const text = spell(value);
      if (text && !references.has(text)) references.set(text, `{{secret:${env}${name === 'plain' ? '' : `:${name}`}}}`);
    }
  }
  // Longest first, so that no secret is left half hidden by a shorter one inside it.
  const texts = [...references.keys()].sort((left, right) => right.length - left.length);
  const loose = secrets
    .filter(({ value }) => value !== '')
    .sort((left, right) => right.value.length - left.value.length)
    .map(({ env, value }) => ({ env, pattern: [...value].map(anySpellingOf).join('') }));
  const anySecret = new RegExp([...loose.map(({ pattern }) => pattern), ...texts.map(escapeRegExp)].join('|'), 'g');
  // A spelling of a server's own comes back as the usual one of its kind.
  const looseReference = (found: string): string => {
    const secret = loose.find(({ pattern }) => new RegExp(`^${pattern}$`).test(found));
    return secret ? `{{secret:${secret.env}:${found.includes('\\') ? 'json' : 'url'}}}` : MASK;
  };
  const replace = (text: string, by: (found: string) => string): string =>
    texts.length === 0 ? text : text.replace(anySecret, by);
  // Messages and tables cut a long value short, and what is left of a secret then no longer matches it.
  const maskEnd = (piece: string): string => {
    for (let length = Math.min(piece.length, texts[0].length); length >= SHORTEST_TELLING_START; length--) {
      if (texts.some((text) => text.startsWith(piece.slice(-length)))) return piece.slice(0, -length) + MASK;
    }
    return piece;
  };
  return {
    mask(text) {
      if (texts.length === 0) return text;
      const pieces = replace(text, () => MASK).split(CUT);
      return pieces.map((piece, at) => (at < pieces.length - 1 ? maskEnd(piece) : piece)).join(CUT);
    },
    conceal(text) {
      for (const { env, value } of secrets) concealed.set(env, value);
      return replace(text, (found) => references.get(found) ?? looseReference(found));
    },
    reveal: (text) => revealWith(text, (env) => secrets.find((secret) => secret.env === env)?.value),
  };
}

export function secretsOf(secrets: readonly Secret[]): Secrets {
  const declared = fixedSecrets(secrets);
  let tokens: Secret[] = [];
  // Made when first needed, since a server may issue tokens more often than anything is masked.
  let issued: Pick<Secrets, 'mask'> | undefined;
  const maskTokens = (text: string): string =>
    tokens.length === 0 ? text : (issued ??= fixedSecrets(tokens)).mask(text);
  return {
    ...declared,
    mask: (text) => declared.mask(maskTokens(text)),
    maskTokens,
    addToken(value) {
      tokens = [...tokens.slice(1 - TOKENS_MASKED), { env: '', value }];
      issued = undefined;
    },
  };
}

/** For a journal, which a later command may have to carry out. */
export const revealSecrets = (text: string): string =>
  revealWith(text, (env) => {
    const value = concealed.get(env) ?? process.env[env];
    if (value !== undefined) return value;
    throw new Failure('missing-secret', `the environment variable ${env} is not set`, {
      hint: `set ${env} and run the command again`,
    });
  });

/** The environment variables that the references in a text name. */
export const secretsNamedIn = (text: string): string[] => [...text.matchAll(REFERENCE)].map(([, env]) => env);

const OPENING = '{{secret:';

/** Plain JSON in which each text that holds a secret is an object. A text that only looks like a reference stays text. */
export const concealedJson = (value: unknown, secrets: Secrets): unknown =>
  JSON.parse(JSON.stringify(value ?? null), (_, one: unknown) => {
    const pieces = typeof one === 'string' ? one.split(OPENING).map(secrets.conceal) : [];
    return pieces.some((piece) => piece.includes(OPENING)) ? { '@concealed': pieces } : one;
  });

export const revealedJson = (value: unknown, reveal = revealSecrets): unknown =>
  JSON.parse(
    JSON.stringify(value),
    (_, one: { '@concealed'?: string[] } | null) => one?.['@concealed']?.map(reveal).join(OPENING) ?? one,
  );

// The outbox holds references to environment variables in place of secrets, as a journal does.
import { Failure } from '../../core/diagnostics/problems.js';
import { digestOf } from '../../core/disk/digests.js';
import { shownUrl } from '../../core/text/urls.js';
import type { GraphNode } from '../../graph/graph.js';
import type { Destination } from '../../sdk/services/outbox.js';
import { concealedJson, type Secret, secretsNamedIn, secretsOf } from '../services/secrets.js';
import type { Secrets } from '../services/service.js';
import type { Manifest } from './delivery.js';

/** A shorter secret that is found in the rows is there by chance. */
const SHORTEST_TELLING_SECRET = 6;

export const pinOf = (seed: string, value: string): string => digestOf(seed + value);

export const storedDestination = (
  destination: Destination,
  secrets: Secrets,
): Pick<Manifest, 'method' | 'url' | 'destination'> => ({
  method: destination.method,
  url: secrets.mask(shownUrl(destination.url)),
  destination: concealedJson(destination, secrets),
});

/** The secrets to look for in a node's requests: those that its expressions name, and those that its rows may hold. */
export function secretsOfRequests(
  { params, document }: GraphNode,
  all: readonly Secret[],
): { readonly named: Secret[]; readonly inRows: Secret[] } {
  const texts = [...JSON.stringify(params).matchAll(/\$([\p{L}\p{N}_]+)/gu)].flatMap(([, name]) => {
    const variable = document.variables.get(name);
    return variable?.isSecret ? variable.text : [];
  });
  const named = all.filter(({ value }) => texts.some((text) => text.includes(value)));
  const inRows = all.filter((secret) => !named.includes(secret) && secret.value.length >= SHORTEST_TELLING_SECRET);
  return { named, inRows };
}

/** The values that they have now: those in `known`, which a graph may have from `--var`, else the environment's. */
export function secretsOfDelivery(manifest: Manifest, known: readonly Secret[]): Secret[] {
  const { destination, credentials, secretsInRequests } = manifest;
  const names = new Set([...secretsNamedIn(JSON.stringify([destination, credentials])), ...secretsInRequests]);
  return [...names].map((env) => {
    const value = known.find((secret) => secret.env === env)?.value ?? process.env[env];
    if (value !== undefined) return { env, value };
    throw new Failure('missing-secret', `the environment variable ${env} is not set`);
  });
}

/** Gives `value` with references in place of these secrets, and the names of those that it held. */
export function concealerOf(secrets: readonly Secret[]): (value: object) => [concealed: unknown, names: string[]] {
  const hiding = secretsOf(secrets);
  return (value) => {
    if (secrets.length === 0) return [value, []];
    const concealed = concealedJson(value, hiding);
    const text = JSON.stringify(concealed);
    const found = text === JSON.stringify(value) ? [] : secretsNamedIn(text);
    return [concealed, secrets.map(({ env }) => env).filter((env) => found.includes(env))];
  };
}

// The outbox holds references to environment variables in place of secrets, as a journal does.
import { Failure } from '../../core/diagnostics/problems.js';
import { digestOf } from '../../core/disk/digests.js';
import { nearestNode } from '../../core/json/jsonc.js';
import { shownUrl } from '../../core/text/urls.js';
import type { Graph, GraphNode } from '../../graph/graph.js';
import { placeholdersIn } from '../../graph/load/interpolate.js';
import type { Destination } from '../../sdk/services/outbox.js';
import { concealedJson, type Secret, secretsNamedIn, secretsOf } from '../services/secrets.js';
import { parameterOf, type WrittenCredential, writtenCredentialsOf } from '../services/written-credentials.js';
import type { Manifest } from './delivery.js';

/** A shorter secret that is found in the rows is there by chance. */
const SHORTEST_TELLING_SECRET = 6;

export const pinOf = (seed: string, value: string): string => digestOf(seed + value);

/** Those that went into these variables of the node's graph. */
function secretsBehind(variables: readonly string[], { document }: GraphNode, all: readonly Secret[]): Secret[] {
  const texts = variables.flatMap((name) => {
    const variable = document.variables.get(name);
    return variable?.isSecret ? variable.text : [];
  });
  return all.filter(({ value }) => texts.some((text) => text.includes(value)));
}

/** Those that the graph puts in this parameter. */
function secretsAt(param: readonly string[], node: GraphNode, all: readonly Secret[]): Secret[] {
  const { offset, length } = nearestNode(node.tree, ['params', ...param]).node;
  const variables = placeholdersIn(node.document.text.slice(offset, offset + length)).map(({ name }) => name);
  const secrets = secretsBehind(variables, node, all);
  // A header is trimmed, and a secret from a file often ends in a line break.
  return [...secrets.map((secret) => ({ ...secret, value: secret.value.trim() })), ...secrets];
}

/** Less those that are made of a declared secret, whose value may change. */
export const undeclaredIn = (node: GraphNode, all: readonly Secret[]): WrittenCredential[] =>
  writtenCredentialsOf(node).filter(({ value, param }) => secretsOf(secretsAt(param, node, all)).mask(value) === value);

/** Long enough to notice a change, and too short to confirm a guess. */
const shortPinOf = (seed: string, value: string): string => pinOf(seed, value).slice(0, 5);

export const writtenPinsOf = (seed: string, written: readonly Secret[]): Record<string, string> =>
  Object.fromEntries(written.map(({ env, value }) => [env, shortPinOf(seed, value)]));

const PLAIN_REFERENCE = /\{\{secret:([^:}]+)\}\}/g;

/** A secret in a URL's login, path or query is percent-encoded, which its next value may need though this one does not. */
function withEncodedReferences(url: string, secrets: readonly Secret[]): string {
  return url.replace(PLAIN_REFERENCE, (reference, env: string, at: number) => {
    const [before, after] = [url.slice(0, at), url.slice(at + reference.length)];
    const isEncoded = /^\w+:\/\/.*[/?]/.test(before) || (/^\w+:\/\//.test(before) && /^[^/?]*@/.test(after));
    const isAlike = secrets.every((one) => one.env !== env || encodeURIComponent(one.value) === one.value);
    return isEncoded && isAlike ? `{{secret:${env}:url}}` : reference;
  });
}

/**
 * Each text is searched only for the secrets that the graph puts there. A user called `api` is no part of
 * `api.example.com`, which must stay as it is when that secret changes.
 */
export function storedDestination(
  destination: Destination,
  node: GraphNode,
  all: readonly Secret[],
): Pick<Manifest, 'method' | 'url' | 'destination'> {
  const written = undeclaredIn(node, all);
  function conceal(value: unknown, param: readonly string[]): unknown {
    if (typeof value === 'object' && value !== null && !Array.isArray(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, conceal(entry, [...param, key])]));
    }
    if (typeof value !== 'string') return value;
    const secrets = secretsAt(param, node, all);
    const own = written.filter((one) => one.param.join().toLowerCase() === param.join().toLowerCase());
    const concealed = concealedJson(value, secretsOf([...secrets, ...own])) as string | { '@concealed': string[] };
    if (typeof concealed === 'string' || !/url$/i.test(param.at(-1) ?? '')) return concealed;
    return { '@concealed': concealed['@concealed'].map((piece) => withEncodedReferences(piece, [...secrets, ...own])) };
  }
  const { method, url } = destination;
  return { method, url: secretsOf(all).mask(shownUrl(url)), destination: conceal(destination, []) };
}

/** The secrets to look for in a node's requests: those that its expressions name, and those that its rows may hold. */
export function secretsOfRequests(
  node: GraphNode,
  all: readonly Secret[],
): { readonly named: Secret[]; readonly inRows: Secret[] } {
  const variables = [...JSON.stringify(node.params).matchAll(/\$([\p{L}\p{N}_]+)/gu)].map(([, name]) => name);
  const named = secretsBehind(variables, node, all);
  const inRows = all.filter((secret) => !named.includes(secret) && secret.value.length >= SHORTEST_TELLING_SECRET);
  return { named, inRows };
}

function writtenValue(name: string, { seed, written = {}, node, id }: Manifest, graph: Graph | undefined): string {
  const found = graph?.nodes
    .flatMap(writtenCredentialsOf)
    .find(({ env, value }) => env === name && shortPinOf(seed, value) === written[name]);
  if (found) return found.value;
  throw new Failure(
    'missing-secret',
    `the credential in "${parameterOf(name)}" of "${node}" is not stored, and the graph does not give the one that the run had`,
    { hint: `give the run's --var, or put the graph back; \`finishline deliver ${id} --update\` takes a new one` },
  );
}

/** The names in its references. */
const secretNamesOf = ({ destination, credentials, secretsInRequests }: Manifest): string[] => [
  ...new Set([...secretsNamedIn(JSON.stringify([destination, credentials])), ...secretsInRequests]),
];

export const needsGraph = (manifest: Manifest): boolean =>
  secretNamesOf(manifest).some((name) => Object.hasOwn(manifest.written ?? {}, name));

/** The values that they have now: the graph's, which it may have from `--var`, else the environment's. */
export function secretsOfDelivery(manifest: Manifest, graph: Graph | undefined): Secret[] {
  return secretNamesOf(manifest).map((env) => {
    if (Object.hasOwn(manifest.written ?? {}, env)) return { env, value: writtenValue(env, manifest, graph) };
    const value = graph?.secrets.find((secret) => secret.env === env)?.value ?? process.env[env];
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

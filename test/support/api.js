import fs from 'node:fs';
import path from 'node:path';
import { useServers } from './server.js';

/**
 * Call in a `describe`. Gives `startApi(behaviour)`, which starts an API that takes rows with an `id`. It does not
 * merge requests with the same idempotency key, so `accepted` shows every repeat.
 *
 * `secret`: it wants a token, which `/token` issues for this secret and which lasts for `tokenUses` requests.
 * `answer(rows, request, response)`: a reply in place of accepting the rows. All of these can be changed on the API.
 */
export function useApis() {
  const serve = useServers();
  return async function startApi(behaviour = {}) {
    const usesLeft = new Map();
    const api = { tokenUses: Infinity, ...behaviour, accepted: [], tries: [], tokens: [] };

    function issueToken({ headers }) {
      const login = Buffer.from(headers.authorization?.slice('Basic '.length) ?? '', 'base64').toString();
      if (decodeURIComponent(login.split(':')[1]) !== api.secret)
        return { status: 401, body: { error: 'invalid_client' } };
      const token = `token-${api.tokens.length + 1}-xyzzy`;
      api.tokens.push(token);
      usesLeft.set(`Bearer ${token}`, api.tokenUses);
      return { body: { access_token: token, token_type: 'Bearer', expires_in: 3600 } };
    }

    const server = await serve(async (request, response) => {
      if (request.url.pathname === '/token') return issueToken(request);
      const { authorization, 'idempotency-key': key } = request.headers;
      if (api.secret) {
        if (!(usesLeft.get(authorization) > 0)) return { status: 401 };
        usesLeft.set(authorization, usesLeft.get(authorization) - 1);
      }
      const sent = request.body.match(/^[[{]/) ? JSON.parse(request.body) : {};
      const rows = [sent.vendors ?? sent].flat();
      const ids = rows.map(({ id, ref }) => id ?? ref);
      api.tries.push({ ids, key });
      const reply = await api.answer?.(rows, request, response);
      if (reply) return reply;
      api.accepted.push(...ids);
      return { status: 201, body: {} };
    });
    return Object.assign(api, { server, url: server.url, requests: server.requests });
  };
}

export const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);
export const sorted = (numbers) => numbers.toSorted((left, right) => left - right);
export const csvOf = (ids) => `id\n${ids.join('\n')}\n`;

/** The text of all the files in a folder. */
export function textIn(folder) {
  const files = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  return files
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => fs.readFileSync(file, 'latin1'))
    .join('\n');
}

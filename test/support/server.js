import http from 'node:http';

/**
 * Call in a `describe`. Gives `serve(answer)`, which starts a loopback server that lasts until the test ends.
 * `answer(request, response)` gives `{status, headers, body}`, or nothing if it deals with the response itself.
 */
export function useServers() {
  const servers = [];
  afterEach(() => {
    for (const server of servers.splice(0)) server.close().closeAllConnections();
  });

  return async function serve(answer) {
    const seen = { requests: [], connections: 0, mostAtOnce: 0 };
    let atOnce = 0;
    const server = http.createServer(async (incoming, response) => {
      const url = new URL(incoming.url, 'http://127.0.0.1');
      const { method, headers, url: target } = incoming;
      const request = { url, target, method, headers, at: performance.now(), number: seen.requests.length + 1 };
      request.query = Object.fromEntries(url.searchParams);
      seen.requests.push(request);
      seen.mostAtOnce = Math.max(seen.mostAtOnce, ++atOnce);
      request.body = Buffer.concat(await incoming.toArray().catch(() => [])).toString();
      const reply = await answer(request, response);
      atOnce--;
      if (!reply) return;
      const { status = 200, body = '' } = reply;
      const isRaw = typeof body === 'string' || body instanceof Uint8Array;
      response.writeHead(status, { 'content-type': isRaw ? 'text/plain' : 'application/json', ...reply.headers });
      response.end(isRaw ? body : JSON.stringify(body));
    });
    server.on('connection', () => seen.connections++);
    servers.push(server);
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
    return Object.assign(seen, { url: `http://127.0.0.1:${server.address().port}`, stop });
  };
}

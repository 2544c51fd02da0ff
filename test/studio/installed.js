// Given the address of a studio in a project that `init` made, checks that it serves its page and previews a node.
import assert from 'node:assert/strict';
import fs from 'node:fs';

const url = new URL(process.argv[2]);
const html = await (await fetch(url)).text();
const assets = [...html.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, asset]) => new URL(asset, url));
assert.match(assets.join(' '), /\.js\b/);
for (const asset of assets) assert.ok((await (await fetch(asset)).text()).length > 100, `${asset} is not served`);

const file = 'graphs/venues.json';
const body = JSON.stringify({ file, text: fs.readFileSync(file, 'utf8'), port: 'read', limit: 2 });
const reply = await fetch(new URL(`/${url.searchParams.get('token')}/api/rows`, url), { method: 'POST', body });
assert.equal((await reply.json()).rows.length, 2);
console.log('The studio serves its page and previews a node.');

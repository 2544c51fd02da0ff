import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { databaseFileOf, filesFolderOf } from '../../src/objects/store/format.ts';
import { root } from '../support/project.js';
import { storeProject } from './support.js';

/** A project whose store is the fixture of that name. */
export function released(format) {
  const p = storeProject();
  const fixture = path.join(root, 'test/fixtures/store', format);
  fs.cpSync(path.join(fixture, 'files'), filesFolderOf(p.home), { recursive: true });
  fs.writeFileSync(databaseFileOf(p.home), zlib.gunzipSync(fs.readFileSync(path.join(fixture, 'objects.duckdb.gz'))));
  return p;
}

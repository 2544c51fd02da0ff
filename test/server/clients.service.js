import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { loadedProject, serve } from './support.js';

const outputOf = async (command, ...given) =>
  (await promisify(execFile)(command, given, { env: { PATH: process.env.PATH } })).stdout;

describe('serve, with other programs', () => {
  let server;
  afterEach(() => server?.stop());

  it('gives GeoJSON that GDAL opens', async () => {
    const p = await loadedProject();
    server = await serve(p);
    const headers = p.write('headers.txt', `Authorization: Bearer ${server.reader}\n`);
    const url = `${server.url}/objects/HALL?format=geojson&seats=gt.100`;
    const listing = await outputOf('ogrinfo', '--config', 'GDAL_HTTP_HEADER_FILE', headers, '-ro', '-al', url);
    for (const line of [
      'Geometry: Point',
      'Feature Count: 2',
      'name (String) = Élysée',
      'visits (Integer64) = 9007199254740993',
      'POINT (2.3 48.87)',
    ]) {
      expect(listing).to.include(line);
    }
  });

  it('speaks HTTPS to curl', async () => {
    const p = await loadedProject();
    const [cert, key] = [p.at('cert.pem'), p.at('key.pem')];
    const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
    await outputOf(
      'openssl',
      'req',
      '-x509',
      '-newkey',
      'rsa:2048',
      '-nodes',
      ...subject,
      '-out',
      cert,
      '-keyout',
      key,
    );
    expect((await p.cli(['serve', '--tls-cert', key, '--tls-key', cert])).stderr).to.include(
      'are not a certificate and its key',
    );
    server = await serve(p, '--tls-cert', cert, '--tls-key', key);
    expect(server.url).to.match(/^https:/);
    const answer = await outputOf(
      'curl',
      '-sS',
      '--cacert',
      cert,
      '-H',
      `Authorization: Bearer ${server.reader}`,
      `${server.url}/objects/CITY/par`,
    );
    expect(JSON.parse(answer).name).to.equal('Paris');
  });
});

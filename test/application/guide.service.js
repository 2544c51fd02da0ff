import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { serve } from '../server/support.js';
import { project, root } from '../support/project.js';
import { typeErrorsOf } from '../support/typescript.js';

describe('docs/applications.md', () => {
  it('leads from the cinema sample to a typed query and a curl', async () => {
    const page = fs.readFileSync(path.join(root, 'docs/applications.md'), 'utf8');
    const block = (language) => new RegExp(`\`\`\`${language}\n([^\`]*)\`\`\``).exec(page)[1];
    const p = project({ 'package.json': { type: 'module' }, 'large.ts': block('ts') });
    for (const folder of ['graphs', 'ontologies', 'fixtures'])
      fs.cpSync(path.join(root, folder), p.at(folder), { recursive: true });
    fs.mkdirSync(p.at('node_modules'));
    fs.symlinkSync(root, p.at('node_modules/finishline'));
    const outputOf = async (command, given, env) =>
      (await promisify(execFile)(command, given, { cwd: p.folder, env: { PATH: process.env.PATH, ...env } })).stdout;

    for (const [, command] of block('sh').matchAll(/^npx finishline (.*)$/gm))
      expect((await p.cli(command.split(' '))).code).to.equal(0);
    expect(typeErrorsOf([p.at('large.ts')], { finishline: [path.join(root, 'src/index.ts')] })).to.eql([]);
    expect(await outputOf(process.execPath, ['--import', import.meta.resolve('tsx/esm'), 'large.ts'])).to.equal(
      block('text'),
    );

    const server = await serve(p);
    const curl = /^curl [^`]*/m.exec(page)[0].replace('http://127.0.0.1:8420', server.url);
    const answer = await outputOf('sh', ['-c', curl], { TOKEN: server.reader }).finally(server.stop);
    expect(JSON.parse(answer).objects.map(({ osmid }) => osmid)).to.eql(['way/90000000003']);
  });
});

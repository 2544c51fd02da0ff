import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { cliFile, project, root } from '../support/project.js';

const blocksOf = (page) => [
  ...fs.readFileSync(path.join(root, 'docs', page), 'utf8').matchAll(/(?:^`(\S+)`\n\n)?^```(\w+)\n([^]*?)^```$/gm),
];

describe('the docs', () => {
  it('have a tutorial whose commands print what it says', () => {
    const p = project();
    let output = '';
    let checked = 0;
    for (const [, file, language, text] of blocksOf('tutorial.md')) {
      if (file) p.write(file, text);
      if (language === 'sh') {
        const script = `finishline() { "$NODE" "$CLI" "$@"; }\nset -e\n${text}`;
        const env = { ...process.env, NODE: process.execPath, CLI: cliFile, FINISHLINE_HOME: p.home };
        const { stdout, stderr } = spawnSync('bash', ['-c', script], { cwd: p.folder, env, encoding: 'utf8' });
        output = stdout + stderr;
      }
      if (language === 'text') {
        expect(output.split('\n'), output).to.include.members(text.trimEnd().split('\n'));
        checked++;
      }
    }
    expect(checked).to.equal(6);
  });

  it('show a mocha test with nock that passes', () => {
    const [, , , code] = blocksOf('testing.md').find(([, , language]) => language === 'js');
    const p = project({
      'doc.test.mjs': code.replace(/'(finishline|nock)'/g, (_, name) => `'${import.meta.resolve(name)}'`),
    });
    const mocha = path.join(root, 'node_modules/mocha/bin/mocha.js');
    const { stdout } = spawnSync(process.execPath, [mocha, '--no-config', '--timeout', '60000', p.at('doc.test.mjs')], {
      cwd: root,
      encoding: 'utf8',
    });
    expect(stdout).to.contain('1 passing');
  });

  it('link only to files that exist', () => {
    const pages = [
      'README.md',
      ...fs.readdirSync(path.join(root, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
    ];
    const broken = pages
      .filter((page) => page.endsWith('.md'))
      .flatMap((page) => {
        const prose = fs.readFileSync(path.join(root, page), 'utf8').replace(/```[^]*?```|`[^`\n]*`/g, '');
        const targets = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
        return targets
          .filter((target) => !fs.existsSync(path.join(root, path.dirname(page), target)))
          .map((target) => `${page}: ${target}`);
      });
    expect(broken).to.deep.equal([]);
  });
});

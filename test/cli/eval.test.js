import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';

const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const evaluate = (args, input) => spawnSync(process.execPath, [cli, 'eval', ...args], { input, encoding: 'utf8' });

describe('finishline eval', () => {
  it('prints the value of an expression, even one that starts like an option', () => {
    expect(evaluate(['-7 / 2'])).to.include({ status: 0, stdout: '-3.5\n' });
  });

  it('shows a mistake in a code frame and exits with 2', () => {
    const { status, stderr } = evaluate(['1 + uper(2)']);
    expect(status).to.equal(2);
    expect(stderr).to.contain('│     ^^^^\n').and.contain('did you mean "upper"?');
  });

  it('exits with 1 for a bad value', () => {
    expect(evaluate(['1 / 0'])).to.include({ status: 1, stdout: '' });
  });

  it('answers each line of standard input with one line of JSON', () => {
    const [first, second, third] = evaluate(['--json'], '9007199254740993\r\n1 +\nNULL\n').stdout.split('\n');
    expect(first).to.equal('{"value":9007199254740993,"type":"INT"}');
    expect(JSON.parse(second)).to.include({ code: 'syntax', column: 4 }).and.have.property('error');
    expect(third).to.equal('{"value":null,"type":"NULL"}');
  });
});

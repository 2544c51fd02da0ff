import fs from 'node:fs/promises';
import { expect } from 'chai';
import { realPathOf } from '../../../src/runtime/files/paths.ts';
import { project } from '../../support/project.js';

describe('the real path of a target', () => {
  const { realpath } = fs;
  afterEach(() => (fs.realpath = realpath));

  it('is found when another run creates the file just after it was seen to be missing', async () => {
    const p = project();
    fs.realpath = (file) => realpath(file).finally(() => p.write('log.csv', ''));
    expect(await realPathOf(p.at('log.csv'))).to.equal(p.at('log.csv'));
  });
});

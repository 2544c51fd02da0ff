// npm run bench [-- SUITE…]: runs Finishline beside its peers, checks that the outputs are equal, and prints ratios.
import fs from 'node:fs';
import os from 'node:os';
import { folder, inProject } from './measure.mjs';

const all = fs.readdirSync(inProject('bench/suites')).map((name) => name.replace('.mjs', ''));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
if (!chosen.every((name) => all.includes(name))) {
  console.error(`The suites are ${all.join(', ')}.`);
  process.exit(2);
}

fs.mkdirSync(folder, { recursive: true });
console.log(
  `${os.availableParallelism()} cores, ${os.arch()}, Node ${process.versions.node}. Inputs stay in ${folder}.`,
);
for (const name of chosen) {
  console.log(`\n${name}`);
  await (await import(`./suites/${name}.mjs`)).default();
}

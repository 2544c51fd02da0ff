// Writes schemas/ and docs/reference/ from the definitions. With --check, only says which files are stale.
import fs from 'node:fs';
import { jsonSchemas } from '../src/authoring/reference/json-schemas.ts';
import { actionsPage, functionsPage, samplesPage } from '../src/authoring/reference/pages.ts';
import { builtins } from '../src/builtins.ts';
import { loadGraph } from '../src/index.ts';

const { actions, functions } = builtins();
const samples = fs
  .readdirSync('graphs')
  .filter((name) => /^[^.]+\.json$/.test(name))
  .sort();
const graphs = await Promise.all(samples.map(async (name) => [`graphs/${name}`, await loadGraph(`graphs/${name}`)]));

const files = {
  ...Object.fromEntries(
    Object.entries(jsonSchemas(actions)).map(([name, schema]) => [
      `schemas/${name}`,
      `${JSON.stringify(schema, null, 2)}\n`,
    ]),
  ),
  'docs/reference/actions.md': actionsPage(actions),
  'docs/reference/functions.md': functionsPage([...new Set(functions.values())]),
  'docs/reference/samples.md': samplesPage(new Map(graphs)),
};

for (const [file, text] of Object.entries(files)) {
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is stale: run npm run generate`);
    process.exitCode = 1;
  } else fs.writeFileSync(file, text);
}

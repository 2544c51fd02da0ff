import { createRequire } from 'node:module';
import path from 'node:path';

// The package refers to itself by name, which holds in src/, in the bundles and once installed.
const require = createRequire(import.meta.url);

export const packageFolder: string = path.dirname(require.resolve('finishline/package.json'));
export const version: string = (require('finishline/package.json') as { version: string }).version;

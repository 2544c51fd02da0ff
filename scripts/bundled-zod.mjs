// Every command and every thread needs zod, and its hundred modules would take a quarter of their start.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';

const entry = fileURLToPath(import.meta.resolve('zod'));

/** An esbuild plugin that bundles zod, without its translations, and puts its licence beside the bundles. */
export const bundledZod = {
  name: 'bundled-zod',
  setup(build) {
    build.onResolve({ filter: /^zod$/ }, () => ({ path: entry }));
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export {};' }));
    build.onEnd(() => fs.copyFileSync(new URL('LICENSE', import.meta.resolve('zod')), 'dist/zod.LICENSE'));
  },
};

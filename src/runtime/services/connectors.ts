import { fileURLToPath } from 'node:url';
import { Failure, messageOf } from '../../core/diagnostics/problems.js';
import { withPlugin } from '../../graph/load/plugins.js';
import type { Registry } from '../../graph/registry.js';
import { defineCommitPart } from '../../sdk/commit/define-commit-part.js';
import type { LoadConnectors } from '../commit/parts.js';
import { applyDatabaseStep, type DatabaseStep } from '../databases/step.js';
import { uploadPart } from '../files/uploads.js';
import { outboxPart } from '../outbox/commit-part.js';
import { applyStoreStep } from '../store/index.js';
import type { CommitStep } from './service.js';

/** What depends most on others goes first, so that a commit that is held up has shown as little as possible. */
const runnersParts = [
  defineCommitPart<DatabaseStep>({
    name: 'database',
    order: 10,
    needs: ({ engine }) => [engine],
    apply: (step, { databases }) => applyDatabaseStep(step, databases),
  }),
  defineCommitPart<CommitStep>({ name: 'store', order: 20, apply: (step, { home }) => applyStoreStep(step, home) }),
  uploadPart,
  outboxPart,
];

/** Adds the commit parts of the runner's own services. */
export const withRunnersParts = (registry: Registry): Registry => ({
  ...registry,
  commitParts: [...runnersParts, ...registry.commitParts],
});

/** For the commits of other runs, whose plugins need not be this command's. */
export const connectorLoader =
  (registry: Registry): LoadConnectors =>
  async (plugins) => {
    let loaded = withRunnersParts(registry.withoutPlugins ?? registry);
    for (const url of plugins) {
      loaded = await withPlugin(loaded, url).catch((error: unknown) => {
        const name = url.startsWith('file:') ? fileURLToPath(url) : decodeURIComponent(url);
        throw new Failure('plugin', `it needs the plugin ${name}: ${messageOf(error)}`);
      });
    }
    return loaded;
  };

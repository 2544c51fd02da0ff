import fs from 'node:fs/promises';
import path from 'node:path';
import { flush, statIfPresent } from '../../core/disk/operations.js';
import { makePrivateFolder } from '../../core/disk/private-files.js';
import { defineCommitPart } from '../../sdk/commit/define-commit-part.js';
import { outboxOf } from './layout.js';

export type OutboxStep = { readonly kind: 'outbox'; readonly staged: string; readonly id: string };

/** Moves a delivery into the outbox and sends nothing, so any command may apply it. It goes after all other steps. */
export const outboxPart = defineCommitPart<OutboxStep>({
  name: 'outbox',
  order: 100,
  async apply({ staged, id }, { home }) {
    const outbox = outboxOf(home);
    await makePrivateFolder(outbox);
    if (await statIfPresent(staged)) await fs.rename(staged, path.join(outbox, id));
    for (const folder of [outbox, home]) await flush(folder);
  },
});

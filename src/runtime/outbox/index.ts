// Every run comes through here, so the rest of the folder is loaded only when there is something to send.
import type { DeliveryReport } from '../../core/diagnostics/deliveries.js';
import type { Diagnostic } from '../../core/diagnostics/problems.js';
import { namesIn } from '../../core/disk/operations.js';
import type { Outbox } from '../../sdk/services/outbox.js';
import type { Service } from '../services/service.js';
import { outboxOf } from './layout.js';
import type { OutboxWorld, RunOutbox } from './run-outbox.js';

export interface OutboxService extends Service<Outbox> {
  /** What earlier runs of the graph could not send. Only a real run does so. */
  sendEarlier(): Promise<void>;
  /** Once the run has crossed the finish line. What goes wrong is in the outcome, and is not thrown. */
  sendOwn(): Promise<void>;
  outcome(): { readonly deliveries: readonly DeliveryReport[]; readonly diagnostics: readonly Diagnostic[] };
}

export function createOutbox(world: OutboxWorld): OutboxService {
  const { setting, http } = world;
  let outbox: RunOutbox | undefined;
  async function load(): Promise<RunOutbox> {
    const { RunOutbox } = await import('./run-outbox.js');
    return (outbox ??= new RunOutbox(world));
  }
  return {
    forNode: (node) => ({ open: async (destination, options) => (await load()).open(node, destination, options) }),
    participant: { locks: () => outbox?.locks() ?? [], validate: async () => outbox?.validate() ?? [] },
    async sendEarlier() {
      if (setting.mode !== 'run' || http.isMocked) return;
      if ((await namesIn(outboxOf(setting.home))).length > 0) await (await load()).sendEarlier();
    },
    sendOwn: async () => outbox?.sendOwn(),
    outcome: () => outbox?.outcome() ?? { deliveries: [], diagnostics: [] },
    close: () => Promise.resolve(),
  };
}

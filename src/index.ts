import type { DefaultOntologies, Store, StoreOptions } from './application/store-types.js';
import { builtins } from './builtins.js';
import type { Graph } from './graph/graph.js';
import { loadGraphWith, type LoadOptions } from './graph/load/load.js';
import type { DeliverOptions, DeliverResult } from './runtime/outbox/deliver.js';

/** Reads a graph with its subgraphs and plugins. Its mistakes are not thrown: `check` and `run` report them. */
export const loadGraph = (file: string, options?: LoadOptions): Promise<Graph> =>
  loadGraphWith(builtins(), file, options);

/** Sends the rows that committed runs could not deliver. What is left is in the result. */
export const deliver = async (options?: DeliverOptions): Promise<DeliverResult> =>
  (await import('./runtime/outbox/deliver.js')).deliver(builtins(), options);

/** The stored objects within a clearance. The declarations from `finishline store types` give them their types. */
export async function openStore<Ontologies = DefaultOntologies>(options?: StoreOptions): Promise<Store<Ontologies>> {
  const { openUntypedStore } = await import('./application/open-store.js');
  return (await openUntypedStore(options)) as unknown as Store<Ontologies>;
}

export type * from './application/store-types.js';
export { check, type CheckOptions, type CheckResult } from './runtime/check.js';
export { preview, type Preview, type PreviewOptions } from './runtime/preview.js';
export { run, type RunOptions } from './runtime/run.js';
export type { DeliverOptions, DeliverResult, Graph, LoadOptions };
export type { DeliveryReport } from './core/diagnostics/deliveries.js';
export type { Diagnostic } from './core/diagnostics/problems.js';
export type { HttpMock } from './runtime/http/index.js';
export type { NodeReport, Report, RunEvent, Watch } from './runtime/report.js';

export type { ScriptTools } from './actions/flow/script.js';

export { z } from 'zod';
export * from './sdk/index.js';

import { Failure } from '../../data/problems.js';
import type { Store } from '../../plugin/store.js';
import type { StorePlan } from '../../store/plan.js';
import type { ApplyStep, Service, Setting } from '../service.js';

export type { StorePlan };

function noStore(): never {
  throw new Failure('store', 'the store is not available');
}

export function createStore(setting: Setting): Service<Store> & { plan(): readonly StorePlan[] } {
  setting.signal.throwIfAborted();
  return { forNode: () => ({ ontologies: noStore }), plan: () => [], close: () => Promise.resolve() };
}

export const applyStoreStep: ApplyStep = noStore;

import { Failure } from '../../data/problems.js';
import type { Databases } from '../../plugin/databases.js';
import type { ApplyStep, Service, Setting } from '../service.js';

function noDriver(): never {
  throw new Failure('database', 'no database driver is available');
}

export function createDatabases(setting: Setting): Service<Databases> {
  setting.signal.throwIfAborted();
  return { forNode: () => ({ describeQuery: noDriver, read: noDriver }), close: () => Promise.resolve() };
}

export const applyDatabaseStep: ApplyStep = noDriver;

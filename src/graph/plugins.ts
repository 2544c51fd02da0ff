import { messageOf, Mistake } from '../data/problems.js';
import { type FunctionDefinition, functionRegistry } from '../language/define-function.js';
import type { ActionDefinition } from '../plugin/define-action.js';
import { importUserModule } from '../plugin/user-module.js';
import { findAction, type Registry } from './registry.js';

const isDefinition = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && 'name' in value && 'summary' in value;

/** The registry with every action and function that the module exports, alone or in a list. */
export async function withPlugin(registry: Registry, url: string): Promise<Registry> {
  const exported = await importUserModule(url).catch((error: unknown) => {
    throw new Mistake('plugin', `the plugin cannot be loaded: ${messageOf(error)}`);
  });
  const definitions = [...new Set(Object.values(exported).flat())].filter(isDefinition);
  if (definitions.length === 0) {
    throw new Mistake('plugin', 'the plugin exports no action and no function', {
      hint: 'export what defineAction or defineFunction returns',
    });
  }
  const actions = definitions.filter((definition): definition is ActionDefinition => 'prepare' in definition);
  const functions = functionRegistry(definitions.filter((one): one is FunctionDefinition => !('prepare' in one)));
  const taken = [
    ...actions.map(({ name }) => name).filter((name) => findAction(registry, name)),
    ...[...functions.keys()].filter((name) => registry.functions.has(name)),
  ];
  if (taken.length > 0) {
    throw new Mistake('plugin', `the plugin defines "${taken[0]}", which exists already`, { hint: 'rename it' });
  }
  return { actions: [...registry.actions, ...actions], functions: new Map([...registry.functions, ...functions]) };
}

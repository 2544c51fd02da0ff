import type { FunctionDefinition } from '../language/define-function.js';
import type { ActionDefinition } from '../plugin/define-action.js';
import { MAIN_PORT, REJECTS_PORT } from './graph.js';

export interface Registry {
  readonly actions: readonly ActionDefinition[];
  readonly functions: ReadonlyMap<string, FunctionDefinition>;
}

const fold = (name: string): string => name.toLowerCase().replaceAll('-', '');

/** Action names match ignoring case and hyphens. */
export const findAction = ({ actions }: Registry, name: string): ActionDefinition | undefined =>
  actions.find((action) => fold(action.name) === fold(name));

export const portsOf = (action: ActionDefinition): string[] => [
  MAIN_PORT,
  ...Object.keys(action.ports ?? {}),
  ...(action.rejects ? [REJECTS_PORT] : []),
];

/** The counts beside `in`, `out` and `rejected`. */
export const countsOf = (action: ActionDefinition): string[] => Object.keys({ ...action.ports, ...action.counts });

import type { z } from 'zod';
import type { Destination } from '../services/outbox.js';
import type { Plan } from './plan.js';
import type { CheckContext } from './check-context.js';
import type { ActionExample } from './example.js';
import type { TouchContext, Touches } from './touches.js';

export type { ActionExample, TouchContext, Touches };

/**
 * What `from` may hold: nothing; one node; one node or nothing; any number of them, named `0`, `1`… in their order; an object with names of
 * the user's choice; or an object with exactly these names.
 */
export type Inputs = 'none' | 'one' | 'optional' | 'list' | 'named' | readonly string[];

export interface ActionDefinition<Params extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  /** The heading under which help and the studio list it. */
  readonly group: string;
  /** One sentence. */
  readonly summary: string;
  /** Markdown for the reference. */
  readonly description?: string;
  readonly inputs: Inputs;
  /** Output ports beside the main one and `rejects`, each with what it carries. */
  readonly ports?: Readonly<Record<string, string>>;
  /** It can fail on a row, so it has a `rejects` port and takes `maxRejects`. */
  readonly rejects?: boolean;
  /** Counts beside `in`, `out` and `rejected`, each with what it counts. */
  readonly counts?: Readonly<Record<string, string>>;
  /** It can read what every other node publishes, in `atFinishLine`. */
  readonly waitsForAll?: boolean;
  /** It calls `store.writer`. Such nodes are judged together, so that their objects can link to each other. */
  readonly writesObjects?: boolean;
  /** For `finishline state`: what a text that the node has kept says, in a line. */
  describeState?(text: string): string;
  /**
   * What the node reads and writes outside the run, by which several graphs are ordered. It is asked without a check,
   * since an input may not exist yet. By default the node reads its paths; if the action's name starts with `write`,
   * it writes its `path`; and it reads or writes its ontology if it is a source or `writesObjects`.
   */
  touches?(params: z.output<Params>, context: TouchContext): Touches | Promise<Touches>;
  /** Unknown keys are refused whether or not the object is strict. Give each parameter a `.describe()`. */
  readonly params: Params;
  readonly examples: readonly [ActionExample, ...ActionExample[]];
  /** For an action that uses the outbox: where it sends its rows, so that `deliver --update` needs no input. */
  destination?(params: z.output<Params>): Destination;
  /**
   * Checks the node against its input, and says what comes out and how. It changes nothing, and runs again on each
   * thread or machine that takes the node's rows, so whatever it learns from outside goes through `context.remember`.
   */
  prepare(params: z.output<Params>, context: CheckContext): Plan | Promise<Plan>;
}

export function defineAction<Params extends z.ZodObject>(definition: ActionDefinition<Params>): ActionDefinition {
  return definition as unknown as ActionDefinition;
}

import type { Batch } from '../../core/batch/batch.js';
import type { Labels } from '../../core/batch/labels.js';
import type { NodeIdentity } from '../../graph/load/identity.js';
import type { NodeSet } from '../../graph/node-set.js';
import type { Recipe } from '../../objects/provenance/recipe.js';
import type { Mode } from '../../sdk/action/run-context.js';
import type { CommitStep, Participant } from '../../sdk/commit/define-commit-part.js';
import type { Connectors } from '../commit/parts.js';
import type { Peer } from './peers.js';

export interface Secrets {
  /** Hides every secret, in its plain and its encoded spellings, for logs, reports, caches and recordings. */
  mask(text: string): string;
  /** Replaces each secret by a reference to its environment variable, which `revealSecrets` turns back. */
  conceal(text: string): string;
  /** The inverse of `conceal`, for this graph's secrets only. */
  reveal(text: string): string;
  /** Has `mask` also hide a token that a server has just issued. */
  addToken(token: string): void;
  /** Hides only those tokens, for which `conceal` has no reference. */
  maskTokens(text: string): string;
}

/** What the services of one check or run share. */
export interface Setting {
  readonly run: string;
  readonly graph: { readonly name: string; readonly file: string };
  readonly mode: Mode | 'check';
  /** May not exist yet. A check creates nothing. */
  readonly home: string;
  readonly cwd: string;
  readonly now: bigint;
  readonly signal: AbortSignal;
  readonly secrets: Secrets;
  readonly connectors: Connectors;
  /** The marking labels that may leave the store, beside PUBLIC. */
  readonly clearance: readonly string[];
  /** A new folder in the run's own. It lasts until the commit is complete, so a commit step may name files in it. */
  folder(label: string): Promise<string>;
}

/** What a writer of objects keeps for `store why`. */
export interface WriterTrails {
  /** How it comes by these properties: from its input, or from files that it reads by itself. */
  recipeOf(properties: readonly string[], from: 'input' | 'files'): Recipe;
  /** For a file that the run wrote: the function that adds to the trails of its rows those that were written. */
  completerOf(label: string): ((batch: Batch) => Batch) | undefined;
}

export interface NodeView {
  readonly id: string;
  /** The nodes that have succeeded before this one starts. */
  readonly waitsFor: NodeSet;
  /** The nodes whose rows reach it. */
  readonly upstream: NodeSet;
  /** Whether another node takes its bad rows. */
  readonly takesRejects: boolean;
  /** Whether another node waits for it, and so may read what it writes. */
  isAwaited(): boolean;
  /** Sorts as the nodes stand in the graph file. */
  place(): string;
  peers(): readonly Peer[];
  /**
   * Rows that it and the nodes behind it (upstream or waited for) have rejected, objects withheld from them, and
   * one of them that left rows out because of their number alone.
   */
  lost(): { readonly rejected: number; readonly withheld: number; readonly cutBy?: string };
  /** A node that gives only new rows, has no state, and so gives it all of them. None if this node has `force`. */
  sourceWithoutState(): string | undefined;
  /** The labels of all the rows that it has taken, and those that the runner adds to each row that it gives. */
  labels(): { readonly taken: Labels; readonly added: Labels };
  /** It has read values with these labels from elsewhere than its input. */
  meetsLabels(labels: Labels): void;
  /** Absent in a check. */
  readonly trails?: WriterTrails;
  /** What its state is known by, beside its names. */
  identity(): NodeIdentity;
  /** Corrects a count, as the finish line does when the store has changed meanwhile. */
  setCount(name: string, value: number): void;
  note(text: string): void;
}

export type { CommitStep, Participant };

/** Applies a journalled step, in the run itself or in the command that finds its journal. The locks are held. */
export type ApplyStep = (step: CommitStep, home: string) => Promise<void>;

export interface Service<View> {
  forNode(node: NodeView): View;
  readonly participant?: Participant;
  /** Always called, last. `committed` is false after a failure, a check, a dry run or a preview. */
  close(committed: boolean): Promise<void>;
}

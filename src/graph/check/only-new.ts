import { labelOf } from '../../core/diagnostics/file-label.js';
import { nearestNode } from '../../core/json/jsonc.js';
import { type Diagnostic, Mistake, type ParamPath } from '../../core/diagnostics/problems.js';
import { diagnose, type Output } from './check-context.js';
import type { CheckProgress } from './check-progress.js';
import { globOf } from './file-sets.js';
import { MAIN_PORT } from '../graph.js';
import { placeholdersIn } from '../load/interpolate.js';
import type { PreparedNode } from './prepare.js';

/** The source, and its parameter that makes it leave out what earlier runs have read. */
interface Cause {
  readonly node: string;
  readonly param: string;
}

const isForced = ({ spec }: PreparedNode): boolean => spec.node.params.force === true;

const lostForGood = (id: string, { node, param }: Cause): Mistake =>
  new Mistake(
    'limits-new-rows',
    `the rows that this leaves out would never come again, since "${node}" has "${param}"`,
    {
      hint: `take them from "${id}.rest", or set "force": true if they are meant to go; \`preview\` shows a few rows`,
    },
  );

const isDevice = (target: string): boolean => target === '-' || /^\/dev\/(null$|std|tty|fd\/)/.test(target);

/** A name that is made from a variable may be another in each run. It is, for as long as no such file exists. */
async function hasNewName(
  { spec }: PreparedNode,
  { param, target, pieces }: Output,
  checker: CheckProgress,
): Promise<boolean> {
  const written = String(nearestNode(spec.node.tree, ['params', ...param]).node.value);
  return placeholdersIn(written).length > 0 && !(await checker.anyExists(pieces ? globOf(pieces) : target));
}

/** Follows the rows of sources that give only what is new, to the writers that would take them for all there is. */
export class OnlyNewRows {
  private readonly causes = new Map<string, Cause>();
  /** The nodes whose files hold only new rows. */
  private readonly fileCauses = new Map<string, Cause>();

  constructor(private readonly checker: CheckProgress) {}

  /** Takes each node after those that it depends on. */
  async follow(node: PreparedNode): Promise<Diagnostic[]> {
    const cause = await this.causeOf(node);
    if (!cause) return [];
    this.causes.set(node.id, cause);
    const refusal = (target: string, param: ParamPath, advice: string): Diagnostic => {
      const message = `this would replace ${target} by the new rows alone, since "${cause.node}" has "${cause.param}"`;
      const hint = `${advice}, or set "force": true if the rows of earlier runs are meant to go`;
      return diagnose(node.spec, new Mistake('replaces-with-new', message, { param, hint }));
    };
    const refusals: Diagnostic[] = [];
    if (this.dropsByNumber(node)) refusals.push(diagnose(node.spec, lostForGood(node.id, cause)));
    const { replaces } = node.extent;
    if (replaces !== undefined && !isForced(node)) refusals.push(refusal(replaces, ['mode'], 'use another "mode"'));
    for (const output of node.outputs) {
      const opener = output.kind === 'stream' ? (this.checker.prepared.get(output.target) ?? node) : node;
      const file = opener === node ? output : opener.outputs[0];
      if (file?.kind !== 'replace' || isDevice(file.target) || this.carriesOver(node, file.target)) continue;
      this.fileCauses.set(opener.id, cause);
      if (isForced(node) || isForced(opener) || (await hasNewName(opener, file, this.checker))) continue;
      const rename = 'give the file a new name in each run with a variable';
      const advice =
        'append' in opener.action.params.shape ? `set "append": true on "${opener.id}", ${rename}` : rename;
      refusals.push(refusal(labelOf(file.target, node.spec.cwd), output.param, advice));
    }
    return refusals;
  }

  /** Whether it lets the rows past some number go nowhere. */
  private dropsByNumber(node: PreparedNode): boolean {
    if (node.plan.kind !== 'pure' || node.plan.mostRows === undefined || isForced(node)) return false;
    const edges = this.checker.graph.nodes.flatMap(({ inputs }) => inputs);
    return !edges.some((edge) => edge.node === node.id && edge.port !== MAIN_PORT);
  }

  private async causeOf({ id, spec, extent }: PreparedNode): Promise<Cause | undefined> {
    if (extent.onlyNew !== undefined) return { node: id, param: extent.onlyNew };
    const fed = spec.node.inputs.map(({ node }) => this.causes.get(node)).find(Boolean);
    if (fed || this.fileCauses.size === 0) return fed;
    const { waitsFor } = this.checker.relationsOf(id);
    const writers = extent.readsNamedFiles ? [...this.fileCauses.keys()] : [];
    for (const path of this.checker.reads.get(id)?.keys() ?? [])
      writers.push(...(await this.checker.writersOf(path, waitsFor)));
    return writers.map((writer) => (waitsFor.has(writer) ? this.fileCauses.get(writer) : undefined)).find(Boolean);
  }

  /** Whether the file's old rows reach its writer too. */
  private carriesOver({ id }: PreparedNode, target: string): boolean {
    const { upstream } = this.checker.relationsOf(id);
    return [...this.checker.reads].some(
      ([reader, paths]) => paths.has(target) && upstream.has(reader) && !this.causes.has(reader),
    );
  }
}

import type { Batch } from '../../core/batch/batch.js';
import { digestOfFile } from '../../core/disk/digests.js';
import { listOfLabels, unionOfLabels } from '../../core/batch/labels.js';
import { withRejectedMarkings } from '../../core/batch/marking-column.js';
import { allLabelsOf, withLabels } from '../../core/batch/origins.js';
import { namesOf } from '../../core/diagnostics/names.js';
import type { Recipe } from '../../objects/provenance/recipe.js';
import { Shapes } from '../../objects/provenance/shapes.js';
import type { Ontology } from '../../objects/ontology/ontology.js';
import { requireSource } from '../../objects/ontology/sources.js';
import { rulesForRows } from '../../objects/ontology/validate.js';
import type { InputFile } from '../../sdk/services/files.js';
import type { ObjectWriter, StagedObjects, WriteOptions } from '../../sdk/services/store.js';
import type { KeptFile } from '../../objects/write/commit.js';
import type { StagedWrite } from '../../objects/write/plan/staged-write.js';
import { stageFile, type StageFileOptions } from '../../objects/write/stage/stage-file.js';
import { Staging } from '../../objects/write/stage/staging.js';
import { rejectsOf } from '../../objects/write/check/rejections.js';
import type { Workspace } from '../../objects/store/workspace.js';
import type { NodeView } from '../services/service.js';
import { originKeeperOf } from './kept-trails.js';

export interface WriterContext {
  readonly workspace: Workspace;
  mask(text: string): string;
  nextWriteId(): number;
  settle(): Promise<void>;
}

/** Adds the labels that the runner gives the node's rows. */
async function* withStoredOrigins(
  batches: AsyncIterable<Batch>,
  node: NodeView,
  keep: (batch: Batch) => Batch,
): AsyncGenerator<Batch> {
  for await (const batch of batches) yield withLabels(keep(batch), node.labels().added);
}

/** What one node has staged. */
export class NodeWriter implements ObjectWriter {
  /** One for each ontology, once the node has settled. */
  readonly writes: StagedWrite[] = [];
  /** `markings` lacks those of the staged objects. */
  readonly files: (KeptFile & { readonly hasRejects: boolean })[] = [];
  /** By the name of the ontology. */
  private readonly recipes = new Map<string, Recipe | undefined>();
  /** The same for all its ontologies, since a claim may be read with the recipe of another of its family. */
  private readonly shapes = new Shapes();
  /** By the names of the properties. */
  private readonly absent = new Map<string, { properties: readonly string[]; files: string[] }>();
  private readonly stagings = new Map<string, Staging>();

  constructor(
    readonly node: NodeView,
    readonly options: WriteOptions,
    private readonly run: WriterContext,
  ) {}

  stage(ontology: Ontology, batches: AsyncIterable<Batch>): Promise<StagedObjects> {
    const keep = this.originKeeper(ontology, 'input');
    return this.adding(ontology, (staging) => staging.append(withStoredOrigins(batches, this.node, keep)));
  }

  async stageFile(ontology: Ontology, file: InputFile, options: StageFileOptions<InputFile>): Promise<StagedObjects> {
    const { workspace } = this.run;
    const copy = workspace.newFile();
    // The rows are read from the copy, so that the kept file is the one that they came from.
    const source = await file.copyTo(copy);
    const { taken, added } = this.node.labels();
    const labels = unionOfLabels(taken, added);
    let ofRejects = '';
    let hasRejects = false;
    const reject: typeof options.reject = (bad) => {
      hasRejects = true;
      ofRejects = unionOfLabels(ofRejects, allLabelsOf(withRejectedMarkings(bad.rows).origins));
      return options.reject(bad);
    };
    const rules = rulesForRows(ontology, this.options.mode);
    const complete = this.node.trails?.completerOf(file.label);
    const keep = this.originKeeper(ontology, 'files', complete !== undefined);
    const withTrails = complete && ((objects: Batch): Batch => keep(complete(objects)));
    const onAbsent = (properties: readonly string[]): void => {
      const known = this.absent.get(properties.join()) ?? { properties, files: [] };
      this.absent.set(properties.join(), known);
      known.files.push(this.run.mask(source.label));
    };
    const [staged, sha256] = await Promise.all([
      this.adding(ontology, async (staging) => {
        const start = staging.rows;
        await stageFile(staging, source, rules, { ...options, reject, withTrails, onAbsent });
        await staging.labels.addRange(labels, start, staging.rows);
      }),
      digestOfFile(copy),
    ]);
    const { label: name, size } = source;
    const markings = listOfLabels(unionOfLabels(ofRejects, this.options.declassify ? '' : labels));
    this.files.push({
      ontology: ontology.name,
      name,
      sha256,
      size,
      copy,
      markings,
      hasRejects,
      reading: options.reading,
    });
    return staged;
  }

  async settle(): Promise<void> {
    const { mode, declassify } = this.options;
    for (const staging of this.stagings.values()) {
      const staged = await staging.finish();
      const recipe = this.recipes.get(staging.ontology.name);
      const provenance = JSON.stringify(
        recipe && { ...recipe, shapes: this.shapes.all, absent: [...this.absent.values()] },
      );
      this.writes.push({
        id: this.run.nextWriteId(),
        node: this.node.id,
        ontology: staging.ontology,
        source: requireSource(staging.ontology, this.options.source),
        staged,
        mode,
        declassify,
        provenance,
      });
    }
    await this.run.settle();
  }

  /** A file that the run wrote adds the steps behind its writer to the recipe. */
  private originKeeper(
    { name, properties }: Ontology,
    from: 'input' | 'files',
    isReread = false,
  ): (batch: Batch) => Batch {
    if (isReread || !this.recipes.has(name))
      this.recipes.set(name, this.node.trails?.recipeOf(namesOf(properties), from));
    return originKeeperOf(this.recipes.get(name), {
      mask: this.run.mask,
      declassify: this.options.declassify,
      shapes: this.shapes,
    });
  }

  private async adding(ontology: Ontology, add: (staging: Staging) => Promise<void>): Promise<StagedObjects> {
    const { workspace } = this.run;
    requireSource(ontology, this.options.source, { param: ['source'] });
    const staging =
      this.stagings.get(ontology.name) ?? new Staging(await workspace.database.connect(), ontology, workspace);
    this.stagings.set(ontology.name, staging);
    const start = staging.rows;
    await add(staging);
    const end = staging.rows;
    const write = (): StagedWrite =>
      this.writes.find((settled) => settled.ontology === staging.ontology) as StagedWrite;
    return { rows: end - start, rejects: () => rejectsOf(workspace, write(), start, end) };
  }
}

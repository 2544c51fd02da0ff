import { createHash } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import type { Batch } from '../../data/batch.js';
import { findField } from '../../data/names.js';
import { Failure } from '../../data/problems.js';
import { MARKING_COLUMN, type Ontology } from '../../ontology/ontology.js';
import { partialOf } from '../../ontology/validate.js';
import type { InputFile } from '../../plugin/files.js';
import type { ObjectWriter, StagedObjects, WriteOptions } from '../../plugin/store.js';
import type { KeptFile } from '../../store/write/commit.js';
import type { Part, Release } from '../../store/write/propose.js';
import { stageFile, type StageFileOptions } from '../../store/write/stage-file.js';
import { Staging } from '../../store/write/staging.js';
import type { Workbench } from '../../store/write/workbench.js';
import { inputFile } from '../files/input-file.js';
import { onDisk } from '../finish/disk.js';
import type { NodeView } from '../service.js';

export interface Surroundings {
  readonly workbench: Workbench;
  mask(text: string): string;
  nextPartId(): number;
  /** The marked objects that the nodes behind this one have read. */
  released(): readonly Release[];
  settle(): Promise<void>;
}

async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const block of createReadStream(file, { highWaterMark: 1024 * 1024 })) hash.update(block as Buffer);
  return hash.digest('hex');
}

/** The labels in rejected rows, as `--clearance` would be given them. A JSON record is rejected as its text. */
function labelsIn({ schema, columns }: Batch): string[] {
  const index = findField(schema, MARKING_COLUMN);
  const texts = (index < 0 ? columns[0] : columns[index]).filter((value) => typeof value === 'string');
  const labels = index < 0 ? texts.flatMap((record) => /"_marking"\s*:\s*"([^"]*)"/i.exec(record)?.[1] ?? []) : texts;
  return labels.flatMap((label) => label.split(',').map((part) => part.trim())).filter(Boolean);
}

/** The store keeps where each row came from, which may be a URL with a secret in it. */
async function* withMaskedOrigins(batches: AsyncIterable<Batch>, mask: Surroundings['mask']): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    const { file, lines } = batch.origins;
    yield { ...batch, origins: { file: typeof file === 'string' ? mask(file) : file.map(mask), lines } };
  }
}

/** What one node has staged. */
export class NodeWrites implements ObjectWriter {
  /** One for each ontology, once the node has settled. */
  readonly parts: Part[] = [];
  /** `markings` holds only those of the rows that were rejected before they were staged. */
  readonly files: (KeptFile & { readonly hasRejects: boolean })[] = [];
  private readonly stagings = new Map<string, Staging>();

  constructor(
    readonly node: NodeView,
    readonly options: WriteOptions,
    private readonly run: Surroundings,
  ) {}

  stage(ontology: Ontology, batches: AsyncIterable<Batch>): Promise<StagedObjects> {
    return this.adding(ontology, (staging) => staging.append(withMaskedOrigins(batches, this.run.mask)));
  }

  async stageFile(ontology: Ontology, file: InputFile, options: StageFileOptions): Promise<StagedObjects> {
    const { workbench } = this.run;
    const copy = workbench.newFile();
    // The rows are read from the copy, so that the kept file is the one that they came from.
    await onDisk('write', `a copy of ${file.label}`, () =>
      fs.copyFile(file.location, copy, constants.COPYFILE_FICLONE),
    );
    const source = await inputFile(file.path, file.label, copy);
    const markings = new Set<string>();
    let hasRejects = false;
    const reject: StageFileOptions['reject'] = (bad) => {
      hasRejects = true;
      for (const label of labelsIn(bad.rows)) markings.add(label);
      return options.reject(bad);
    };
    const rules = this.options.mode === 'merge' ? partialOf(ontology) : ontology;
    const reading = { ...options, reject, openReader: () => workbench.openReader() };
    const [staged, sha256] = await Promise.all([
      this.adding(ontology, (staging) => stageFile(staging, source, rules, reading)),
      sha256Of(copy),
    ]);
    const { label: name, size } = source;
    this.files.push({ ontology: ontology.name, name, sha256, size, copy, markings: [...markings], hasRejects });
    return staged;
  }

  async settle(): Promise<void> {
    const { mode, declassify } = this.options;
    const released = this.run.released();
    for (const staging of this.stagings.values()) {
      const staged = await staging.finish();
      this.parts.push({ id: this.run.nextPartId(), ontology: staging.ontology, staged, mode, declassify, released });
    }
    await this.run.settle();
  }

  private async adding(ontology: Ontology, add: (staging: Staging) => Promise<void>): Promise<StagedObjects> {
    const { workbench } = this.run;
    const staging = this.stagings.get(ontology.name) ?? new Staging(await workbench.connect(), ontology, workbench);
    this.stagings.set(ontology.name, staging);
    const start = staging.rows;
    await add(staging);
    const end = staging.rows;
    const part = (): Part => this.parts.find((settled) => settled.ontology === staging.ontology) as Part;
    return { rows: end - start, rejects: () => workbench.rejectsOf(part(), start, end) };
  }
}

/** Refuses a `replace` that would take missing rows for removals. Any writer of the ontology may have missed some. */
export function refuseRiskyReplace(writes: NodeWrites, all: readonly NodeWrites[]): void {
  if (writes.options.mode !== 'replace' || writes.options.force) return;
  const refuse = (target: string, reason: string, advice: string): never => {
    const message = `node "${writes.node.id}" will not replace ${target}: ${reason}`;
    throw new Failure('replace-refused', message, { hint: `${advice}, or set "force": true if that is meant` });
  };
  if (writes.parts.length === 0) refuse('anything', 'it was given no file', 'check its input');
  for (const name of new Set(writes.parts.map(({ ontology }) => ontology.name))) {
    const isOfIt = ({ ontology }: Part): boolean => ontology.name === name;
    const losses = all.filter(({ parts }) => parts.some(isOfIt)).map(({ node }) => node.lost());
    if (losses.some(({ rejected }) => rejected > 0)) {
      refuse(name, 'rows were rejected on the way, and their objects would be removed', 'mend the rows');
    }
    if (losses.some(({ withheld }) => withheld > 0)) {
      refuse(name, 'marked objects were withheld from the run, and would be removed', 'give --clearance');
    }
    if (writes.parts.filter(isOfIt).every(({ staged }) => staged.rows === 0)) {
      refuse(name, 'it brought no rows, so every object would be removed', 'check its input');
    }
  }
}

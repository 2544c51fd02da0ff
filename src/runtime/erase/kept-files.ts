import { createWriteStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { errorCode, Problem } from '../../core/diagnostics/problems.js';
import { digestOfFile } from '../../core/disk/digests.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import type { Registry } from '../../graph/registry.js';
import type { FileChange, Ingestion } from '../../objects/erase/kept-files.js';
import type { LinkColumn, StoredDefinition } from '../../objects/erase/linkers.js';
import { FORGOTTEN } from '../../objects/erase/mentions.js';
import type { Subject } from '../../objects/erase/subject.js';
import { findOntology, objectSchema, type Ontology } from '../../objects/ontology/ontology.js';
import { keptFileOf } from '../../objects/store/format.js';
import { findFormat, formatOfFile, openFile } from '../../sdk/format/use-format.js';
import type { FormatDefinition } from '../../sdk/index.js';
import { blankElements, blankLines } from './blanking.js';
import { type Scan, scanFile, type Wanted } from './file-scan.js';
import { keptInput } from './kept-input.js';
import type { Step } from './steps.js';

/** The formats in which a record is a stretch of text. */
const TEXT_FORMATS = ['csv', 'json'];

export interface FileSetting {
  readonly home: string;
  readonly registry: Registry;
  readonly subject: Subject;
  readonly links: readonly LinkColumn[];
  readonly definitions: readonly StoredDefinition[];
  readonly signal: AbortSignal;
  newFile(): string;
}

export interface ErasedFile {
  readonly name: string;
  /** How many records have gone from it. Undefined where the whole file has. */
  readonly records?: number;
  /** Why the whole file has gone. */
  readonly reason?: string;
}

function wantedIn({ subject, links, definitions }: FileSetting, ontology: Ontology): Wanted {
  const all = definitions
    .filter((each) => ontology.ancestry.includes(each.ontology))
    .flatMap(({ properties }) => properties);
  function namesOf(name: string): string[] {
    const names = new Set([name]);
    for (const later of names) {
      for (const property of all) if (property.name === later) property.renamedFrom?.forEach((old) => names.add(old));
    }
    return [...names];
  }
  return {
    key: ontology.ancestry.includes(subject.hierarchy.root) ? ontology.key.map(namesOf) : [],
    links: links.filter((link) => link.ontology === ontology).map(({ property }) => namesOf(property)),
  };
}

/** One kept file, read as one of its runs read it. */
class Reading {
  readonly format: FormatDefinition | undefined;
  readonly wanted: Wanted;

  constructor(
    private readonly setting: FileSetting,
    private readonly ingestion: Ingestion,
    private readonly ontology: Ontology,
  ) {
    const { formats } = setting.registry;
    const { format } = ingestion.options as { format?: string };
    this.format = format === undefined ? formatOfFile(formats, ingestion.name) : findFormat(formats, format);
    this.wanted = wantedIn(setting, ontology);
  }

  /** Undefined where the file cannot be read. */
  async scan(location: string, isBlank?: (line: number) => boolean): Promise<Scan | undefined> {
    const { subject, signal, newFile } = this.setting;
    const scratch = async (): Promise<string> => (await fs.mkdir(newFile(), { recursive: true })) as string;
    const columns = [...this.wanted.key, ...this.wanted.links];
    // Only these get their types: the others may have had different ones when the file was read.
    const schema = objectSchema(this.ontology).flatMap(({ name, type }) =>
      (columns.find(([today]) => today === name) ?? []).map((each) => ({ name: each, type })),
    );
    // Every row counts, also one that looks like a total, or follows a row that an earlier erasure has emptied.
    const everyRow = { header: true, allowMissingColumns: false, extraRows: 'keep', stopAtBlankRow: false };
    const given = { ...this.ingestion.options, ...everyRow };
    try {
      const rows =
        this.format &&
        (await openFile(this.format, await keptInput(this.ingestion.name, location), given, { schema, required: [] }));
      return rows && (await scanFile(rows, subject, this.wanted, { node: 'forget', signal, scratch }, isBlank));
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Problem || errorCode(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  /** Gives a copy without the subject's records, once a reading of it has found none of them, and all the others. */
  async redact(location: string, { lines, found, digest }: Scan): Promise<string | undefined> {
    const { subject, newFile } = this.setting;
    const file = await keptInput(this.ingestion.name, location);
    const spans = [...found].map((index) => [lines[index], Math.max(lines[index] + 1, lines[index + 1] ?? Infinity)]);
    const isInSpan = (line: number): boolean => spans.some(([start, end]) => start <= line && line < end);
    // A title or a footnote is in no record.
    const isOutside = (line: number): boolean => line < lines[0] || line > lines[lines.length - 1];
    const isJson = this.format?.name.toLowerCase() === 'json';
    const elements = isJson ? await blankElements(file, lines.length, found) : undefined;
    const content = elements
      ? [elements]
      : blankLines(file, (line, text) => isInSpan(line) || (isOutside(line) && subject.mentions.surelyIn(text())));
    const copy = newFile();
    const target = createWriteStream(copy, { mode: PRIVATE_FILE });
    await (file.isCompressed ? pipeline(content, createGzip(), target) : pipeline(content, target));
    const after = await this.scan(copy, isInSpan);
    return after?.found.size === 0 && after.digest === digest ? copy : undefined;
  }
}

async function eraseFrom(
  original: string,
  readings: readonly Reading[],
): Promise<{ location: string; records: number } | { reason: string }> {
  let [location, records] = [original, 0];
  for (const reading of readings) {
    const scan = await reading.scan(location);
    if (!scan) return { reason: 'it cannot be read again, so it may hold the object' };
    if (scan.found.size === 0) continue;
    if (scan.found.size === scan.lines.length) return { reason: 'it holds nothing else' };
    const isText = TEXT_FORMATS.includes(reading.format?.name.toLowerCase() ?? '');
    const copy = isText ? await reading.redact(location, scan) : undefined;
    if (copy === undefined) return { reason: 'one row cannot be taken out of it' };
    [location, records] = [copy, records + scan.found.size];
  }
  return { location, records };
}

/** Takes the subject's rows, and those that link to it, out of the kept files. A file that resists goes whole. */
export async function planKeptFiles(
  setting: FileSetting,
  ingestions: readonly Ingestion[],
): Promise<{ changes: FileChange[]; steps: Step[]; erased: ErasedFile[] }> {
  const { home, subject } = setting;
  const plan = { changes: [] as FileChange[], steps: [] as Step[], erased: [] as ErasedFile[] };
  const byContent = new Map<string, Ingestion[]>();
  for (const each of ingestions) byContent.set(each.sha256, [...(byContent.get(each.sha256) ?? []), each]);
  for (const [sha256, same] of byContent) {
    const ways = new Map(same.map((each) => [JSON.stringify([each.ontology, each.name, each.options]), each]));
    const readings = [...ways.values()]
      .map(
        (each) =>
          new Reading(setting, each, findOntology(subject.hierarchy.catalog.ontologies, each.ontology) as Ontology),
      )
      .filter(({ wanted }) => wanted.key.length + wanted.links.length > 0);
    const result = await eraseFrom(keptFileOf(home, sha256), readings);
    const { name } = same[same.length - 1];
    if ('reason' in result) {
      plan.erased.push({ name, reason: result.reason });
      for (const ingestion of same) {
        const newName = subject.mentions.surelyIn(ingestion.name) ? FORGOTTEN : undefined;
        plan.changes.push({ ingestion, state: 'forgotten', newName });
      }
    } else if (result.records > 0) {
      const content = { sha256: await digestOfFile(result.location), size: (await fs.stat(result.location)).size };
      const [staged, file] = [result.location, keptFileOf(home, content.sha256)].map((each) =>
        path.relative(home, each),
      );
      plan.erased.push({ name, records: result.records });
      plan.changes.push(...same.map((ingestion) => ({ ingestion, state: 'redacted' as const, content })));
      plan.steps.push({ kind: 'move', staged, file });
    }
  }
  return plan;
}

// What runs leave in the home for people to read: the rejected rows of those that failed, and reports. No run reads
// either, and both may quote a value that was never stored. So only what can be told to be another's stays.
import { createReadStream, createWriteStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { namesIn } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import { FORGOTTEN } from '../../objects/erase/mentions.js';
import type { Subject } from '../../objects/erase/subject.js';
import { type LoggedRun, reportsFolderOf, withoutMessages } from '../run-log.js';
import { rowOf, type Verdict, verdictOn } from './rows.js';
import type { Step } from './steps.js';

export interface RecordsPlan {
  readonly steps: readonly Step[];
  readonly rejectedRows: number;
  readonly reports: number;
}

/** The parts of a report that may quote data. The first three are prose. */
const PROSE = ['message', 'hint', 'notes'];
const QUOTING = [...PROSE, 'reason', 'variables', 'inputs', 'files', 'file', 'source', 'samples', 'url', 'refusals'];

function verdictOnReject(line: string, subject: Subject, linkNames: readonly string[]): Verdict {
  if (subject.mentions.surelyIn(line)) return 'own';
  const outer = rowOf(line);
  const cells = Object.entries(typeof outer._row === 'string' ? rowOf(outer._row) : outer);
  const row = Object.fromEntries(cells.filter(([name]) => !['_source', '_node'].includes(name)));
  return verdictOn(row, subject, linkNames);
}

function scrubbed(value: unknown, erases: (text: string, part: string) => boolean, part?: string): unknown {
  if (typeof value === 'string') return part !== undefined && erases(value, part) ? FORGOTTEN : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => scrubbed(each, erases, part));
  const entries = Object.entries(value).map(([name, each]) => [
    name,
    // The entries of `nodes` are named by the user.
    name === 'nodes' && part === undefined
      ? Object.fromEntries(Object.entries(each as object).map(([id, node]) => [id, scrubbed(node, erases)]))
      : scrubbed(each, erases, part ?? (QUOTING.includes(name) ? name : undefined)),
  ]);
  return Object.fromEntries(entries);
}

export interface RecordsOptions {
  /** Those of the properties that link to the subject. */
  readonly linkNames: readonly string[];
  /** Only what mentions the subject goes. */
  readonly keepLogs?: boolean;
  /** Gives a path for a staged file. */
  readonly newFile: () => string;
}

export async function planRecords(home: string, subject: Subject, options: RecordsOptions): Promise<RecordsPlan> {
  const { linkNames, keepLogs, newFile } = options;
  const staying: Verdict[] = keepLogs ? ['other', 'unknown'] : ['other'];
  const steps: Step[] = [];
  const replace = (file: string, staged: string): void =>
    void steps.push({ kind: 'move', staged: path.relative(home, staged), file: path.relative(home, file) });
  const runsWithRows = new Set<string>();
  let [rejectedRows, reports] = [0, 0];

  for (const run of await namesIn(path.join(home, 'rejects'))) {
    for (const name of await namesIn(path.join(home, 'rejects', run))) {
      const [file, staged, before] = [path.join(home, 'rejects', run, name), newFile(), rejectedRows];
      async function* otherRows(): AsyncGenerator<string> {
        for await (const line of createInterface({ input: createReadStream(file) })) {
          if (staying.includes(verdictOnReject(line, subject, linkNames))) yield `${line}\n`;
          else rejectedRows++;
        }
      }
      await pipeline(otherRows, createWriteStream(staged, { mode: PRIVATE_FILE }));
      if (rejectedRows === before) continue;
      replace(file, staged);
      runsWithRows.add(run);
    }
  }

  for (const name of await namesIn(reportsFolderOf(home))) {
    const file = path.join(reportsFolderOf(home), name);
    const remove = (): void => void steps.push({ kind: 'remove', file: path.relative(home, file) });
    if (name.endsWith('.part')) remove();
    if (!name.endsWith('.json')) continue;
    const text = await fs.readFile(file, 'utf8');
    // A message about one of its rejected rows may quote a value that was never stored.
    const hadRow = runsWithRows.has(path.basename(name, '.json'));
    const erases = (quoted: string, part: string): boolean =>
      (hadRow && PROSE.includes(part)) ||
      (part === 'variables' && subject.texts.has(quoted)) ||
      subject.mentions.perhapsIn(quoted);
    let after: string;
    try {
      const logged = JSON.parse(text) as LoggedRun;
      const report = keepLogs ? logged.report : withoutMessages(logged.report, FORGOTTEN);
      after = JSON.stringify({ ...logged, report: scrubbed(report, erases) });
    } catch {
      remove();
      continue;
    }
    if (after === text) continue;
    const staged = newFile();
    await fs.writeFile(staged, after, { mode: PRIVATE_FILE });
    replace(file, staged);
    reports++;
  }
  return { steps, rejectedRows, reports };
}

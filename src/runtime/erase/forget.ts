import path from 'node:path';
import { namesIn } from '../../core/disk/operations.js';
import type { Registry } from '../../graph/registry.js';
import { forgetRewrite } from '../../objects/erase/forget.js';
import { listIngestions } from '../../objects/erase/kept-files.js';
import { definitionsOf, linkColumnsTo, refuseLinkers } from '../../objects/erase/linkers.js';
import { findSubject, type SubjectOptions } from '../../objects/erase/subject.js';
import { requireStored } from '../../objects/ontology/ontology.js';
import { readStore } from '../../objects/store/workspace.js';
import { sweep } from '../outbox/delivery.js';
import { erase, type ErasureRequest } from './erasing.js';
import { type ErasedFile, planKeptFiles } from './kept-files.js';
import type { Left } from './left.js';
import { planRequests, type RequestChoice } from './requests.js';
import { planRecords } from './run-records.js';
import { planStates } from './states.js';
import type { Step } from './steps.js';

export interface ForgetRequest extends ErasureRequest, SubjectOptions, RequestChoice {
  /** For the readers of the kept files. */
  readonly registry: Registry;
  readonly keepCache?: boolean;
  /** Of rejected rows and of the messages in reports, only those that mention the object go. */
  readonly keepLogs?: boolean;
}

export interface Forgotten {
  readonly ontology: string;
  readonly versions: number;
  /** The old versions and claims of other objects that lose their link to it. */
  readonly links: number;
  readonly files: readonly ErasedFile[];
  readonly rejectedRows: number;
  readonly reports: number;
  /** The rows that `writeHTTP` will not deliver. */
  readonly undeliveredRows: number;
  /** The keys that have a lasting number. */
  readonly numbers: { readonly dropped: number; readonly hidden: number };
  readonly cache: 'emptied' | 'kept' | 'none';
  readonly left: readonly Left[];
}

const leftByChoice = (what: string, flag: string): Left => ({
  what,
  remedy: `give this command again with --force, and without ${flag}`,
});

const removals = async (home: string, folder: string): Promise<Step[]> =>
  (await namesIn(path.join(home, folder))).map((name) => ({ kind: 'remove', file: path.join(folder, name) }));

/** Erases one object from the store and from the rest of the home, for good. */
export async function forget(name: string, key: readonly string[], request: ForgetRequest): Promise<Forgotten> {
  const { home, registry, clearance, keepCache, keepLogs, signal = new AbortController().signal } = request;
  // Before the locks, which would create a home folder that was only misspelt.
  await readStore(home, async ({ catalog }) => requireStored(catalog.ontologies, name), signal);
  return erase(request, async (workspace) => {
    const { subject, definitions, links, oldLinks, tables, ingestions } = await workspace.withStore(async (session) => {
      const subject = await findSubject(session, name, key, request);
      const definitions = await definitionsOf(session);
      const links = linkColumnsTo(subject, definitions);
      const oldLinks = await refuseLinkers(session, subject, links, clearance);
      const [tables, ingestions] = [await forgetRewrite(session, subject, links), await listIngestions(session)];
      return { subject, definitions, links, oldLinks, tables, ingestions };
    });
    const { newFile } = workspace;
    const linkNames = links.map(({ property }) => property);
    if (!request.dryRun) await sweep(home);
    const requests = await planRequests(home, subject, linkNames, request);
    const files = await planKeptFiles({ home, registry, subject, links, definitions, signal, newFile }, ingestions);
    const records = await planRecords(home, subject, { linkNames, keepLogs, newFile });
    const states = await planStates(home, subject);
    // The cache knows a request only by its digest, so nothing tells which replies are about the object.
    const hasCache = (await namesIn(path.join(home, 'http-cache'))).length > 0;
    const cache: Step[] = hasCache && !keepCache ? [{ kind: 'remove', file: 'http-cache' }] : [];
    const { versions, ontology } = subject;
    const count = (part: 'dropped' | 'hidden'): number => states.steps.flatMap((step) => step[part]).length;
    return {
      record: { ontology: ontology.name, versions },
      tables,
      files: files.changes,
      steps: [
        ...files.steps,
        ...records.steps,
        ...states.steps,
        ...requests.steps,
        ...cache,
        ...(await removals(home, 'cluster')),
      ],
      outcome: {
        ontology: ontology.name,
        versions,
        links: oldLinks,
        files: files.erased,
        rejectedRows: records.rejectedRows,
        reports: records.reports,
        undeliveredRows: requests.rows,
        numbers: { dropped: count('dropped'), hidden: count('hidden') },
        cache: hasCache ? (keepCache ? 'kept' : 'emptied') : 'none',
        left: [
          ...requests.left,
          ...states.left,
          ...(hasCache && keepCache ? [leftByChoice('the cache of HTTP replies', '--keep-cache')] : []),
          ...(keepLogs
            ? [leftByChoice('rejected rows and messages that have only a short or unstored value of it', '--keep-logs')]
            : []),
        ],
      },
    };
  });
}

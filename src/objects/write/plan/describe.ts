import { type Field, STRING } from '../../../core/values/types.js';
import type { Value } from '../../../core/values/values.js';
import type { Connection } from '../../../engine/index.js';
import { MARKING_COLUMN } from '../../ontology/ontology.js';
import { type Clearance, clearedSql, isCleared } from '../../store/clearance.js';
import { columnsSql, keyTextSql, latestSql, sameKeySql } from '../../store/hierarchy.js';
import type { Change, Difference, Sample, StorePlan } from '../../store/plan.js';
import { rowsOf } from '../../store/session.js';
import { shownText } from '../../store/shown-text.js';
import { type ChangeGroup, type CountedChangeSet, isNewVersion, newVersionsSql, sumOf } from './change-set.js';

const SAMPLES = 5;
const CHANGES: readonly Change[] = ['added', 'changed', 'removed'];

export function differencesOf(
  fields: readonly Field[],
  before: readonly Value[],
  after: readonly Value[],
): Difference[] {
  return fields
    .map(({ name, type }, index) => ({
      property: name,
      before: shownText(type, before[index]),
      after: shownText(type, after[index]),
    }))
    .filter((difference) => difference.before !== difference.after);
}

async function sample(
  database: Connection,
  set: CountedChangeSet,
  change: Change,
  clearance: Clearance,
): Promise<Sample[]> {
  if (sumOf(set.groups.filter(isNewVersion), change) === 0) return [];
  const { hierarchy } = set;
  const text = (name: string): Field => ({ name, type: STRING });
  const fields = [text('ontology'), ...hierarchy.properties, text(MARKING_COLUMN)];
  const columns = (alias: string): string =>
    `${alias}.ontology, ${columnsSql(hierarchy.properties, alias)}, ${alias}.marking`;
  const order = (alias: string): string => `ORDER BY ${alias}.ordinal, ${columnsSql(hierarchy.key, alias)}`;
  const query = `
    SELECT ${keyTextSql(hierarchy, 'new')}, new.file || ':' || new.line, ${columns('old')}, ${columns('new')}
    FROM (
      FROM ${newVersionsSql(set)} new WHERE change = '${change}' AND ${clearedSql(clearance)}
        AND ${clearedSql(clearance, 'coalesce(old_marking, marking)')} ${order('new')} LIMIT ${SAMPLES}
    ) new LEFT JOIN ${latestSql(hierarchy)} old ON ${sameKeySql(hierarchy, 'new', 'old')} ${order('new')}`;
  const rows = await rowsOf(database.batches(query, { schema: [text('key'), text('source'), ...fields, ...fields] }));
  return rows.map(([key, source, ...values]) => ({
    change,
    key: key as string,
    source: (source as string | null) ?? undefined,
    differences: change === 'changed' ? differencesOf(fields, values, values.slice(fields.length)) : [],
  }));
}

/** A few of each kind of change, among the objects that are within the clearance both before and after. */
async function samplesOf(
  database: Connection,
  sets: readonly CountedChangeSet[],
  clearance: Clearance,
): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const change of CHANGES) {
    const found: Sample[] = [];
    for (const set of sets) if (found.length < SAMPLES) found.push(...(await sample(database, set, change, clearance)));
    samples.push(...found.slice(0, SAMPLES));
  }
  return samples;
}

/** The counts, samples and changes of marking of one ontology. The caller knows how many are unchanged. */
export async function describeChanges(
  database: Connection,
  ontology: string,
  sets: readonly CountedChangeSet[],
  { clearance, withSamples = true }: { clearance: Clearance; withSamples?: boolean },
): Promise<StorePlan> {
  const all = sets.flatMap((set) => set.groups);
  const groups = all.filter(isNewVersion);
  const [added, changed, removed] = CHANGES.map((change) => sumOf(groups, change));
  const outranked = sumOf(
    all.filter(({ claim, oldClaim }) => (claim ?? oldClaim) !== null),
    'unchanged',
  );
  const markings = new Map<string, StorePlan['markings'][number]>();
  for (const { oldMarking: from, marking: to, objects } of groups) {
    if (from === null || from === to) continue;
    const pair = `${from}\n${to}`;
    markings.set(pair, { from, to, objects: objects + (markings.get(pair)?.objects ?? 0) });
  }
  const isShown = ({ marking, oldMarking }: ChangeGroup): boolean =>
    isCleared(marking, clearance) && isCleared(oldMarking ?? marking, clearance);
  return {
    ontology,
    added,
    changed,
    unchanged: 0,
    removed,
    ...(outranked > 0 && { outranked }),
    markings: [...markings.values()],
    withheld: sumOf(groups.filter((group) => !isShown(group))),
    samples: withSamples ? await samplesOf(database, sets, clearance) : [],
    brokenLinks: [],
    definition: [],
  };
}

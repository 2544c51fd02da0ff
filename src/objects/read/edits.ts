import type { Value } from '../../core/values/values.js';
import { BOOLEAN, INT, STRING } from '../../core/values/types.js';
import { requireStored } from '../ontology/ontology.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import { type ObjectName, objectNameOf } from './object-name.js';
import { type Clearance, clearedSql } from '../store/clearance.js';
import {
  columnsSql,
  fromColumnsSql,
  hierarchyOf,
  isMemberSql,
  latestSql,
  type PropertyColumn,
  sameKeySql,
  standingSql,
} from '../store/hierarchy.js';
import { countOf, type ReadSession, rowsOf } from '../store/session.js';

/** The edit of one property. */
export interface StandingEdit extends ObjectName {
  /** No source claims its object. */
  readonly isRemoved: boolean;
  readonly property: PropertyColumn;
  readonly value: Value;
  readonly run: string;
  readonly editor: string;
  readonly reason: string;
}

/** The edits that have not been taken back, by key, and how many objects with such edits are withheld. */
export async function editsOf(
  session: ReadSession,
  name: string,
  { clearance, removed = false }: { readonly clearance: Clearance; readonly removed?: boolean },
): Promise<{ edits: StandingEdit[]; withheld: number }> {
  const { database, catalog } = session;
  const asked = requireStored(catalog.ontologies, name);
  const hierarchy = hierarchyOf(catalog, asked);
  const { properties, key } = hierarchy;
  const edited = `(
    SELECT edit.*, object.removed AS is_removed, ${clearedSql(clearance, 'edit.marking')} AND ${clearedSql(clearance, 'object.marking')} AS is_cleared
    FROM ${standingSql(hierarchy)} edit JOIN ${latestSql(hierarchy)} object ON ${sameKeySql(hierarchy, 'edit', 'object')}
    WHERE edit.source = '${EDIT_SOURCE}' AND (object.removed OR ${!removed})
      AND (${isMemberSql(hierarchy, asked.name, 'edit.ontology')} OR ${isMemberSql(hierarchy, asked.name, 'object.ontology')}))`;
  const query = `SELECT ontology, is_removed, ${columnsSql(properties)}, ${fromColumnsSql(properties)}
    FROM ${edited} WHERE is_cleared ORDER BY ${columnsSql(key)}`;
  const field = (type: PropertyColumn['type']): Pick<PropertyColumn, 'name' | 'type'> => ({ name: 'field', type });
  const schema = [field(STRING), field(BOOLEAN), ...properties, ...properties.map(() => field(INT))];
  const records = await database.rows(
    'SELECT number, run, editor, reason FROM store.edits JOIN store.runs USING (number)',
  );
  const runs = new Map(records.map(([number, ...record]) => [number, record as string[]]));
  const edits = (await rowsOf(database.batches(query, { schema }))).flatMap(([ontology, isRemoved, ...values]) => {
    const object = objectNameOf(hierarchy, requireStored(catalog.ontologies, ontology as string), values);
    return properties.flatMap((property, index): StandingEdit[] => {
      const record = runs.get(values[properties.length + index]);
      if (!record) return [];
      const [run, editor, reason] = record;
      return [{ ...object, isRemoved: isRemoved as boolean, property, value: values[index], run, editor, reason }];
    });
  });
  return { edits, withheld: await countOf(session, `${edited} WHERE NOT is_cleared`) };
}

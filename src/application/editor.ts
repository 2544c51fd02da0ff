import { findField } from '../core/diagnostics/names.js';
import { BadValue, Mistake, Problem, quote } from '../core/diagnostics/problems.js';
import { fromJson, toJson } from '../core/json/index.js';
import { textOf } from '../core/values/text.js';
import { arrayOf } from '../core/values/types.js';
import type { Json, Value } from '../core/values/values.js';
import { elementOf, type Property } from '../objects/ontology/ontology.js';
import { type FoundObject, requireObject } from '../objects/read/find.js';
import { hiddenTargetsOf, keyAsLinkSql, targetsOf } from '../objects/read/hidden-links.js';
import { requireShownObject } from '../objects/read/shown-version.js';
import { objectsSql, requireColumn, type View, viewOf } from '../objects/read/view.js';
import type { Clearance } from '../objects/store/clearance.js';
import type { LiveStore } from '../objects/store/live-store.js';
import { createQueue } from '../objects/store/queue.js';
import { type ReadSession, rowsOf } from '../objects/store/session.js';
import { recover } from '../runtime/commit/index.js';
import { connectorLoader } from '../runtime/services/connectors.js';
import { editObject } from '../runtime/store/edit.js';

export interface Edit {
  readonly ontology: string;
  readonly key: readonly string[];
  readonly clearance: Clearance;
  readonly editor: string;
  readonly reason: string;
  readonly set: ReadonlyMap<string, Json>;
  readonly unset: readonly string[];
  /** Whether the object is the one that the editor saw. */
  isAsSeen?(shown: ShownObject): boolean;
}

export interface ShownObject {
  readonly view: View;
  readonly object: FoundObject;
}

/** A hidden target gets the same words as a missing one. */
async function requireTargets(session: ReadSession, link: Property, value: Value, clearance: Clearance): Promise<void> {
  const target = await viewOf(session, link.link as string, clearance);
  const type = elementOf(link.type);
  const query = `FROM (SELECT unnest($1) AS wanted) ANTI JOIN ${objectsSql(target)} ON wanted = ${keyAsLinkSql(link, target.hierarchy)}
    ORDER BY wanted LIMIT 1`;
  const parameters = [{ type: arrayOf(type), value: targetsOf(link, value) }];
  const [missing] = await rowsOf(session.database.batches(query, { parameters, schema: [{ name: 'key', type }] }));
  if (!missing) return;
  const key = quote(textOf(type)(missing[0]));
  throw new Mistake('bad-edit', `property "${link.name}": ${target.ontology.name} has no object with the key ${key}`);
}

/** An editor who sends back what was shown must not thereby delete the links that were not. */
function withHiddenLinks(link: Property, given: Value, shown: Value, stored: Value): Value {
  const hidden = hiddenTargetsOf(link, stored, shown);
  if (hidden.length === 0) return given;
  return link.type.kind === 'ARRAY' ? [...((given ?? []) as Value[]), ...hidden] : (given ?? stored);
}

function valueOf({ name, type }: Property, json: Json): Value {
  try {
    return fromJson(type, true)(json);
  } catch (error) {
    throw error instanceof BadValue ? new Mistake('bad-edit', `property "${name}": ${error.message}`) : error;
  }
}

/** What to set, and the version that it was worked out from. */
async function prepare(session: ReadSession, edit: Edit): Promise<{ set: Map<string, Json>; version: number }> {
  const view = await viewOf(session, edit.ontology, edit.clearance);
  const object = await requireShownObject(session, view, edit.key);
  if (edit.isAsSeen?.({ view, object }) === false) {
    throw new Mistake('version-mismatch', 'the object has changed since it was read', {
      hint: 'read it again, and then edit it',
    });
  }
  // Those of an ontology that extends this one are not shown here, so they are not edited here.
  for (const name of [...edit.set.keys(), ...edit.unset]) requireColumn(view, name);
  const stored = await requireObject(session, { ...view, guardedLinks: [] }, edit.key);
  const set = new Map(edit.set);
  for (const [name, json] of edit.set) {
    const index = findField(view.ontology.properties, name);
    const property = view.ontology.properties[index];
    if (property?.link === undefined) continue;
    const value = valueOf(property, json);
    await requireTargets(session, property, value, edit.clearance);
    set.set(name, toJson(property.type)(withHiddenLinks(property, value, object.values[index], stored.values[index])));
  }
  return { set, version: stored.version };
}

/** Makes corrections for an application, one at a time. Each gives the object as it is afterwards. */
export function createEditor(store: LiveStore): (edit: Edit) => Promise<ShownObject> {
  const queue = createQueue();
  async function commit(edit: Edit): Promise<void> {
    const { ontology, key, clearance, editor, reason, unset } = edit;
    for (;;) {
      const { set, version } = await store.read((session) => prepare(session, edit));
      try {
        await editObject(ontology, key, {
          home: store.home,
          clearance,
          editor,
          reason,
          set: Object.fromEntries(set),
          unset,
          keepsHiddenLinks: true,
          version,
        });
        return;
      } catch (error) {
        // A run came between. Whether that matters to the editor is for `isAsSeen` to say.
        if (!(error instanceof Problem && error.code === 'version-mismatch')) throw error;
      }
    }
  }
  return (edit) =>
    queue(async () => {
      await commit(edit).catch(async (error: unknown) => {
        if (!(error instanceof Problem && error.code === 'commit-pending')) throw error;
        // A run was killed in its commit. Every command completes those as it starts, but this one started earlier.
        const { builtins } = await import('../builtins.js');
        await recover(store.home, connectorLoader(builtins()));
        await commit(edit);
      });
      return store.read(async (session) => {
        const view = await viewOf(session, edit.ontology, edit.clearance);
        return { view, object: await requireShownObject(session, view, edit.key) };
      });
    });
}

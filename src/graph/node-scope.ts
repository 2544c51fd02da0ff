import { keyOf } from '../data/compare.js';
import { nameHint } from '../data/names.js';
import { Mistake } from '../data/problems.js';
import { type DataType, INT, type Schema } from '../data/types.js';
import type { LookupTable, Scope } from '../language/scope.js';
import type { Publishes } from '../plugin/plan.js';
import { Deferred, type LiveValues, type NodeSpec, type Offer, Uncheckable } from './node-spec.js';

/** What a node's code turned out to depend on. */
export interface Usage {
  /** The names of the columns that it asked for. */
  readonly columns: Set<string>;
  /** The ids of the nodes whose variables or tables it reads. */
  readonly nodes: Set<string>;
  readsSecret: boolean;
  /** Known only once rows have flowed. */
  readsClock?: boolean;
  /** Lookups that found nothing since this was last cleared; absent when the node looks nothing up. */
  misses?: number;
}

/** Throws unless the node `name` exists and is waited for. */
export function offerOf({ offers }: NodeSpec, name: string): Offer {
  const offer = offers.get(name);
  if (!offer) {
    const hint = nameHint(name, [...offers.keys()], 'other nodes');
    throw new Mistake('unknown-node', `there is no other node "${name}"`, { hint });
  }
  if (offer.isWaitedFor) return offer;
  throw new Mistake('not-waited-for', `this node does not wait for "${name}", so it cannot use what that publishes`, {
    hint: `add "after": ["${name}"]`,
  });
}

export function publishesOf({ publishes }: Offer, name: string): Publishes {
  if (publishes === 'broken') throw new Uncheckable();
  if (publishes === 'deferred') throw new Deferred(`it uses what "${name}" publishes`);
  return publishes;
}

export function scopeOf(
  spec: NodeSpec,
  schema: Schema,
  { functions, live, usage }: { functions: Scope['functions']; live: LiveValues; usage: Usage },
): Scope {
  const { variables, prefix } = spec.node.document;
  const namesOf = ({ counts, publishes }: Offer): string[] => [
    ...counts,
    ...(typeof publishes === 'string' ? [] : Object.keys(publishes.variables ?? {})),
  ];

  function publishedType(node: string, name: string | undefined): DataType {
    const offer = offerOf(spec, node);
    if (name !== undefined && offer.counts.includes(name)) return INT;
    const published = publishesOf(offer, node).variables ?? {};
    if (name !== undefined && Object.hasOwn(published, name)) return published[name];
    const message =
      name === undefined ? `"${node}" is a node, not a variable` : `node "${node}" publishes no "${name}"`;
    throw new Mistake('unknown-variable', message, {
      hint: nameHint(name ?? '', namesOf(offer), 'names it publishes'),
    });
  }

  function lookup(id: string): LookupTable {
    const types = publishesOf(offerOf(spec, id), id).lookup;
    if (!types) throw new Mistake('not-a-lookup', `node "${id}" publishes no table`, { hint: 'name a Lookup node' });
    usage.nodes.add(prefix + id);
    usage.misses ??= 0;
    const toKey = keyOf(types.keyType);
    let table: ReturnType<LiveValues['lookup']> | undefined;
    return {
      ...types,
      find(key) {
        table ??= live.lookup(prefix + id);
        const value = key === null ? undefined : table.entries.get(toKey(key));
        if (value !== undefined) return value;
        usage.misses = (usage.misses ?? 0) + 1;
        return table.fallback;
      },
    };
  }

  return {
    schema,
    functions,
    lookup,
    qualifiers: spec.qualifiers,
    variableNames: [
      ...variables.keys(),
      ...[...spec.offers].flatMap(([id, offer]) =>
        (offer.isWaitedFor ? namesOf(offer) : []).map((name) => `${id}.${name}`),
      ),
    ],
    variable([first, second]) {
      const variable = variables.get(first);
      // A variable and a node may share a name, as `$out` and `$out.rejected` do.
      const offer = spec.offers.get(first);
      if (variable && !(offer && namesOf(offer).includes(second))) {
        usage.readsSecret ||= variable.isSecret;
        return { type: variable.type, read: () => variable.value, used: 1 };
      }
      if (!offer) {
        const names = [...variables.keys(), ...(second === undefined ? [] : spec.offers.keys())];
        const hint = nameHint(first, names, second === undefined ? 'variables' : 'variables and other nodes');
        throw new Mistake('unknown-variable', `the variable "${first}" is not declared`, { hint });
      }
      const type = publishedType(first, second);
      if (Object.hasOwn(offer.sums, second)) {
        const terms = offer.sums[second];
        for (const { node } of terms) usage.nodes.add(node);
        const read = (): number => terms.reduce((sum, { node, name }) => sum + Number(live.variable(node, name)), 0);
        return { type, read, used: 2 };
      }
      usage.nodes.add(prefix + first);
      return { type, read: () => live.variable(prefix + first, second), used: 2 };
    },
    now() {
      usage.readsClock = true;
      return live.now;
    },
    useColumn: (index) => void usage.columns.add(schema[index].name),
    explainMissing: (name) => spec.lostColumns.get(name.toLowerCase()),
  };
}

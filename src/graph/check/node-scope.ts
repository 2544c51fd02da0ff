import { keyOf } from '../../core/values/compare.js';
import { type Labels, unionOfLabels } from '../../core/batch/labels.js';
import { rowTextsOf } from '../../core/batch/trails.js';
import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { type DataType, INT, type Schema } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { LookupTable, Scope } from '../../language/expression/scope.js';
import type { Uniformity } from '../../language/expression/uniform.js';
import type { Publishes } from '../../sdk/action/plan.js';
import { Deferred, type LiveValues, type Neighbours, type NodeSpec, type Offer, Uncheckable } from './node-spec.js';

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
  /** The labels of the Lookup entries that it found since this was last cleared. */
  lookedUp?: Labels;
  /** The ids of the nodes whose variables or tables it reads in code other than an expression, such as a template. */
  readonly unplaced: string[];
  /** Present if some of its expressions add to the trails of their rows. */
  noted?: { count: number; looksUp: boolean };
  /** In the order in which its code was checked, which is the same on every thread. */
  uniformities?: Uniformity[];
  /** Hears of each lookup, with the row of the entry as a trail spells it. */
  onLookup?: (table: string, site: number, entry?: string) => void;
}

/** Keeps the coordinator's answers among the node's facts, where another thread, which has no graph, finds them. */
export function remembered({ facts }: NodeSpec, source: Neighbours | undefined): Neighbours {
  function recall<Answer>(key: string, ask: () => Answer): Answer {
    if (!facts.has(key)) facts.set(key, ask());
    return facts.get(key) as Answer;
  }
  return {
    ids: () => source?.ids() ?? [],
    awaited: () => recall('@awaited', () => source?.awaited() ?? []),
    offer: (id) => recall(`@offer ${id}`, () => source?.offer(id)),
    isUpstream: (id) => recall(`@upstream ${id}`, () => source?.isUpstream(id) ?? false),
    alike: () => recall('@alike', () => source?.alike() ?? []),
    fateOf: (column) => source?.fateOf(column),
  };
}

/** Throws unless the node `name` exists and is waited for. */
export function offerOf(neighbours: Neighbours, name: string): Offer {
  const offer = neighbours.offer(name);
  if (!offer) {
    const hint = nameHint(name, neighbours.ids(), 'other nodes');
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

interface ScopeParts {
  readonly functions: Scope['functions'];
  readonly live: LiveValues;
  readonly usage: Usage;
  readonly neighbours: Neighbours;
  /** Takes the id of each Lookup node that the code uses. */
  readonly lookups?: string[];
  /** Takes the id of each node whose variables it reads. */
  readonly publishers?: string[];
}

export function scopeOf(spec: NodeSpec, schema: Schema, parts: ScopeParts): Scope {
  const { functions, live, usage, neighbours, lookups, publishers } = parts;
  let variableNames: readonly string[] | undefined;
  const { variables, prefix } = spec.node.document;
  const namesOf = ({ counts, publishes }: Offer): string[] => [
    ...counts,
    ...(typeof publishes === 'string' ? [] : Object.keys(publishes.variables ?? {})),
  ];

  function publishedType(node: string, name: string | undefined): DataType {
    const offer = offerOf(neighbours, node);
    if (name !== undefined && offer.counts.includes(name)) return INT;
    const published = publishesOf(offer, node).variables ?? {};
    if (name !== undefined && Object.hasOwn(published, name)) return published[name];
    const message =
      name === undefined ? `"${node}" is a node, not a variable` : `node "${node}" publishes no "${name}"`;
    throw new Mistake('unknown-variable', message, {
      hint: nameHint(name ?? '', namesOf(offer), 'names it publishes'),
    });
  }

  function lookup(id: string, site: number): LookupTable {
    const types = publishesOf(offerOf(neighbours, id), id).lookup;
    if (!types) throw new Mistake('not-a-lookup', `node "${id}" publishes no table`, { hint: 'name a Lookup node' });
    usage.nodes.add(prefix + id);
    lookups?.push(prefix + id);
    usage.misses ??= 0;
    const toKey = keyOf(types.keyType);
    let table: ReturnType<LiveValues['lookup']> | undefined;
    let textOf: ((row: number) => string) | undefined;
    function entryOf(key: Value): string | undefined {
      // The table of a plugin does not say where its entries came from.
      if (!table?.rows) return ',["",0]';
      const row = key === null ? undefined : table.rows.indexes.get(toKey(key));
      return row === undefined ? undefined : (textOf ??= rowTextsOf(table.rows.origins))(row);
    }
    return {
      ...types,
      find(key) {
        table ??= live.lookup(prefix + id);
        usage.onLookup?.(prefix + id, site, entryOf(key));
        const value = key === null ? undefined : table.entries.get(toKey(key));
        if (value !== undefined) {
          const labels = table.labels?.size ? table.labels.get(toKey(key)) : undefined;
          if (labels) usage.lookedUp = unionOfLabels(usage.lookedUp ?? '', labels);
          return value;
        }
        usage.misses = (usage.misses ?? 0) + 1;
        return table.fallback;
      },
    };
  }

  return {
    schema,
    functions,
    lookup,
    isQualifier: neighbours.isUpstream,
    get variableNames() {
      return (variableNames ??= [
        ...variables.keys(),
        ...neighbours.awaited().flatMap((id) => {
          const offer = neighbours.offer(id);
          return (offer?.isWaitedFor ? namesOf(offer) : []).map((name) => `${id}.${name}`);
        }),
      ]);
    },
    variable([first, second]) {
      const variable = variables.get(first);
      // A variable and a node may share a name, as `$out` and `$out.rejected` do.
      const offer = neighbours.offer(first);
      if (variable && !(offer && namesOf(offer).includes(second))) {
        usage.readsSecret ||= variable.isSecret;
        return { type: variable.type, read: () => variable.value, used: 1 };
      }
      if (!offer) {
        const names = [...variables.keys(), ...(second === undefined ? [] : neighbours.ids())];
        const hint = nameHint(first, names, second === undefined ? 'variables' : 'variables and other nodes');
        throw new Mistake('unknown-variable', `the variable "${first}" is not declared`, { hint });
      }
      const type = publishedType(first, second);
      publishers?.push(prefix + first);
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
    requireUniform: (uniformity) => void (usage.uniformities ??= []).push(uniformity),
    explainMissing: neighbours.fateOf,
  };
}

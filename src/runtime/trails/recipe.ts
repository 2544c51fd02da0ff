import { labelOf } from '../../core/diagnostics/file-label.js';
import { findField } from '../../core/diagnostics/names.js';
import { namesCredential, withoutCredentials } from '../../core/text/credentials.js';
import { declaredDerivation, isOwnColumn } from '../../graph/check/lineage.js';
import type { NodeExpression } from '../../graph/check/node-expression.js';
import { type PreparedNode, REJECT_COLUMNS } from '../../graph/check/prepare.js';
import { type Edge, type Graph, MAIN_PORT, type Port, REJECTS_PORT } from '../../graph/graph.js';
import { mainInputOf } from '../../graph/plan/stages.js';
import type { FieldPath } from '../../language/syntax/uses.js';
import type { Recipe, RecipeInput, RecipeLink, RecipeStep } from '../../objects/provenance/recipe.js';
import type { Derivation } from '../../sdk/action/plan.js';
import { callsTo, pathsInto, type Uses, usesIn } from './parts.js';

export interface RecipeFacts {
  readonly graph: Graph;
  prepared(id: string): PreparedNode;
  /** The nodes that wrote files which this one reads. */
  writersFor(id: string): readonly string[];
  mask(text: string): string;
}

type Details = Omit<RecipeStep, 'node' | 'action' | 'column'>;

type Lookups = NonNullable<RecipeStep['lookups']>;

const derivationOf = (node: PreparedNode, port: string, column: string | null): Derivation | undefined =>
  column === null ? undefined : declaredDerivation(node, port, column);

/** Gathers the steps behind some columns. With a `path`, a step has only what is behind that field of a STRUCT. */
class Steps {
  private readonly indexes = new Map<string, number>();
  private readonly waiting: (() => RecipeStep)[] = [];

  constructor(private readonly run: RecipeFacts) {}

  /** Working one out may add more, so that no chain of nodes is too long for the stack. */
  all(): RecipeStep[] {
    const steps: RecipeStep[] = [];
    for (const make of this.waiting) steps.push(make());
    return steps;
  }

  /** The step of a column that a node takes from its main input. */
  into(id: string, name: string | null, path?: FieldPath): number | undefined {
    const edge = mainInputOf(this.run.prepared(id));
    return edge && this.at(edge, name, path);
  }

  /** The step of a column that a node reads from files by itself. */
  inFiles(node: PreparedNode, column: string): number {
    return this.add(node, ['(files)'], column, () => this.read(node, column));
  }

  untold(node: PreparedNode, column: string): number {
    return this.add(node, ['(untold)'], column, () => ({}));
  }

  private at({ node: id, port }: Port, name: string | null, wanted: FieldPath = []): number | undefined {
    for (;;) {
      const node = this.run.prepared(id);
      const schema = node.ports.get(port) ?? [];
      const column = name === null ? null : schema[findField(schema, name)]?.name;
      if (column === undefined) return undefined;
      const [edge, other] = node.spec.node.inputs;
      const isPassedOn =
        node.plan.trace === 'rows' &&
        node.plan.kind !== 'whole' &&
        port !== REJECTS_PORT &&
        edge &&
        !other &&
        !derivationOf(node, port, column) &&
        (column === null || findField(node.spec.inputs.get(edge.name) ?? [], column) >= 0);
      const path = column !== null && schema[findField(schema, column)].type.kind === 'STRUCT' ? wanted : [];
      if (!isPassedOn) return this.add(node, [port, ...path], column, () => this.detailsOf(node, port, column, path));
      [{ node: id, port }, name] = [edge, column];
    }
  }

  private add({ id, action }: PreparedNode, place: string[], column: string | null, details: () => Details): number {
    const key = JSON.stringify([id, place, column]);
    const make = (): RecipeStep => ({ node: id, action: action.name, column, ...details() });
    if (!this.indexes.has(key)) this.indexes.set(key, this.waiting.push(make) - 1);
    return this.indexes.get(key) as number;
  }

  private shown(text: string): string {
    return withoutCredentials(this.run.mask(text));
  }

  private detailsOf(node: PreparedNode, port: string, column: string | null, path: FieldPath): Details {
    const { trace, source } = node.plan;
    if (port === REJECTS_PORT && column !== null && REJECT_COLUMNS.includes(column)) {
      return { trace: 'source', source: 'the rejection of the row' };
    }
    if (trace === 'lines') return this.read(node, column);
    if (trace !== 'rows') return { trace, source: source && this.shown(source) };
    const derivation = derivationOf(node, port, column);
    if (derivation && derivation.copies === undefined) {
      const [expression, ...more] = derivation.expressions ?? [];
      const { type } = node.ports.get(port)?.find(({ name }) => name === column) ?? {};
      const isTheValue = node.plan.kind === 'pure' && expression?.type === type && more.length === 0;
      return this.made(node, derivation, isTheValue && derivation.source === undefined ? path : []);
    }
    const inputs = this.inputsOf(node, derivation?.copies ?? column, derivation?.input, path);
    return inputs.length > 0 ? { trace, isCopy: true, inputs } : {};
  }

  private read({ id, spec }: PreparedNode, column: string | null): Details {
    // Without a header, the names are the reader's own, and say nothing of the writer's columns.
    const writers = spec.node.params.header === false ? [] : this.run.writersFor(id);
    const written = writers.flatMap((writer) => {
      const step = this.into(writer, column);
      return step === undefined ? [] : { writer, step };
    });
    return { trace: 'lines', written: written.length > 0 ? written : undefined };
  }

  private inputsOf(
    node: PreparedNode,
    column: string | null,
    names?: Derivation['input'],
    path?: FieldPath,
  ): RecipeInput[] {
    const { inputs } = node.spec.node;
    const named = (name: string): Edge[] => inputs.filter((edge) => edge.name === name);
    const main = mainInputOf(node)?.name;
    return (names === undefined ? inputs : [names].flat().flatMap(named)).flatMap((edge) => {
      const step = this.at(edge, column, path);
      return step === undefined ? [] : { input: edge.name, isMain: edge.name === main, column, step };
    });
  }

  private made(node: PreparedNode, derivation: Derivation, wanted: FieldPath): Details {
    const { columns = [], inputColumns = [], input, source, formula, untraced } = derivation;
    // What a service gets as a credential is no part of its answer, and must not be kept.
    const expressions = ((derivation.expressions ?? []) as NodeExpression[]).filter(
      ({ reads }) => source === undefined || !namesCredential(reads?.label ?? ''),
    );
    const texts = formula === undefined ? expressions.map(({ text }) => text) : [formula];
    const shown = {
      trace: 'rows' as const,
      source: source && this.shown(source),
      expressions: texts.length > 0 ? texts.map((text) => this.shown(text)) : undefined,
    };
    if (untraced) return { ...shown, gaps: [`${node.action.name} cannot tell which rows this value comes from`] };

    const inputs = [
      ...columns.flatMap((column) => this.inputsOf(node, column, input)),
      ...inputColumns.flatMap((column) => this.inputsOf(node, column.name, column.input)),
    ];
    const own: RecipeLink[] = [];
    const [firstInput = []] = node.spec.inputs.values();
    const lookups: Lookups[number][] = [];
    for (const { text, reads, columns: indexes } of expressions) {
      const [fields, uses] = [reads?.fields ?? indexes.map((index) => firstInput[index]), usesIn(text, wanted)];
      for (const [place, field] of fields.entries()) {
        const read = reads?.number === undefined ? undefined : ([reads.number, place] as const);
        const isInput = [...node.spec.inputs.values()].some((schema) => schema.includes(field));
        // A name that the node bound stands for another of these expressions.
        const isBound = !isInput && expressions.some((other) => other.reads?.label === field.name);
        const paths = new Map(pathsInto(field, fields, uses).map((path) => [JSON.stringify(path), path]));
        for (const path of paths.has('[]') ? [[]] : paths.values()) {
          const isOwn = isOwnColumn(node, field);
          const step = isOwn ? this.at({ node: node.id, port: MAIN_PORT }, field.name, path) : undefined;
          if (step !== undefined) own.push({ step, read });
          else if (!isBound)
            inputs.push(...this.inputsOf(node, field.name, input, path).map((link) => ({ ...link, read })));
        }
      }
      lookups.push(...this.lookupsOf(reads, uses));
    }
    const unplaced = [...expressions.flatMap(({ reads }) => reads?.publishers ?? []), ...node.usage.unplaced];
    const gaps = [...new Set(unplaced)].map((id) => `which rows are behind what "${id}" published is not known`);
    const some = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
    const row = inputs.length === 0 && node.plan.kind === 'whole' ? this.into(node.id, null) : undefined;
    return { ...shown, inputs: some(inputs), own: some(own), lookups: some(lookups), gaps: some(gaps), row };
  }

  private lookupsOf(reads: NodeExpression['reads'], uses: Uses): Lookups {
    return [...new Set(reads?.lookups)].flatMap((table) => {
      const node = this.run.prepared(table);
      return callsTo(node, uses).map(({ site, columns }) => {
        const steps = columns?.flatMap(([column, path]) => this.into(table, column, path) ?? []);
        return { expression: reads?.number ?? 0, table, site, steps: steps ?? [this.untold(node, table)] };
      });
    });
  }
}

/** How the node `id` comes by these properties: from its input, or from files that it reads by itself. */
export function recipeOf(run: RecipeFacts, id: string, properties: readonly string[], from: 'input' | 'files'): Recipe {
  const [steps, node] = [new Steps(run), run.prepared(id)];
  const stepOf = (name: string): number | undefined =>
    from === 'files'
      ? steps.inFiles(node, name)
      : node.plan.trace === 'rows'
        ? steps.into(id, name)
        : steps.untold(node, name);
  const given = properties.flatMap((name) => {
    const step = stepOf(name);
    return step === undefined ? [] : [[name, step] as const];
  });
  return { file: run.mask(labelOf(run.graph.file, run.graph.cwd)), properties: given, steps: steps.all() };
}

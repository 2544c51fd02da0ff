import path from 'node:path';
import { keysOf, locate, nearestNode, placeIn, placeOf } from '../../core/json/jsonc.js';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { findField, nameHint, namesOf } from '../../core/diagnostics/names.js';
import { type Diagnostic, diagnosticOf, Mistake, type ParamPath } from '../../core/diagnostics/problems.js';
import { requireLocalPath } from '../../core/text/urls.js';
import { compileExpression } from '../../language/expression/compile.js';
import type { Registry } from '../registry.js';
import { refuseTargetInArchive } from './archive-target.js';
import { parseType } from '../../language/syntax/parse-type.js';
import { loadOntologies } from '../../objects/ontology/load.js';
import type { CheckContext, Code, WriteOptions } from '../../sdk/action/check-context.js';
import { brokenExpression, quotedColumns, withContext } from './node-expression.js';
import { isChoice, notingReads } from './noted-reads.js';
import { offerOf, publishesOf, remembered, scopeOf, type Usage } from './node-scope.js';
import { type CheckWorld, Deferred, type LiveValues, type NodeSpec, Uncheckable } from './node-spec.js';
import { readSourceFile } from '../load/source-file.js';
import { strictJson } from './strict-json.js';
import { fileSystemOf } from '../registry.js';
import { resolvePath } from '../load/variables.js';

export interface Output extends Pick<WriteOptions, 'pieces' | 'section'> {
  /** A path, or the id of the node that opens the stream. */
  readonly target: string;
  readonly kind: 'replace' | 'append' | 'stream';
  readonly param: ParamPath;
}

/** Whether a node gives only new rows, and whether it treats its input as the complete data. */
export interface Extent {
  onlyNew?: string;
  replaces?: string;
  readsNamedFiles?: boolean;
}

/** What `prepare` tells the context as it goes. */
export interface Findings {
  readonly diagnostics: Diagnostic[];
  readonly usage: Usage;
  readonly outputs: Output[];
  readonly extent: Extent;
}

const at = (param: ParamPath, { code, message, details }: Mistake): Mistake =>
  new Mistake(code, message, { ...details, param });

function placedAt<Result>(param: ParamPath, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof Mistake ? at(param, error) : error;
  }
}

const failing = (code: Omit<Code, 'fail'>): Code => ({
  ...code,
  fail(mistake) {
    code.report(mistake);
    throw new Uncheckable();
  },
});

/** The diagnostic of a problem whose `param` is relative to the node's parameters. */
export function diagnose({ node }: Pick<NodeSpec, 'node'>, problem: Mistake): Diagnostic {
  const { param } = problem.details;
  const hasParams = nearestNode(node.tree, ['params']).isExact;
  return locate(node.document, node.tree, at(param && hasParams ? ['params', ...param] : ['id'], problem), node.id);
}

export function checkContextOf(
  spec: NodeSpec,
  params: unknown,
  { world, live, registry }: { world: CheckWorld; live: LiveValues; registry: Registry },
  { diagnostics, usage, outputs, extent }: Findings,
): CheckContext {
  const { node, inputs, facts } = spec;
  const { document, tree } = node;
  const [input = []] = inputs.values();
  const textAt = (param: ParamPath): string =>
    param.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], params) as string;
  const report = (mistake: Mistake): void => void diagnostics.push(diagnose(spec, mistake));
  const warn = (mistake: Mistake): void => void diagnostics.push({ ...diagnose(spec, mistake), severity: 'warning' });
  const neighbours = remembered(spec, world.neighbours);
  const scopeParts = { functions: registry.functions, live, usage, neighbours };

  async function remember<Fact>(key: string, learn: () => Promise<Fact>): Promise<Fact> {
    if (!facts.has(key)) facts.set(key, await learn());
    return facts.get(key) as Fact;
  }

  return {
    node: node.id,
    input,
    inputs,
    files: world.files,
    databases: world.databases,
    formats: registry.formats,
    databaseEngines: registry.databases,
    store: world.store,
    state: world.state,
    threads: world.threads ?? 1,
    scope: (schema = input) =>
      scopeOf(spec, schema, { ...scopeParts, lookups: usage.unplaced, publishers: usage.unplaced }),
    nodesAlike: () => neighbours.alike(),
    remember,
    report,
    warn,
    ontologies: () => remember('@ontologies', () => loadOntologies(document.ontologyFolder)),
    resolve(text) {
      fileSystemOf(registry.fileSystems, text);
      return resolvePath(path.dirname(document.file), text);
    },
    type: (param) => placedAt(param, () => parseType(textAt(param))),
    keys: (param) => {
      const written = nearestNode(tree, ['params', ...param]);
      return written.isExact && written.node.type === 'object'
        ? keysOf(written.node)
        : Object.keys(textAt(param) ?? {});
    },

    expression(param, { schema = input, as, label = String(param.at(-1)) } = {}) {
      try {
        for (const mistake of quotedColumns(textAt(param), schema)) warn(at(param, mistake));
        const reads = { label, lookups: [] as string[], publishers: [] as string[] };
        const compiled = compileExpression(textAt(param), scopeOf(spec, schema, { ...scopeParts, ...reads }), { as });
        if (reads.lookups.length === 0 && !isChoice(compiled)) return withContext(compiled, schema, reads);
        const noted = (usage.noted ??= { count: 0, looksUp: false });
        noted.looksUp ||= reads.lookups.length > 0;
        const number = noted.count++;
        return withContext(notingReads(compiled, node.id, number, usage), schema, { ...reads, number });
      } catch (error) {
        if (!(error instanceof Mistake)) throw error;
        report(at(param, error));
        return brokenExpression(textAt(param));
      }
    },

    column(name, param, { schema = input, atKey } = {}) {
      const index = findField(schema, name);
      if (index < 0) {
        const hint = neighbours.fateOf(name) ?? nameHint(name, namesOf(schema), 'columns');
        throw new Mistake('unknown-column', `"${name}" does not exist here`, { param, atKey, hint });
      }
      usage.columns.add(schema[index].name);
      return index;
    },

    code: (param) =>
      failing({
        text: textAt(param),
        report: (mistake) => report(at(param, mistake)),
        positionOf(offset) {
          const { file, line, column } = placeIn(document, tree, { param: ['params', ...param], offset });
          return `${file}:${line}:${column}`;
        },
      }),

    async codeFile(param) {
      const file = requireLocalPath(textAt(param), { param });
      const text = document.codeTexts?.get(file);
      const source = await remember(`@code ${file}`, async () =>
        text === undefined
          ? placedAt(param, () => readSourceFile(file, spec.cwd))
          : { label: labelOf(file, spec.cwd), text },
      );
      return failing({
        text: source.text,
        report(mistake) {
          const { offset = 0, length } = mistake.details;
          diagnostics.push({ ...diagnosticOf(mistake, node.id), ...placeOf(source, offset, length) });
        },
        positionOf(offset) {
          const { line, column } = placeOf(source, offset);
          return `${source.label}:${line}:${column}`;
        },
      });
    },

    rawJson(param) {
      const written = nearestNode(tree, ['params', ...param]);
      const text = written.isExact
        ? strictJson(document, written.node, document.variables)
        : JSON.stringify(textAt(param));
      return { text, file: document.label, line: placeOf(document, written.node.offset).line };
    },

    writes(target, param, { append, pieces, section } = {}) {
      fileSystemOf(registry.fileSystems, target, { access: 'write', param });
      refuseTargetInArchive(registry, target, param);
      if (String(nearestNode(tree, ['params', ...param]).node.value).endsWith('/')) {
        throw new Mistake('bad-parameter', 'this names a folder', { param, hint: "add the file's name" });
      }
      outputs.push({ target, param, pieces, section, kind: append ? 'append' : 'replace' });
    },

    writesStream(id, param) {
      if (!placedAt(param, () => publishesOf(offerOf(neighbours, id), id)).stream) {
        throw new Mistake('not-a-stream', `node "${id}" opens no stream`, { param, hint: 'name an openStream node' });
      }
      outputs.push({ target: document.prefix + id, param, kind: 'stream' });
    },

    givesOnlyNew: (param) => void (extent.onlyNew = param),
    replaces: (target) => void (extent.replaces = target),
    readsNamedFiles: () => void (extent.readsNamedFiles = true),

    defer(reason) {
      if (!world.late) throw new Deferred(reason);
      return world.late;
    },
  };
}

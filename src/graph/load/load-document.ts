import fs from 'node:fs';
import path from 'node:path';
import { getNodeValue, type Node } from 'jsonc-parser';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { type JsoncDocument, locate, nearestNode, parseJsonc, placeIn } from '../../core/json/jsonc.js';
import { limits } from '../../core/diagnostics/limits.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { moduleUrl } from '../../sdk/action/user-module.js';
import { graphSchema } from './graph-file.js';
import { type GraphDocument, INPUT_ACTION } from '../graph.js';
import { interpolate, placeholdersIn } from './interpolate.js';
import { loadNode, under } from './load-node.js';
import type { DocumentRequest, LoadedDocument, Loading } from './loading.js';
import { withPlugin } from './plugins.js';
import { readSourceFile } from './source-file.js';
import { expandSubgraph, outputOf } from './subgraph.js';
import { validate } from './validate.js';
import { resolveVariables } from './variables.js';

const isFolder = (folder: string): boolean => fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ?? false;

function isAboutUseOf(variables: readonly string[], tree: Node, { details }: Mistake): boolean {
  const value: unknown = nearestNode(tree, details.param ?? []).node.value;
  return (
    !details.atKey && typeof value === 'string' && placeholdersIn(value).some(({ name }) => variables.includes(name))
  );
}

function tooManyNodes(document: JsoncDocument): Mistake {
  const message = `the graph, with its subgraphs, passes the limit of ${limits.nodes.toLocaleString('en')} nodes`;
  return new Mistake('limit', message, {
    ...placeIn(document, document.tree, { param: ['nodes'] }),
    hint: 'split it into several graphs',
  });
}

async function attempt(work: () => unknown, report: (mistake: Mistake) => void): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    report(error);
    return false;
  }
}

/** Adds a file's nodes to `loading`. Throws a Mistake when it cannot be read, and gives nothing when it is no graph. */
export async function loadDocument(loading: Loading, request: DocumentRequest): Promise<LoadedDocument | undefined> {
  const { file, text, prefix } = request;
  const source = text === undefined ? readSourceFile(file, loading.cwd) : { label: labelOf(file, loading.cwd), text };
  const parsed = { ...parseJsonc(source), file };
  const trees = nearestNode(parsed.tree, ['nodes']).node.children ?? [];
  if ((loading.nodeCount += trees.length) > limits.nodes) throw tooManyNodes(parsed);
  const report = (mistake: Mistake): void => void loading.diagnostics.push(locate(parsed, parsed.tree, mistake));
  const { data: written, mistakes } = validate(graphSchema, getNodeValue(parsed.tree), 'key');
  mistakes.forEach(report);
  if (!written) return undefined;

  const { variables, secrets, missing } = resolveVariables(
    parsed,
    written.variables ?? {},
    { ...request.given, missingSecret: loading.missingSecret },
    report,
  );
  loading.secrets.push(...secrets);

  const beside = (name: string): string => path.resolve(path.dirname(file), name);
  let ontologyFolder = request.ontologyFolder ?? ['ontologies', '../ontologies'].map(beside).find(isFolder);
  const findOntologies = (): void => {
    if (written.ontologies === undefined) return;
    ontologyFolder = beside(interpolate(written.ontologies, variables));
    if (!isFolder(ontologyFolder)) throw new Mistake('missing-file', `there is no folder "${written.ontologies}"`);
  };
  await attempt(findOntologies, under(['ontologies'], report));

  for (const [index, specifier] of (written.plugins ?? []).entries()) {
    const addPlugin = async (): Promise<void> => {
      const url = moduleUrl(specifier, file);
      if (loading.plugins.includes(url)) return;
      loading.registry = await withPlugin(loading.registry, url);
      loading.plugins.push(url);
    };
    await attempt(addPlugin, under(['plugins', index], report));
  }

  const document: GraphDocument = { ...parsed, variables, prefix, ontologyFolder, codeTexts: loading.codeTexts };
  for (const tree of trees) {
    const id: unknown = nearestNode(tree, ['id']).node.value;
    const reportOnNode = (mistake: Mistake): void =>
      void loading.diagnostics.push(locate(document, tree, mistake, typeof id === 'string' ? prefix + id : undefined));
    // With a variable missing, the texts and paths that use it are wrong, and checking them would only add noise.
    const loaded = loadNode(tree, document, loading.registry, (mistake) => {
      if (!isAboutUseOf(missing, tree, mistake)) reportOnNode(mistake);
    });
    let node = { ...loaded, isBroken: loaded.isBroken || missing.length > 0 };
    if (typeof id !== 'string') continue;
    if (loading.nodes.has(node.id) || written.inputs?.includes(id)) {
      reportOnNode(new Mistake('repeated-id', `the id "${id}" is taken`, { param: ['id'], hint: 'give it another' }));
      continue;
    }
    if (node.action === 'Subgraph' && !node.isBroken) {
      const expand = async (): Promise<void> => {
        node = await expandSubgraph(
          node,
          loading,
          (inner) => loadDocument(loading, { ...inner, parents: [...request.parents, file], ontologyFolder }),
          [...request.parents, file],
        );
      };
      const onMistake = (mistake: Mistake): void => {
        // Past the limit, loading ends.
        if (loading.nodeCount > limits.nodes) throw mistake;
        reportOnNode(mistake);
      };
      if (!(await attempt(expand, onMistake))) node = { ...node, isBroken: true };
    }
    loading.nodes.set(node.id, node);
  }
  const loaded = { ...written, document };
  if (prefix === '' && written.inputs?.length) standAlone(loading, loaded);
  return loaded;
}

/** A subgraph alone cannot run, but it can be drawn, and a test can give rows for its inputs. */
function standAlone(loading: Loading, loaded: LoadedDocument): void {
  const { document, inputs = [], outputs = {} } = loaded;
  for (const id of new Set(inputs)) {
    const tree = nearestNode(document.tree, ['inputs', inputs.indexOf(id)]).node;
    const mistake = new Mistake('subgraph', `this graph has the input "${id}", so it cannot run alone`, {
      hint: `use it from another graph, with a Subgraph node, or in a test, with rows for "${id}" under "given"`,
    });
    loading.diagnostics.push(locate(document, tree, mistake, id));
    loading.nodes.set(id, {
      id,
      action: INPUT_ACTION,
      params: {},
      inputs: [],
      after: [],
      document,
      tree,
      isBroken: true,
    });
  }
  loading.offered.push(...Object.keys(outputs).map((name) => outputOf(loaded, name)));
}

// What a graph reads and writes, from its parameters alone.
import path from 'node:path';
import { z } from 'zod';
import { Problem } from '../../core/diagnostics/problems.js';
import type { Graph, GraphNode } from '../../graph/graph.js';
import { layersOf, validate } from '../../graph/load/validate.js';
import { resolvePath } from '../../graph/load/variables.js';
import { relationsOf } from '../../graph/order.js';
import { findAction } from '../../graph/registry.js';
import { loadOntologies } from '../../objects/ontology/load.js';
import { findOntology, type Ontologies } from '../../objects/ontology/ontology.js';
import type { ActionDefinition } from '../../sdk/action/define-action.js';
import type { Role } from '../../sdk/action/params.js';
import type { Resource, Touches } from '../../sdk/action/touches.js';

export interface Use {
  readonly node: GraphNode;
  /** Objects have the name of their ontology here. */
  readonly resource: Resource;
  /** Of objects: their ontology and its ancestors, in lower case. */
  readonly ancestry?: readonly string[];
  /** It may not happen, or need nothing of another graph. So it orders graphs only where that makes no cycle. */
  readonly isUnsure?: boolean;
}

export interface Uses {
  readonly reads: readonly Use[];
  readonly writes: readonly Use[];
}

/** The check says what is wrong. */
function unlessWrong(error: unknown): undefined {
  if (error instanceof Problem) return undefined;
  throw error;
}

function touchesByRoles(action: ActionDefinition, params: Readonly<Record<string, unknown>>): Touches {
  const [reads, writes]: Resource[][] = [[], []];
  for (const [name, schema] of Object.entries<z.core.$ZodType>(action.params.shape)) {
    const value = params[name];
    if (typeof value !== 'string') continue;
    const roles = layersOf(schema, value).map((layer) => z.globalRegistry.get(layer)?.role as Role | undefined);
    if (roles.includes('path')) {
      (name === 'path' && action.name.startsWith('write') ? writes : reads).push({ kind: 'file', path: value });
    } else if (roles.includes('ontology') && (action.writesObjects || action.inputs === 'none')) {
      (action.writesObjects ? writes : reads).push({ kind: 'objects', ontology: value });
    }
  }
  return { reads, writes };
}

async function touchesOf(node: GraphNode, { registry, nodes }: Graph): Promise<Touches> {
  const action = findAction(registry, node.action);
  const params = action && validate(action.params, node.params, 'parameter').data;
  if (!action || !params) return {};
  if (!action.touches) return touchesByRoles(action, params);
  const source = nodes.find(({ id }) => id === node.inputs[0]?.node);
  return action.touches(params, {
    databaseEngines: registry.databases,
    resolve: (text) => resolvePath(path.dirname(node.document.file), text),
    inlineRows: source?.action === 'InlineTable' && Array.isArray(source.params.rows) ? source.params.rows : undefined,
  });
}

function objectUses(node: GraphNode, name: string | undefined, ontologies: Ontologies): Use[] {
  return (name === undefined ? ontologies.map((one) => one.name) : [name]).map((ontology) => ({
    node,
    resource: { kind: 'objects', ontology },
    ancestry: (findOntology(ontologies, ontology)?.ancestry ?? [ontology]).map((one) => one.toLowerCase()),
    isUnsure: name === undefined,
  }));
}

/** Objects can be stored only once those that they link to are. */
function linkedBy({ node, resource }: Use, ontologies: Ontologies): Use[] {
  if (resource.kind !== 'objects' || node.params.mode === 'remove') return [];
  const links = findOntology(ontologies, resource.ontology ?? '')?.properties.flatMap(({ link }) => link ?? []);
  return (links ?? []).flatMap((link) => objectUses(node, link, ontologies)).map((use) => ({ ...use, isUnsure: true }));
}

const pathOf = ({ resource }: Use): string | undefined => (resource.kind === 'file' ? resource.path : undefined);

export async function usesOf(graph: Graph): Promise<Uses> {
  const [reads, writes]: Use[][] = [[], []];
  for (const node of graph.nodes) {
    const touches = (await touchesOf(node, graph).catch(unlessWrong)) ?? {};
    const hasObjects = [...(touches.reads ?? []), ...(touches.writes ?? [])].some(({ kind }) => kind === 'objects');
    const ontologies = (hasObjects ? await loadOntologies(node.document.ontologyFolder).catch(unlessWrong) : []) ?? [];
    const usesFor = (resource: Resource): Use[] => {
      if (resource.kind === 'objects') return objectUses(node, resource.ontology, ontologies);
      return resource.kind === 'file' && /^(?:-$|\/dev\/)/.test(resource.path) ? [] : [{ node, resource }];
    };
    const written = (touches.writes ?? []).flatMap(usesFor);
    reads.push(...(touches.reads ?? []).flatMap(usesFor), ...written.flatMap((use) => linkedBy(use, ontologies)));
    writes.push(...written);
  }
  // A file that the graph has just made itself comes from no other.
  const relations = relationsOf(graph.nodes);
  const isOwn = (read: Use): boolean =>
    pathOf(read) !== undefined &&
    writes.some(
      (write) =>
        pathOf(write) === pathOf(read) &&
        !write.node.params.append &&
        relations.get(read.node.id)?.waitsFor.has(write.node.id),
    );
  return { reads: reads.filter((read) => !isOwn(read)), writes };
}

import { aggregateFunctions } from '../../language/aggregates/index.js';
import { paramsSchemaOf } from '../../authoring/reference/json-schemas.js';
import { formatType } from '../../core/values/types.js';
import { portsOf } from '../../graph/graph.js';
import { loadOntologies } from '../../objects/ontology/load.js';
import type { Catalog } from '../protocol.js';
import type { TaskContext } from './task.js';

export async function catalog({ graph }: TaskContext): Promise<Catalog> {
  const own = graph.nodes.find(({ document }) => document.prefix === '');
  // The check reports a wrong ontology, on the nodes that use it.
  const ontologies = await loadOntologies(own?.document.ontologyFolder).catch(() => []);
  return {
    actions: graph.registry.actions.map((action) => ({
      name: action.name,
      group: action.group,
      summary: action.summary,
      description: action.description,
      inputs: action.inputs,
      ports: portsOf(action),
      params: paramsSchemaOf(action),
      mainParams: Object.keys(action.examples[0].params),
      isStep: !/^write/.test(action.name) && action.examples.some(({ output, outputOf }) => output && !outputOf),
    })),
    functions: [...new Set(graph.registry.functions.values())].map(({ name, signature, summary }) => ({
      name,
      signature,
      summary,
    })),
    aggregates: [...aggregateFunctions.keys()].map((name) => ({
      name,
      signature: `${name}(…)`,
      summary: 'One value for the rows of a group.',
    })),
    ontologies: ontologies.map(({ name, key, properties }) => ({
      name,
      key,
      properties: properties.map(({ name, type, required, description }) => ({
        name,
        type: formatType(type),
        isRequired: required === true,
        description,
      })),
    })),
  };
}

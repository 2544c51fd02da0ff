// `finishline/objects`: ontologies and the store.
export { conformerOf, verbatimPropertiesOf } from '../objects/ontology/conform.js';
export {
  findOntology,
  MARKING_COLUMN,
  objectSchema,
  type Ontology,
  requireOntology,
  requireStored,
} from '../objects/ontology/ontology.js';
export { requireSource } from '../objects/ontology/sources.js';
export { rulesForRows, validatorOf } from '../objects/ontology/validate.js';
export { shownText } from '../objects/store/shown-text.js';
export type { StagedObjects } from './services/store.js';

import { findField } from '../../../core/diagnostics/names.js';
import { type Ontology, requireStored } from '../../../objects/ontology/ontology.js';
import type { Condition, PageRequest } from '../../../objects/read/index.js';
import type { ReadSession } from '../../../objects/store/session.js';
import type { Filter, Selection } from '../../store-protocol.js';

function conditionOf({ properties }: Ontology, { property, test, value }: Filter): Condition {
  const isMissing: Condition = { property, operator: 'is', values: ['null'] };
  switch (test) {
    case 'empty':
      return isMissing;
    case 'filled':
      return { not: isMissing };
    // Unlike in SQL, an object without a brand is one whose brand is not UGC.
    case 'neq':
      return { property, operator: 'isdistinct', values: [value] };
    case 'has':
      return properties[findField(properties, property)]?.type.kind === 'ARRAY'
        ? { property, operator: 'cs', values: [value] }
        : { property, operator: 'ilike', values: [`*${value.replace(/[\\*%_]/g, '\\$&')}*`] };
    default:
      return { property, operator: test, values: [value] };
  }
}

/** What the page has in view, as the read layer takes it. */
export function requestOf({ catalog }: ReadSession, selection: Selection): PageRequest {
  const { search, filters = [], bounds, sortBy, descending } = selection;
  const ontology = requireStored(catalog.ontologies, selection.ontology);
  return {
    search,
    bounds,
    where: { all: filters.map((filter) => conditionOf(ontology, filter)) },
    order: sortBy === undefined ? [] : [{ property: sortBy, descending }],
  };
}

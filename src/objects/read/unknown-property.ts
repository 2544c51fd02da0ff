import { nameHint, namesOf } from '../../core/diagnostics/names.js';
import { Mistake, quote } from '../../core/diagnostics/problems.js';
import type { Schema } from '../../core/values/types.js';

export const unknownProperty = (ontology: string, name: string, known: Schema): Mistake =>
  new Mistake('unknown-property', `${ontology} has no property ${quote(name)}`, {
    hint: nameHint(name, namesOf(known), 'properties'),
  });

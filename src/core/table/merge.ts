import { commonType } from '../values/cast.js';
import { findField, namesOf } from '../diagnostics/names.js';
import { Mistake } from '../diagnostics/problems.js';
import { type Field, type Schema, STRING } from '../values/types.js';
import { CURRENCY_HINT } from './habits.js';
import type { Table } from './survey.js';

export interface MergedTables {
  readonly schema: Schema;
  /** For each table, the column that fills each of the schema's, or -1. */
  readonly sources: readonly (readonly number[])[];
}

/** Matches the columns of several files by name. They stand in order of first appearance. */
export function mergeTables(tables: readonly Pick<Table, 'label' | 'schema'>[], allowsMissing: boolean): MergedTables {
  const schema: Field[] = [];
  const places = tables.map((table) => placeColumns(table.schema, schema));
  const sources = places.map((place) => schema.map((_, index) => place.indexOf(index)));
  const lacking = sources.findIndex((source) => source.includes(-1));
  if (lacking >= 0 && !allowsMissing) {
    const column = sources[lacking].indexOf(-1);
    const other = tables[sources.findIndex((source) => source[column] >= 0)];
    const message = `${tables[lacking].label} has no column "${schema[column].name}", which ${other.label} has`;
    throw new Mistake('different-columns', message, {
      param: ['path'],
      hint: 'set "allowMissingColumns" to read it as NULL there',
    });
  }
  return { schema, sources };
}

/** Refuses files whose amounts, in one column, have different signs. */
export function refuseMixedUnits(tables: readonly Table[], { schema, sources }: MergedTables): void {
  schema.forEach(({ name }, column) => {
    const units = tables.map(({ habits }, at) => habits[sources[at][column]]?.unit);
    const first = units.findIndex(Boolean);
    const other = units.findIndex((unit) => unit !== undefined && unit !== units[first]);
    if (other < 0) return;
    const both = [first, other].map((at) => `${units[at]} in ${tables[at].label}`).join(' and in ');
    throw new Mistake('mixed-spellings', `column "${name}" is in ${both}`, {
      param: ['columns', name],
      hint: CURRENCY_HINT,
    });
  });
}

/** Gives each field's index in `merged`, adding those that are new. */
function placeColumns(fields: Schema, merged: Field[]): number[] {
  const known = [...merged];
  const names = new Set(namesOf(fields));
  return fields.map((field, at) => {
    const index = known[at]?.name === field.name ? at : findField(known, field.name);
    if (index < 0 || (known[index].name !== field.name && names.has(known[index].name))) return merged.push(field) - 1;
    const { name, type } = merged[index];
    names.add(name);
    const isText = type.kind === 'STRING' || field.type.kind === 'STRING';
    merged[index] = { name, type: (isText ? undefined : commonType(type, field.type)) ?? STRING };
    return index;
  });
}

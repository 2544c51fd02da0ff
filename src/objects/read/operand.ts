// What a filter or an order is about: a property, or a part of it.
import { findField, nameHint, namesOf } from '../../core/diagnostics/names.js';
import { BadValue, Mistake, quote } from '../../core/diagnostics/problems.js';
import { fromJson } from '../../core/json/index.js';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import { type DataType, DOUBLE } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { distinctNames, sqlName } from '../../engine/index.js';
import type { Bindings } from './bindings.js';
import { requireColumn, type View } from './view.js';

export interface OperandName {
  readonly property: string;
  /** The way into a STRUCT, a MAP or a GEOPOINT. */
  readonly path?: readonly string[];
}

export interface Operand {
  readonly name: string;
  readonly type: DataType;
  readonly sql: string;
}

const POINT_FIELDS = ['lat', 'lon'].map((name) => ({ name, type: DOUBLE }));

export const badFilter = ({ name }: Operand, fault: string, hint?: string): Mistake =>
  new Mistake('bad-filter', `the filter on ${quote(name)}: ${fault}`, { hint });

export function valueOf(operand: Operand, type: DataType, text: string): Value {
  try {
    return type.kind === 'BINARY' ? fromJson(type)(text) : scalarParserOf(type, true)(text);
  } catch (error) {
    throw error instanceof BadValue ? badFilter(operand, error.message) : error;
  }
}

function partOf(whole: Operand, step: string, bindings: Bindings): Operand {
  const { type, sql } = whole;
  const name = `${whole.name}->${step}`;
  if (type.kind === 'MAP') {
    return { name, type: type.value, sql: `${sql}[${bindings.add(type.key, valueOf(whole, type.key, step))}]` };
  }
  if (type.kind === 'JSON')
    throw badFilter(whole, '-> does not look into JSON', 'search does, or store it as a STRUCT');
  const fields = type.kind === 'STRUCT' ? type.fields : type.kind === 'GEOPOINT' ? POINT_FIELDS : [];
  const index = findField(fields, step);
  if (index < 0) throw badFilter(whole, `it has no field ${quote(step)}`, nameHint(step, namesOf(fields), 'fields'));
  return { name, type: fields[index].type, sql: `(${sql}).${sqlName(distinctNames(namesOf(fields))[index])}` };
}

export const requireOperand = (view: View, { property, path = [] }: OperandName, bindings: Bindings): Operand =>
  path.reduce<Operand>((whole, step) => partOf(whole, step, bindings), requireColumn(view, property));

import {
  arrayOf,
  BOOLEAN,
  type Derivation,
  DOUBLE,
  type Field,
  Mistake,
  type Schema,
  STRING,
  structOf,
} from '../../../sdk/index.js';

export const SCORE: Field = { name: '_score', type: DOUBLE };

export const EVIDENCE: Field = {
  name: '_evidence',
  type: arrayOf(
    structOf([
      { name: 'column', type: STRING },
      { name: 'left', type: STRING },
      { name: 'right', type: STRING },
      { name: 'similarity', type: DOUBLE },
      { name: 'weight', type: DOUBLE },
    ]),
  ),
};

export const REVIEW: Schema = [
  { name: 'left', type: STRING },
  { name: 'right', type: STRING },
  { name: 'matched', type: BOOLEAN },
  SCORE,
  EVIDENCE,
  { name: 'left_source', type: STRING },
  { name: 'right_source', type: STRING },
];

/** The fields that a node adds, each of which rests on all the columns that it compares. */
export function lineageOfAdded(added: Schema, taken: Schema, derivation: Derivation): Record<string, Derivation> {
  const isTaken = ({ name }: Field): boolean => taken.some((field) => field.name === name);
  const clash = added.find((field, at) => isTaken(field) || added.findIndex(({ name }) => name === field.name) < at);
  if (clash) {
    const isOwn = clash === SCORE || clash === EVIDENCE;
    throw new Mistake('repeated-column', `there already is a column "${clash.name}"`, {
      hint: isOwn ? 'rename or drop it before this node' : 'set "column" to another name for the entity number',
    });
  }
  const fields = [...REVIEW.filter((field) => !isTaken(field)), ...added];
  return Object.fromEntries(
    fields.map((field) => [field.name, { ...derivation, untraced: field !== SCORE && field !== EVIDENCE }]),
  );
}

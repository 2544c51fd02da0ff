import { wordsOf } from '../../../core/text/name-words.js';
import { quoteName } from '../../../core/values/types.js';
import type { Column } from '../../protocol.js';

export type Mapped = readonly [property: string, expression: string];

const familyOf = ({ type }: Column): string =>
  /^(INT|DOUBLE|DECIMAL)/.test(type) ? 'number' : type.replace(/<.*/, '');

/** Text can be read as any single value, and any single value written as text. */
const canFill = (column: Column, property: Column): boolean =>
  familyOf(column) === familyOf(property) ||
  ([column.type, property.type].includes('STRING') && !(column.type + property.type).includes('<'));

const holds = (outer: Column, inner: Column): boolean =>
  wordsOf(inner.name).length > 0 && wordsOf(inner.name).every((word) => wordsOf(outer.name).includes(word));

/** Surest first. Each is taken only where it pairs one property with one column, and neither with another. */
const likenesses: readonly ((column: Column, property: Column) => boolean)[] = [
  (column, property) => column.name === property.name,
  (column, property) => wordsOf(column.name).join('') === wordsOf(property.name).join(''),
  (column, property) => canFill(column, property) && (holds(column, property) || holds(property, column)),
  (column, property) => column.type === property.type && !['number', 'STRING', 'BOOLEAN'].includes(familyOf(column)),
];

function pointOf(columns: readonly Column[]): string | undefined {
  const [lat, lon] = [/^(lat|latitude)$/i, /^(lon|lng|long|longitude)$/i].map((words) =>
    columns.find(({ name }) => words.test(name)),
  );
  return lat && lon && `GEOPOINT(${quoteName(lat.name)}, ${quoteName(lon.name)})`;
}

/** For the properties that are open, from the columns that are not used yet. */
export function suggestMapping(properties: readonly Column[], columns: readonly Column[]): Mapped[] {
  const chosen = new Map<Column, Column>();
  for (const isLike of likenesses) {
    const free = columns.filter((column) => ![...chosen.values()].includes(column));
    const pairs = properties
      .filter((property) => !chosen.has(property))
      .flatMap((property) => free.filter((column) => isLike(column, property)).map((column) => [property, column]));
    for (const [property, column] of pairs) {
      if (pairs.filter((other) => other[0] === property || other[1] === column).length === 1)
        chosen.set(property, column);
    }
  }
  const points = properties.filter(({ type }) => type === 'GEOPOINT');
  return properties.flatMap((property): Mapped[] => {
    const column = chosen.get(property);
    const isOnlyPoint = points.length === 1 && points[0] === property;
    const expression = column ? quoteName(column.name) : isOnlyPoint ? pointOf(columns) : undefined;
    return expression === undefined ? [] : [[property.name, expression]];
  });
}

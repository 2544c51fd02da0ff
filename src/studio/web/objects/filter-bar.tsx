import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Column } from '../../protocol.js';
import type { Filter } from '../../store-protocol.js';
import { Button, IconButton } from '../controls/button.js';
import { tests } from './address.js';

interface Props {
  properties: readonly Column[];
  filters: readonly Filter[];
  onChange(filters: readonly Filter[]): void;
}

const takesValue = (test: Filter['test']): boolean => test !== 'empty' && test !== 'filled';

function testsFor({ type }: Column): Filter['test'][] {
  const presence = ['empty', 'filled'] as const;
  if (type === 'STRING') return ['has', 'eq', 'neq', ...presence];
  if (type === 'BOOLEAN') return ['eq', ...presence];
  if (/^ARRAY<\w+(\(.*\))?>$/.test(type)) return ['has', ...presence];
  return /^(INT|DOUBLE|DECIMAL|DATE|TIMESTAMP)/.test(type)
    ? ['eq', 'neq', 'gt', 'gte', 'lt', 'lte', ...presence]
    : [...presence];
}

const examples: Readonly<Record<string, string>> = {
  BOOLEAN: 'true',
  DATE: '2024-02-29',
  TIMESTAMP: '2024-02-29 13:05',
};

function NewFilter({ properties, onDone }: Pick<Props, 'properties'> & { onDone(filter?: Filter): void }): ReactNode {
  const [property, setProperty] = useState(properties[0]);
  const [chosen, setTest] = useState<Filter['test']>();
  const [value, setValue] = useState('');
  const offered = testsFor(property);
  const test = offered.find((one) => one === chosen) ?? offered[0];
  return (
    <form
      className="row"
      onKeyDown={({ key }) => key === 'Escape' && onDone()}
      onSubmit={(event) => {
        event.preventDefault();
        onDone({ property: property.name, test, value: takesValue(test) ? value : '' });
      }}
    >
      <select
        aria-label="Property"
        autoFocus
        value={property.name}
        onChange={({ target }) => setProperty(properties[target.selectedIndex])}
      >
        {properties.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <select aria-label="Test" value={test} onChange={({ target }) => setTest(offered[target.selectedIndex])}>
        {offered.map((one) => (
          <option key={one} value={one}>
            {tests[one]}
          </option>
        ))}
      </select>
      {takesValue(test) && (
        <input
          aria-label="Value"
          placeholder={examples[property.type]}
          value={value}
          onChange={({ target }) => setValue(target.value)}
        />
      )}
      <Button type="submit">Apply</Button>
    </form>
  );
}

/** An object is shown if it passes all of them. */
export function FilterBar({ properties, filters, onChange }: Props): ReactNode {
  const [isAdding, setAdding] = useState(false);
  function finish(filter?: Filter): void {
    setAdding(false);
    if (filter) onChange([...filters, filter]);
  }
  return (
    <div className="filter-bar row" role="group" aria-label="Filters">
      {filters.map(({ property, test, value }, index) => (
        <span key={index} className="badge">
          <strong>{property}</strong> {tests[test]} {value}
          <IconButton
            icon={X}
            label={`Remove the filter on ${property}`}
            onClick={() => onChange(filters.toSpliced(index, 1))}
          />
        </span>
      ))}
      {isAdding ? (
        <NewFilter properties={properties} onDone={finish} />
      ) : (
        <Button icon={Plus} variant="quiet" onClick={() => setAdding(true)}>
          Filter
        </Button>
      )}
    </div>
  );
}

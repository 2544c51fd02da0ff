import { Boxes, EyeOff, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { StoredOntology } from '../../protocol.js';
import type { Called } from '../app/calls.js';
import { goTo } from '../app/route.js';
import { counted, number } from '../app/wording.js';
import { EmptyState, ErrorState, Loading } from '../controls/states.js';
import { Tabs } from '../controls/tabs.js';
import { ObjectMap } from './map/object-map.js';
import { ObjectPanel } from './object-panel.js';
import { ObjectTable } from './object-table.js';

const views = [
  { id: 'table', label: 'Table' },
  { id: 'map', label: 'Map' },
] as const;

function Browser({ ontology, chosen }: { ontology: StoredOntology; chosen?: string }): ReactNode {
  const { name, parent, objects, withheld, hasPoints } = ontology;
  const [view, setView] = useState<'table' | 'map'>('table');
  const [search, setSearch] = useState('');
  const choose = (key?: readonly string[]): void => goTo({ objects: name, key: key && JSON.stringify(key) });
  const Listing = view === 'map' ? ObjectMap : ObjectTable;
  return (
    <>
      <header className="toolbar">
        <div className="title" title={ontology.description}>
          <h1 className="clipped">{name}</h1>
          <span className="faint clipped">
            {counted(objects, 'object')} {parent && `· extends ${parent}`}
          </span>
        </div>
        {hasPoints && <Tabs label="View" look="segmented" tabs={views} current={view} onChoose={setView} />}
        <label className="search">
          <Search />
          <input
            type="search"
            aria-label="Search the objects"
            placeholder="Search all properties"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
        </label>
        <span className="grow" />
        {withheld > 0 && (
          <span
            className="badge warning"
            title="Their markings are outside the clearance. Start the studio with --clearance LABEL to see them."
          >
            <EyeOff /> {number(withheld)} withheld
          </span>
        )}
      </header>
      <div className="panes">
        <Listing ontology={name} search={search} chosen={chosen} onChoose={choose} />
        {chosen && (
          <ObjectPanel
            key={chosen}
            ontology={name}
            objectKey={JSON.parse(chosen) as string[]}
            onClose={() => choose()}
          />
        )}
      </div>
    </>
  );
}

interface Props {
  name: string;
  chosen?: string;
  stored: Called<readonly StoredOntology[]>;
}

export function ObjectsPage({ name, chosen, stored: { answer, error, isLoading } }: Props): ReactNode {
  const ontology = name === '' ? answer?.at(0) : answer?.find((one) => one.name === name);
  if (ontology) return <Browser ontology={ontology} chosen={chosen} />;
  if (error) return <ErrorState title="The store cannot be read" diagnostic={error} />;
  if (isLoading) return <Loading />;
  return (
    <EmptyState icon={Boxes} title={name === '' ? 'Nothing is stored yet' : `The store has no ${name}`}>
      <p>
        Run a graph that ends in <code>writeObjects</code> or <code>ingestAndStoreFiles</code>, and its objects show
        here.
      </p>
    </EmptyState>
  );
}

import { Boxes, EyeOff, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Bounds, Key, StoredOntology } from '../../store-protocol.js';
import type { Called } from '../app/calls.js';
import { goTo, type Route, stayAt } from '../app/route.js';
import { counted, number } from '../app/wording.js';
import { EmptyState, ErrorState, Loading } from '../controls/states.js';
import { Tabs } from '../controls/tabs.js';
import { filtersText, keyOf, selectionOf } from './address.js';
import { ConflictList } from './conflict-list.js';
import { DownloadMenu } from './download-menu.js';
import { FilterBar } from './filter-bar.js';
import { ObjectMap } from './map/object-map.js';
import { ObjectTable } from './object-table.js';
import { ObjectPanel } from './panel/object-panel.js';

const allViews = [
  { id: 'table', label: 'Table' },
  { id: 'map', label: 'Map' },
  { id: 'conflicts', label: 'Conflicts' },
] as const;

function Browser({ ontology, route }: { ontology: StoredOntology; route: Route }): ReactNode {
  const { name, parent, objects, withheld, properties } = ontology;
  const hasPoints = properties.some(({ type }) => type === 'GEOPOINT');
  const views = allViews.filter(({ id }) => hasPoints || id !== 'map');
  const view = views.find(({ id }) => id === route.view)?.id ?? 'table';
  const [bounds, setBounds] = useState<Bounds>();
  const selection = selectionOf(name, route);
  const chosen = keyOf(route);
  const anew = { ...route, page: undefined, map: undefined };
  const onChoose = (key?: Key, why?: string): void => goTo({ ...route, key: key && JSON.stringify(key), why });
  const listing = { route, selection, chosen: chosen && JSON.stringify(chosen), onChoose };
  return (
    <>
      <header className="toolbar">
        <div className="title" title={ontology.description}>
          <h1 className="clipped">{name}</h1>
          <span className="faint clipped">
            {counted(objects, 'object')} {parent && `· extends ${parent}`}
          </span>
        </div>
        <Tabs
          label="View"
          look="segmented"
          tabs={views}
          current={view}
          onChoose={(id) => goTo({ ...route, page: undefined, view: id })}
        />
        {view !== 'conflicts' && (
          <label className="search">
            <Search />
            <input
              type="search"
              aria-label="Search the objects"
              placeholder="Search all properties"
              value={route.search ?? ''}
              onChange={(event) => stayAt({ ...anew, search: event.target.value || undefined })}
            />
          </label>
        )}
        {view === 'conflicts' && (
          <select
            aria-label="Conflicts of"
            value={route.property ?? ''}
            onChange={({ target }) => goTo({ ...anew, property: target.value || undefined })}
          >
            <option value="">All properties</option>
            {properties.map((property) => (
              <option key={property.name}>{property.name}</option>
            ))}
          </select>
        )}
        <span className="grow" />
        {withheld > 0 && (
          <span
            className="badge warning"
            title="Their markings are outside the clearance. Start the studio with --clearance LABEL to see them."
          >
            <EyeOff /> {number(withheld)} withheld
          </span>
        )}
        {view !== 'conflicts' && (
          <DownloadMenu
            selection={{ ...selection, bounds: view === 'map' ? bounds : undefined }}
            hasPoints={hasPoints}
          />
        )}
      </header>
      {view !== 'conflicts' && (
        <FilterBar
          properties={properties}
          filters={selection.filters ?? []}
          onChange={(filters) => goTo({ ...anew, filters: filtersText(filters) })}
        />
      )}
      <div className="panes">
        {view === 'table' && <ObjectTable {...listing} />}
        {view === 'map' && <ObjectMap {...listing} onBounds={setBounds} />}
        {view === 'conflicts' && <ConflictList {...listing} />}
        {chosen && (
          <ObjectPanel key={route.key} ontology={name} objectKey={chosen} route={route} onClose={() => onChoose()} />
        )}
      </div>
    </>
  );
}

export function ObjectsPage({ route, stored }: { route: Route; stored: Called<readonly StoredOntology[]> }): ReactNode {
  const { answer, error, isLoading } = stored;
  const name = route.objects;
  const ontology = name === '' ? answer?.at(0) : answer?.find((one) => one.name === name);
  if (ontology) return <Browser ontology={ontology} route={route} />;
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

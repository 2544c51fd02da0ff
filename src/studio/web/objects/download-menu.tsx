import { Download as DownloadIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Download, Selection } from '../../store-protocol.js';
import { apiUrl } from '../app/calls.js';

const labels = { csv: 'CSV', jsonl: 'JSON Lines', geojson: 'GeoJSON' } satisfies Record<Download['format'], string>;

/** All that pass the search and the filters, in the table's order or within the map's edges. */
export function DownloadMenu({ selection, hasPoints }: { selection: Selection; hasPoints: boolean }): ReactNode {
  const formats = (['csv', 'jsonl', 'geojson'] as const).filter((format) => hasPoints || format !== 'geojson');
  return (
    <details className="menu">
      <summary className="button">
        <DownloadIcon /> Download
      </summary>
      <div onClick={({ currentTarget }) => currentTarget.parentElement?.removeAttribute('open')}>
        {formats.map((format) => (
          <a
            key={format}
            className="entry"
            download={`${selection.ontology}.${format}`}
            href={`${apiUrl('download')}?${new URLSearchParams({ request: JSON.stringify({ ...selection, format }) })}`}
          >
            {labels[format]}
          </a>
        ))}
      </div>
    </details>
  );
}

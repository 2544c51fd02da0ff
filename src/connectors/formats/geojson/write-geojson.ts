import { z } from 'zod';
import { defineWriter, featureWriterOf, type WriteContext } from '../../../sdk/formats.js';
import { type EncodedSink, formatType, Mistake, type OutputFile, param } from '../../../sdk/index.js';
import { findField } from '../../../sdk/values.js';

const OPENING = '{"type":"FeatureCollection","features":[';

function collectionSink(file: OutputFile): EncodedSink {
  let separator = '\n';
  return {
    async write(bytes) {
      await file.write(separator);
      separator = ',\n';
      await file.write(bytes);
    },
    end: () => file.write('\n]}\n'),
  };
}

function geometryIndex(name: string | undefined, context: WriteContext): number {
  const { input } = context;
  const points = input.filter(({ type }) => type.kind === 'GEOPOINT');
  const usual = findField(input, 'geometry') < 0 && points.length === 1 ? points[0].name : 'geometry';
  const index = context.column(name ?? usual, ['geometry']);
  const { type } = input[index];
  if (['GEOPOINT', 'JSON', 'STRUCT', 'STRING', 'NULL'].includes(type.kind)) return index;
  throw new Mistake('wrong-type', `"${input[index].name}" is ${formatType(type)}, which holds no geometry`, {
    param: ['geometry'],
    hint: 'name a GEOPOINT, or a column of GeoJSON geometries',
  });
}

export const geoJsonWriter = defineWriter({
  summary: 'Writes rows as the features of a GeoJSON file, and passes them on.',
  description: 'The columns other than the geometry and the id are the properties, written as `writeJSON` writes them.',
  params: z.object({
    geometry: param
      .column()
      .optional()
      .describe('A GEOPOINT, or GeoJSON geometries. By default the column `geometry`, or else the only GEOPOINT.'),
    id: param.column().optional().describe("The features' ids. By default the column `feature_id`, if there is one."),
  }),
  examples: [
    {
      title: 'A line with an id',
      params: { path: 'roads.geojson', geometry: 'course', id: 'ref' },
      input: [{ ref: 'D7', lanes: 2, course: '{"type":"LineString","coordinates":[[2.3,48.8],[2.4,48.9]]}' }],
      written: {
        'roads.geojson':
          `${OPENING}\n{"type":"Feature","id":"D7","geometry":{"type":"LineString","coordinates":[[2.3,48.8],[2.4,48.9]]},` +
          '"properties":{"lanes":2}}\n]}\n',
      },
    },
  ],
  prepare({ geometry, id }, context) {
    const idIndex = id === undefined ? findField(context.input, 'feature_id') : context.column(id, ['id']);
    const featuresOf = featureWriterOf(context.input, geometryIndex(geometry, context), idIndex);
    return {
      header: OPENING,
      lines: { first: 2 },
      encode: (batch) => featuresOf(batch).join(',\n'),
      sink: collectionSink,
    };
  },
});

import { z } from 'zod';
import { defineWriter } from '../../../sdk/formats.js';
import { SCHEMA_INSTANCE } from './element.js';
import { checkName, xmlEncoderOf } from './encode.js';

const DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n';

export const xmlWriter = defineWriter({
  summary: 'Writes rows as the elements of an XML file, and passes them on.',
  description:
    'Each column is a child element. A STRUCT is nested, an ARRAY repeats its element, and NULL is `xsi:nil`. ' +
    'A name that XML cannot hold fails the check, and such a character fails the run.',
  params: z.object({
    root: z.string().default('rows').describe('The name of the element around all rows.'),
    record: z.string().default('row').describe('The name of the element of each row.'),
  }),
  examples: [
    {
      title: 'An ARRAY repeats its element',
      params: { path: 'films.xml', root: 'films', record: 'film' },
      input: [{ title: 'Tom & Jerry', tag: ['cat', 'mouse'] }],
      written: {
        'films.xml':
          `${DECLARATION}<films xmlns:xsi="${SCHEMA_INSTANCE}">\n` +
          '<film><title>Tom &amp; Jerry</title><tag>cat</tag><tag>mouse</tag></film>\n</films>\n',
      },
    },
  ],
  prepare({ root, record }, { input }) {
    checkName(root, ['root']);
    checkName(record, ['record']);
    return {
      header: `${DECLARATION}<${root} xmlns:xsi="${SCHEMA_INSTANCE}">\n`,
      lines: { first: 3, mayBeTall: true },
      encode: xmlEncoderOf(input, record),
      sink: (file) => ({ write: (bytes) => file.write(bytes), end: () => file.write(`</${root}>\n`) }),
    };
  },
});

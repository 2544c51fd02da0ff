// The reference job as one would write it by hand.
import fs from 'node:fs';
import { Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { stringify } from 'csv-stringify';

const [input, output] = process.argv.slice(2);

const derive = new Transform({
  objectMode: true,
  transform(row, _, done) {
    if (!(Number(row.nb_screens) > 1)) return done();
    done(null, {
      osmid: row.osm_id,
      NAME: row.name || 'cinema',
      COORD: `${row.Y}_${row.X}`,
      MARQUE: row.marque.replaceAll(';', ','),
      HOURS: row.opening_hours.replaceAll(';', ' |'),
      URL: `http://localhost:8080/reverse?format=json&lon=${row.X}&lat=${row.Y}`,
      ref_cnc: row.ref_cnc,
      capacity: Number(row.capacity),
      com_insee: row.com_insee,
      com_nom: row.com_nom,
    });
  },
});

await pipeline(
  fs.createReadStream(input),
  parse({ columns: true }),
  derive,
  stringify({ header: true }),
  fs.createWriteStream(output),
);

// node duckdb.mjs transform INPUT OUTPUT: the reference job as one statement.
// node duckdb.mjs load INPUT DATABASE: a file into a table of a new database.
import { DuckDBInstance } from '@duckdb/node-api';

const [job, input, output] = process.argv.slice(2);
const literal = (text) => `'${text.replaceAll("'", "''")}'`;

const statements = {
  transform: `COPY (
    SELECT osm_id AS osmid, coalesce(name, 'cinema') AS "NAME", Y || '_' || X AS COORD, replace(marque, ';', ',') AS "MARQUE",
      replace(opening_hours, ';', ' |') AS HOURS, 'http://localhost:8080/reverse?format=json&lon=' || X || '&lat=' || Y AS URL,
      ref_cnc, capacity::BIGINT AS capacity, com_insee, com_nom
    FROM read_csv(${literal(input)}, all_varchar = true) WHERE nb_screens::BIGINT > 1
  ) TO ${literal(output)}`,
  load: `CREATE TABLE objects AS FROM read_csv(${literal(input)})`,
};

const instance = await DuckDBInstance.create(job === 'load' ? output : ':memory:');
const connection = await instance.connect();
await connection.run(statements[job]);
connection.closeSync();
instance.closeSync();

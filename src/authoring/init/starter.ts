import type { ProjectFiles } from './project-files.js';

/** A small project that works as it is made. `name` is letters, digits, `_` and `-`. */
export const starterProject = (name: string, ontology: string, schemaOf: (kind: string) => string): ProjectFiles => ({
  [`fixtures/${name}.csv`]: `# Made-up rows
code,name,seats,lat,lon
001,le phare bleu,540,47.0821,2.4011
002,ciné lanterne,120,47.0840,2.3987
003,la petite salle,0,45.6112,5.1204
`,

  [`ontologies/${name}.json`]: `{
  "$schema": "${schemaOf('ontology')}",
  "name": "${ontology}",
  "key": "code",
  "properties": {
    "code": { "type": "STRING", "required": true },
    "name": { "type": "STRING", "required": true },
    "seats": { "type": "INT", "min": 1 },
    "location": { "type": "GEOPOINT" }
  }
}
`,

  [`graphs/${name}.json`]: `{
  "$schema": "${schemaOf('graph')}",
  "name": "${name}",
  "variables": {
    // --var input=other.csv overrides it.
    "input": { "path": "../fixtures/${name}.csv" },
    "out": { "path": "../out" }
  },
  "nodes": [
    {
      "id": "read",
      "action": "readCSV",
      // Other columns are text, so 001 keeps its zeros.
      "params": { "path": "\${input}", "columns": { "seats": "INT", "lat": "DOUBLE", "lon": "DOUBLE" } }
    },
    {
      "id": "map",
      "action": "OntologyMap",
      "from": "read",
      "params": {
        "ontology": "${ontology}",
        "mapping": {
          "code": "code",
          "name": "initcap(name)",
          "seats": "seats",
          "location": "GEOPOINT(lat, lon)"
        }
      }
    },
    { "id": "store", "action": "writeObjects", "from": "map", "params": { "ontology": "${ontology}" } },
    // Without this node, the first row that breaks the ontology would fail the run.
    { "id": "bad", "action": "writeCSV", "from": "map.rejects", "params": { "path": "\${out}/rejected.csv" } }
  ]
}
`,

  [`graphs/${name}.test.json`]: `{
  "$schema": "${schemaOf('test')}",
  "cases": [
    {
      "name": "stores the good rows of the fixture",
      "expect": { "counts": { "map": { "rejected": 1 }, "store": { "added": 2 } } }
    },
    {
      "name": "capitalises names, and rejects a row without one",
      "given": { "read": [{ "code": "007", "name": "le REX" }, { "code": "008" }] },
      "expect": { "rows": { "map": [{ "code": "007", "name": "Le Rex" }], "map.rejects": [{ "code": "008" }] } }
    }
  ]
}
`,
});

import { expect } from 'chai';
import jsonld from 'jsonld';
import { Parser, Writer } from 'n3';
import { errorOf } from '../support.js';
import { imported } from './support.js';

// All these vocabularies are made up.
const EX = 'https://example.org/v#';
const turtle = (text) => ({
  'v.ttl': `@prefix : <${EX}> . @prefix sh: <http://www.w3.org/ns/shacl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix s: <https://schema.org/> . ${text}`,
});
const withoutIris = ({ properties }) =>
  JSON.parse(JSON.stringify(properties, (key, value) => (key === 'iri' && !value.type ? undefined : value)));

describe('importing SHACL', () => {
  const shapes = turtle(`
    :TownShape a sh:NodeShape; sh:targetClass :Town; sh:property [ sh:path :code; sh:datatype xsd:integer ] .
    :Short sh:datatype xsd:string; sh:pattern "^a"; sh:flags "i"; sh:maxLength 9 .
    :ShopShape sh:targetClass :Shop; sh:property
      [ sh:path :name; sh:node :Short; sh:minCount 1; sh:maxCount 1 ],
      [ sh:path :towns; sh:class :Town ],
      [ sh:path :owner; sh:class :Person; sh:maxCount 1 ],
      [ sh:path :size; sh:in (1 2); sh:maxCount 1 ],
      [ sh:path :staff; sh:datatype xsd:int; sh:minExclusive 0; sh:maxCount 1 ],
      [ sh:path :staff; sh:maxInclusive 5; sh:severity sh:Warning ],
      [ sh:path [ sh:inversePath :sells ] ] .
    :Bakery a rdfs:Class, sh:NodeShape; rdfs:subClassOf :Shop; sh:property [ sh:path :oven; sh:datatype xsd:boolean; sh:maxCount 1 ] .`);

  it('gives types, rules, links and parents, and lists the rest', async () => {
    const { files, said } = await imported(shapes, { key: ['Town=code'] });
    expect(files.Town).to.deep.include({ key: 'code', iri: `${EX}Town` });
    expect(withoutIris(files.Shop)).to.eql({
      iri: { type: 'STRING', description: 'The IRI that names it.' },
      name: { type: 'STRING', required: true, pattern: '(?i)^a' },
      towns: { type: 'ARRAY<INT>', link: 'Town' },
      owner: { type: 'STRING' },
      size: { type: 'INT', enum: [1, 2] },
      staff: { type: 'INT', min: 1 },
    });
    expect(files.Bakery).to.deep.include({
      extends: 'Shop',
      properties: { oven: { type: 'BOOLEAN', iri: `${EX}oven` } },
    });
    for (const words of [
      'name: sh:maxLength left out',
      'Person is not one drafted',
      'only warn',
      'sh:path is not one',
      '--key Shop=',
    ]) {
      expect(said).to.contain(words);
    }
  });
});

describe('importing RDFS and OWL', () => {
  const classes = turtle(`
    :Work a owl:Class; owl:hasKey (:number); rdfs:comment "Une œuvre"@fr, "A work"@en .
    :Book a owl:Class; rdfs:subClassOf :Work,
      [ a owl:Restriction; owl:onProperty :pages; owl:cardinality 1 ],
      [ a owl:Restriction; owl:onProperty :cites; owl:maxCardinality 9; owl:allValuesFrom :Work ] .
    :number rdfs:domain :Work; rdfs:range xsd:positiveInteger .
    :pages rdfs:domain [ owl:unionOf (:Book :Leaflet) ];
      rdfs:range [ owl:onDatatype xsd:integer; owl:withRestrictions ([ xsd:maxExclusive 1000 ]) ] .
    :cover rdfs:domain :Book; rdfs:range [ owl:oneOf ("hard" "soft") ] .
    :loose a owl:DatatypeProperty .`);

  it('gives keys, restrictions and parents', async () => {
    const { files, said } = await imported(classes);
    expect(files.Work).to.deep.include({ key: 'number', description: 'A work' });
    expect(files.Book.extends).to.equal('Work');
    expect(withoutIris(files.Book)).to.eql({
      pages: { type: 'INT', required: true, max: 999 },
      cites: { type: 'ARRAY<INT>', link: 'Work' },
      cover: { type: 'STRING', enum: ['hard', 'soft'] },
    });
    expect(said).to.contain('loose left out: the file gives no domain');
  });

  it('reads N-Triples and JSON-LD as it does Turtle', async () => {
    const triples = new Writer({ format: 'N-Triples' }).quadsToString(new Parser().parse(classes['v.ttl']));
    const linked = await jsonld.compact(await jsonld.fromRDF(triples, { format: 'application/n-quads' }), { v: EX });
    const { files } = await imported(classes);
    for (const content of [triples, linked]) expect((await imported({ v: content })).files).to.eql(files);
  });

  it('reads RDF/XML, and refuses it when it is cut short', async () => {
    const xml = `<?xml version="1.0" encoding="ISO-8859-1"?>
      <!DOCTYPE rdf:RDF [ <!ENTITY v "${EX}"> ]>
      <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
        <rdfs:Class rdf:about="&v;Work" rdfs:comment="Pièce"/>
        <rdf:Property rdf:about="&v;title"><rdfs:domain rdf:resource="&v;Work"/></rdf:Property>
      </rdf:RDF>`;
    const { files } = await imported({ 'v.owl': Buffer.from(xml, 'latin1') }, { key: ['title'] });
    expect(files.Work).to.deep.include({ description: 'Pièce', key: 'title' });
    expect((await errorOf(imported({ 'v.owl': xml.slice(0, -12) }))).message).to.contain('as RDF/XML');
  });

  it('fetches no context', async () => {
    const error = await errorOf(imported({ 'v.json': { '@context': 'https://example.org/context', '@id': 'urn:a' } }));
    expect(error.message).to.contain('nothing is fetched');
  });

  it("takes the chosen classes of a large vocabulary in schema.org's manner, with what they inherit", async () => {
    const vocabulary = turtle(`
      ${Array.from({ length: 60 }, (_, index) => `:C${index} a rdfs:Class .`).join('\n')}
      :Hall rdfs:subClassOf :C1, :C2 . :Mood rdfs:subClassOf s:Enumeration . :Calm a :Mood .
      :name s:domainIncludes :C1; s:rangeIncludes s:Text, s:URL .
      :opened s:domainIncludes :C2; s:rangeIncludes s:Date, s:DateTime .
      :geo s:domainIncludes :Hall; s:rangeIncludes s:GeoCoordinates, :C3 .
      :mood s:domainIncludes :Hall; s:rangeIncludes :Mood .
      :within s:domainIncludes :Hall; s:rangeIncludes :C4, s:URL .
      :owner s:domainIncludes :Hall; s:rangeIncludes :C5 .
      :old s:domainIncludes :Hall; s:supersededBy :name .`);
    expect((await errorOf(imported(vocabulary))).details.hint).to.contain('--class');
    const { files, said } = await imported(vocabulary, { class: ['hall', `${EX}C4`], key: ['name'] });
    expect(withoutIris(files.Hall)).to.eql({
      name: { type: 'STRING' },
      opened: { type: 'STRING' },
      geo: { type: 'GEOPOINT' },
      mood: { type: 'STRING', enum: [`${EX}Calm`] },
      within: { type: 'STRING', link: 'C4' },
    });
    for (const words of [
      'owner: left out: it links to C5',
      'name supersedes it',
      'Date or DateTime',
      '59 other classes',
    ]) {
      expect(said).to.contain(words);
    }
  });

  it('ends on classes that are kinds of each other', async () => {
    const { ontologies } = await imported(
      turtle(':A rdfs:subClassOf :B . :B rdfs:subClassOf :C . :C rdfs:subClassOf :A .'),
    );
    expect(ontologies).to.have.length(3);
  });
});

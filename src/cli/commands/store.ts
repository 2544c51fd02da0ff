import { type Command, InvalidArgumentError, Option } from 'commander';
import { IRI_PATTERN } from '../../objects/ontology/file-schema.js';
import { DEFAULT_BASE, DEFINITION_FORMATS, ROW_FORMATS } from '../../objects/export/formats.js';
import { untilInterrupted } from '../graph-command.js';
import { clearanceOption, homeOption, resolveHome } from '../options.js';
import type * as Handlers from '../store/index.js';

function absoluteIri(text: string): string {
  if (!IRI_PATTERN.test(`${text}x`) || text.includes('#'))
    throw new InvalidArgumentError('Write it as https://example.org/data/.');
  return text;
}

const repeated = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];
const listed = (names: string, earlier: readonly string[] = []): string[] => [
  ...earlier,
  ...names.split(',').map((name) => name.trim()),
];

export function registerStore(program: Command): void {
  const store = program.command('store').description('list, query, export and roll back the stored objects');

  function subcommand(usage: string, description: string, handler: keyof typeof Handlers): Command {
    const command = store.command(usage).description(description).addOption(homeOption()).addOption(clearanceOption());
    return command.action(async () => {
      const handle = (await import('../store/index.js'))[handler] as (...given: unknown[]) => Promise<void>;
      const flags = command.opts();
      await untilInterrupted((signal) =>
        handle(...command.processedArgs, { ...flags, home: resolveHome(flags), signal }),
      );
    });
  }

  const giveRows = (command: Command, formats: readonly string[]): Command =>
    command
      .addOption(new Option('--format <format>', 'what to write').choices(formats).default(formats[0]))
      .option('--as-of <run>', 'the objects as they were after that run')
      .option('-o, --output <file>', 'write to a file, not to standard output')
      .option('--geometry <property>', 'the GEOPOINT that GeoJSON takes (default: the first)')
      .option(
        '--base <iri>',
        'what the IRIs of objects start with in JSON-LD, Turtle and SHACL',
        absoluteIri,
        DEFAULT_BASE,
      );

  subcommand('list', 'show the ontologies and the runs', 'list').option('--json', 'print JSON');
  giveRows(subcommand('export <ontology>', 'write the objects by key, or the ontology itself', 'exportOntology'), [
    ...ROW_FORMATS,
    ...DEFINITION_FORMATS,
  ]);
  giveRows(subcommand('query <sql>', 'run a SELECT over one view for each ontology', 'query'), [
    'table',
    ...ROW_FORMATS,
  ]);
  subcommand(
    'history <ontology> <key...>',
    "show an object's versions, each with its run and file:line",
    'history',
  ).option('--json', 'print JSON Lines');
  subcommand(
    'why <ontology> <key> <property...>',
    'show the claims to one value, and the input lines behind each',
    'why',
  )
    .usage('[options] <ontology> <key...> <property>')
    .option('--json', 'print JSON');
  subcommand('types', 'write the TypeScript declarations for openStore', 'types').option(
    '-o, --output <file>',
    'write to a file, not to standard output',
  );
  subcommand('edit <ontology> <key...>', 'correct an object, in a way that outlasts every load', 'edit')
    .option('--set <property=value>', 'the right value, as a CSV file would hold it; may be repeated', repeated)
    .option('--set-null <property>', 'make it NULL, whatever the sources say', repeated)
    .option('--set-empty <property>', 'make it the empty text', repeated)
    .option('--unset <property>', 'take an edit back', repeated)
    .requiredOption('--reason <text>', 'why')
    .option('--by <name>', 'who makes the edit (default: the user of this machine)')
    .option('--dry-run', 'show what it would do');
  subcommand('edits <ontology>', 'show the edits that hold, also those of removed objects', 'edits')
    .option('--removed', 'only those of removed objects, which hold again if a source brings the object back')
    .option('--json', 'print JSON Lines');
  subcommand('conflicts <ontology>', 'write the values on which sources disagree, as JSON Lines', 'conflicts')
    .option('--property <name>', 'only those of this property')
    .option('-o, --output <file>', 'write to a file, not to standard output');
  subcommand('changes <run>', 'show what a run added, changed and removed', 'changes')
    .option('--ontology <name>', 'only the objects of this ontology')
    .option('--json', 'print JSON Lines')
    .option('-o, --output <file>', 'write to a file, not to standard output');
  subcommand('files', 'show the ingested files', 'files').option('--json', 'print JSON Lines');
  subcommand('file <name>', 'give back an ingested file, by its name or its SHA-256', 'file')
    .option('--run <run>', 'the one which that run ingested (default: the latest)')
    .option('-o, --output <file>', 'write to a file, not to standard output');
  subcommand('rollback <run>', "undo a run's changes to objects, as new versions", 'rollback')
    .option('--dry-run', 'show what it would do')
    .option('--force', "also undo later runs' changes to the same objects, and restore values that break today's rules")
    .option('--keep-markings', 'keep the labels that the run added to objects')
    .addOption(new Option('--declassify', 'take those labels off again').conflicts('keepMarkings'));
  subcommand(
    'forget <ontology> <key...>',
    'erase an object from the store and the rest of the home, for good',
    'forget',
  )
    .option('--dry-run', 'show what it would erase')
    .option('--keep-cache', 'leave the cache of HTTP replies, which may hold the object')
    .option(
      '--keep-logs',
      "of failed runs' rejected rows and of the messages in reports, erase only those that mention it",
    )
    .option(
      '--drop-requests <ids>',
      'erase the undelivered rows about it from these deliveries, with commas between',
      listed,
    )
    .option('--keep-requests', 'leave the undelivered rows about it, so that they still arrive')
    .option('--force', 'take a key that the store does not hold, and erase it from kept files and rejected rows')
    .option('--json', 'print JSON');
  subcommand('prune', 'erase old versions, and the kept files that no other version needs, for good', 'prune')
    .requiredOption('--before <run>', 'keep the objects as that run left them, and all that came later')
    .option('--dry-run', 'show what it would erase')
    .option('--json', 'print JSON');
  subcommand('import <file>', 'draft ontology files from JSON Schema, SHACL, RDFS or OWL', 'importFile')
    .option('--class <names>', 'the classes to draft, by name or IRI, with commas between', listed)
    .addOption(new Option('--all', 'draft every class').conflicts('class'))
    .option('--key <property>', 'the key: PROPERTY, A,B or CLASS=PROPERTY; may be repeated', repeated)
    .option('--name <name>', "the name of the first ontology (default: its class's)")
    .option('-o, --output <folder>', 'where the ontology files are', 'ontologies')
    .option('--force', 'replace the files that define these ontologies otherwise')
    .option('--dry-run', 'show the drafts, and write nothing');
}

import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { type GraphFlags, untilInterrupted } from '../graph-command.js';
import { clearanceOption, homeOption, portNumber, resolveHome, variableOption } from '../options.js';

interface Flags extends GraphFlags {
  readonly port?: number;
  readonly clearance: string[];
  readonly tiles?: string;
}

function tilesUrl(text: string): string {
  const isTemplate = ['{z}', '{x}', '{y}'].every((part) => text.includes(part));
  if (isTemplate && /^https?:\/\/[\w.-]+(:\d+)?\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('Write it as https://tiles.example.org/{z}/{x}/{y}.png.');
}

async function serve(flags: Flags): Promise<void> {
  const { requirePage, startStudio } = await import('../../studio/server/index.js');
  await requirePage();
  const studio = await startStudio({ ...flags, folder: '.', home: resolveHome(flags), variables: flags.var });
  await untilInterrupted((signal) => {
    console.error(`The studio for ${process.cwd()} is at this address. Ctrl-C stops it.`);
    console.log(studio.url);
    return once(signal, 'abort');
  });
  await untilInterrupted(studio.close);
}

export function registerStudio(program: Command): void {
  program
    .command('studio')
    .description('see, edit and run the graphs of this folder in a browser, and browse the stored objects')
    .option('--port <number>', 'the port on 127.0.0.1 (default: any that is free)', portNumber)
    .addOption(variableOption())
    .addOption(homeOption())
    .addOption(clearanceOption())
    .option('--tiles <url>', 'map tiles, as a URL with {z}, {x} and {y} (default: a bundled outline)', tilesUrl)
    .action(serve);
}

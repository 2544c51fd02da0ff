import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { builtins } from '../../builtins.js';
import { stoppedBy } from '../../runtime/stopped.js';
import type { ServerOptions } from '../../server/index.js';
import { printDiagnostics } from '../diagnostics.js';
import { untilInterrupted } from '../graph-command.js';
import { homeOption, portNumber, resolveHome } from '../options.js';

type Flags = Omit<ServerOptions, 'home' | 'formats' | 'report'> & { readonly home?: string };

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 3600) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0, and at most 3600.');
}

function origins(text: string, earlier: string[] = []): string[] {
  if (URL.canParse(text) && new URL(text).origin === text) return [...earlier, text];
  throw new InvalidArgumentError('Write it as https://app.example.org, without a path.');
}

async function serve(flags: Flags): Promise<void> {
  const { startServer } = await import('../../server/index.js');
  const { listTokens } = await import('../../server/tokens.js');
  const home = resolveHome(flags);
  const hasTokens = listTokens(home).length > 0;
  const report = (error: unknown): void => printDiagnostics([stoppedBy(error).diagnostic]);
  const server = await startServer({ ...flags, home, formats: builtins().formats, report });
  await untilInterrupted((signal) => {
    if (!hasTokens) console.error('Every request needs a token: "finishline token create NAME" makes one.');
    console.error(`The objects of ${home} are at this address. Ctrl-C stops the server.`);
    console.log(server.url);
    return once(signal, 'abort');
  });
  await untilInterrupted(server.close);
}

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('answer HTTP requests for the stored objects, each within the clearance of its token')
    .option('--port <number>', 'the port; 0 takes any that is free', portNumber, 8420)
    .option('--host <address>', 'the address to listen on; beyond loopback it needs TLS or --behind-proxy', '127.0.0.1')
    .option('--tls-cert <file>', 'a certificate chain in PEM, for HTTPS')
    .option('--tls-key <file>', 'its private key in PEM')
    .option('--behind-proxy', 'a proxy in front provides TLS')
    .option('--cors <origin>', 'lets the pages of this origin call the API; repeat it for more', origins)
    .option('--query-seconds <number>', 'after which a query is stopped (default: 10)', seconds)
    .addOption(homeOption())
    .action(serve);
}

import type { Command } from 'commander';
import { formatTable } from '../../core/text/terminal-table.js';
import { clearanceOption, homeOption, resolveHome } from '../options.js';

interface Flags {
  readonly home?: string;
  readonly clearance: string[];
  readonly edit?: boolean;
  readonly json?: boolean;
}

async function create(name: string, flags: Flags): Promise<void> {
  const { createToken } = await import('../../server/tokens.js');
  console.log(await createToken(resolveHome(flags), { name, clearance: flags.clearance, edit: flags.edit ?? false }));
  console.error('This is the only time that the token is shown.');
}

async function list(flags: Flags): Promise<void> {
  const { listTokens } = await import('../../server/tokens.js');
  const tokens = listTokens(resolveHome(flags)).map(({ sha256, ...shown }) => shown);
  if (flags.json) return console.log(JSON.stringify(tokens, null, 2));
  if (tokens.length === 0) return console.error('There is no token. "finishline token create NAME" makes one.');
  const rows = tokens.map(({ name, clearance, edit, created }) => [
    name,
    [...new Set(['PUBLIC', ...clearance])].join(', '),
    edit ? 'read, edit' : 'read',
    created.slice(0, 19).replace('T', ' '),
  ]);
  console.log(formatTable(['token', 'clearance', 'may', 'created (UTC)'], rows));
}

async function revoke(name: string, flags: Flags): Promise<void> {
  const { revokeToken } = await import('../../server/tokens.js');
  await revokeToken(resolveHome(flags), name);
  console.error(`The token "${name}" is revoked.`);
}

export function registerToken(program: Command): void {
  const token = program.command('token').description('create, list and revoke the tokens that "serve" accepts');
  const subcommand = (usage: string, description: string): Command =>
    token.command(usage).description(description).addOption(homeOption());
  subcommand('create <name>', 'print a new token, once')
    .addOption(clearanceOption())
    .option('--edit', 'it may also correct objects, in its name')
    .action(create);
  subcommand('list', 'show the names and rights of the tokens').option('--json', 'print JSON').action(list);
  subcommand('revoke <name>', 'end a token at once, also for a server that is running').action(revoke);
}

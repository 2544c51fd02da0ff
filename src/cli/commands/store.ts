import type { Command } from 'commander';

export function registerStore(program: Command): void {
  program.command('store').description('look into the store of objects');
}

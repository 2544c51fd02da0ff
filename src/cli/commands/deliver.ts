import { type Command, Option } from 'commander';
import { counted, formatCount } from '../../core/diagnostics/counts.js';
import {
  type DeliveryReport,
  describeDelivery,
  describeUndelivered,
  undeliveredRows,
} from '../../core/diagnostics/deliveries.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { formatTable, printable } from '../../core/text/terminal-table.js';
import { holdsError } from '../../graph/graph.js';
import { deliver, type DeliverOptions } from '../../index.js';
import { paint, printDiagnostics } from '../diagnostics.js';
import { type GraphFlags, loadWithFlags, untilInterrupted } from '../graph-command.js';
import { clearanceOption, homeOption, resolveHome, variableOption } from '../options.js';

interface Flags extends GraphFlags, Pick<DeliverOptions, 'list' | 'retry' | 'skip' | 'update' | 'clearance'> {
  readonly giveUp?: boolean;
  readonly giveUpAll?: boolean;
  readonly json?: boolean;
}

const DELIVERY_ID = /^\d{8}-\d{6}-[\da-f]{6}-\d+$/;

async function graphFileOfDelivery(id: string, home: string): Promise<string | undefined> {
  const { graphFileOf, listDeliveries } = await import('../../runtime/outbox/delivery.js');
  const delivery = (await listDeliveries(home)).deliveries.find(({ manifest }) => manifest.id === id);
  return delivery && graphFileOf(delivery.manifest, home);
}

function formatList(deliveries: readonly DeliveryReport[]): string {
  const rows = deliveries.map(({ id, graph, node, method, url, rows, waiting, refused }) => [
    ...[id, graph, node, `${method} ${url}`],
    ...[rows, waiting, refused].map(formatCount),
  ]);
  const header = ['delivery', 'graph', 'node', 'to', 'rows', 'waiting', 'refused'];
  const remarks = deliveries.flatMap(({ id, reason, refusals }) => [
    ...(reason ? [`${id} has stopped: ${reason}`] : []),
    ...refusals.map(({ lines, reason }) => `${id} was refused: at ${lines}, ${reason}`),
  ]);
  return [formatTable(header, rows, [false, false, false, false, true, true, true]), ...remarks.map(printable)].join(
    '\n',
  );
}

async function deliverRows(target: string | undefined, flags: Flags): Promise<void> {
  if (target === undefined && (flags.update || flags.giveUpAll)) {
    throw new Mistake('bad-option', `${flags.update ? '--update' : '--give-up-all'} needs a graph or a delivery`, {
      hint: '`finishline deliver --list` shows the deliveries',
    });
  }
  const home = resolveHome(flags);
  const id = target !== undefined && DELIVERY_ID.test(target) ? target : undefined;
  const file = id === undefined ? target : flags.update ? await graphFileOfDelivery(id, home) : undefined;
  const graph = file === undefined ? undefined : await loadWithFlags(file, flags);
  const giveUp = flags.giveUpAll ? 'all' : flags.giveUp ? 'refused' : undefined;
  const result = await untilInterrupted((signal) =>
    deliver({ ...flags, home, graph, variables: flags.var, id, giveUp, signal }),
  );
  const { deliveries, diagnostics } = result;
  const hasWrongGraph = diagnostics.some((one) => graph?.diagnostics.includes(one));
  process.exitCode = hasWrongGraph ? 2 : holdsError(diagnostics) ? 1 : 0;

  printDiagnostics(diagnostics);
  if (flags.json) return console.log(JSON.stringify(deliveries, null, 2));
  if (deliveries.length === 0) return void (diagnostics.length > 0 || console.error('There is nothing to deliver.'));
  if (flags.list) return console.log(formatList(deliveries));
  for (const delivery of deliveries) {
    const gaveUp = `Gave up ${counted(delivery.givenUp ?? 0, 'row')} of the delivery ${delivery.id}`;
    console.error(giveUp ? gaveUp : printable(describeDelivery(delivery)));
  }
  if (undeliveredRows(deliveries) > 0) console.error(paint('red', `${describeUndelivered(deliveries)}.`));
}

export function registerDeliver(program: Command): void {
  const sending = ['retry', 'skip', 'update'];
  program
    .command('deliver')
    .description('send the rows that committed runs could not deliver')
    .argument('[graph-or-delivery]', 'only those of this graph file, or the delivery of this id')
    .addOption(
      new Option('--list', 'show what is left, and send nothing').conflicts([...sending, 'giveUp', 'giveUpAll']),
    )
    .option('--retry', 'also send the requests that the server has refused')
    .addOption(
      new Option('--skip', 'set aside the requests at which a delivery stopped, and send the rest').conflicts('retry'),
    )
    .option('--update', 'first take the URL, the headers, the login and the pace from the graph as it is now')
    .addOption(new Option('--give-up', 'drop the refused rows, and send nothing').conflicts(sending))
    .addOption(new Option('--give-up-all', 'drop the waiting rows too').conflicts(sending))
    .option('--json', 'print JSON')
    .addOption(variableOption())
    .addOption(homeOption())
    .addOption(clearanceOption())
    .action(deliverRows);
}

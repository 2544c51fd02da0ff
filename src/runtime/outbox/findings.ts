import { counted } from '../../core/diagnostics/counts.js';
import type { DeliveryReport } from '../../core/diagnostics/deliveries.js';
import type { Diagnostic } from '../../core/diagnostics/problems.js';

const waysOn = (id: string): string =>
  'they are kept, and `finishline deliver` or the next run sends them, before any later rows. Otherwise, add to ' +
  `\`finishline deliver ${id}\`:\n` +
  '  --update       if you have mended the URL or the login in the graph, or put in "refuseOn" a status that is about the rows\n' +
  '  --skip         to set aside the requests that have failed so far, and send the rest\n' +
  '  --give-up-all  to drop them';

/** Rows that were refused before this command are only a warning to `run`, or one bad row would fail every night. */
export function findingsOf(delivery: DeliveryReport, run?: string): Diagnostic[] {
  const { id, method, url, waiting, refused, refusals, reason, behind } = delivery;
  const isOwn = delivery.run === run;
  const node = isOwn ? delivery.node : undefined;
  const rowsOf = (count: number): string =>
    `${counted(count, 'row')}${isOwn ? '' : ` of "${delivery.graph}" (run ${delivery.run})`}`;
  const findings: Diagnostic[] = [];
  if (waiting > 0) {
    findings.push({
      severity: 'error',
      code: 'undelivered',
      node,
      message: `${rowsOf(waiting)} did not reach ${method} ${url}${reason ? `: ${reason}` : ''}`,
      hint: behind ? `they are kept, and follow once the rows of ${behind} are sent or set aside` : waysOn(id),
    });
  }
  if (refused > 0) {
    const unshown = refused - refusals.reduce((sum, { rows }) => sum + rows, 0);
    findings.push({
      severity: run === undefined || isOwn || delivery.newlyRefused > 0 ? 'error' : 'warning',
      code: 'refused',
      node,
      message: [
        `${method} ${url} has refused ${rowsOf(refused)}${waiting === 0 && reason ? `, and ${reason}` : ''}`,
        ...refusals.map((refusal) => `  ${refusal.lines}: ${refusal.reason}`),
        ...(unshown > 0 ? [`  and ${counted(unshown, 'more row')}, which \`finishline deliver --list\` shows`] : []),
      ].join('\n'),
      hint: `they are kept: \`finishline deliver ${id} --retry\` sends them again, and \`--give-up\` drops them`,
    });
  }
  return findings;
}

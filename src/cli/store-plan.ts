import { formatCount } from '../core/diagnostics/counts.js';
import { quote } from '../core/diagnostics/problems.js';
import { printable } from '../core/text/terminal-table.js';
import type { Sample, StorePlan } from '../objects/store/plan.js';

const signs = { added: '+', changed: '~', removed: '-' } as const;

const shown = (text: string | null): string => (text === null ? 'NULL' : quote(text));

const sampleLines = ({ change, key, source, differences }: Sample): string[] => [
  `${signs[change]} ${key}${source ? `  (${source})` : ''}`,
  ...differences.map(({ property, before, after }) => `    ${property}: ${shown(before)} → ${shown(after)}`),
];

function planLines(plan: StorePlan, detailed: boolean): string[] {
  const counts = (['added', 'changed', 'unchanged', 'removed'] as const).map(
    (name) => `${formatCount(plan[name])} ${name}`,
  );
  const details = [
    ...(plan.outranked ? [`claims that change, but not their objects: ${formatCount(plan.outranked)}`] : []),
    ...plan.definition.map((change) => `definition: ${change}`),
    ...plan.markings.map(({ from, to, objects }) => `marking ${from} → ${to}: ${formatCount(objects)}`),
    ...plan.brokenLinks.map(
      ({ property, target, rows, source }) =>
        `broken links from ${property} to ${target}: ${formatCount(rows)}, the first at ${source}`,
    ),
  ];
  if (detailed) details.push(...plan.samples.flatMap(sampleLines));
  if (detailed && plan.withheld > 0) details.push(`withheld from these samples: ${formatCount(plan.withheld)}`);
  const title = `${detailed ? 'Plan for' : 'Stored'} ${plan.ontology}: ${counts.join(', ')}`;
  return [title, ...details.map((line) => `  ${line}`)];
}

/** Empty when the run does not write to the store. */
export const formatStorePlan = (plans: readonly StorePlan[], { detailed }: { readonly detailed: boolean }): string =>
  plans
    .flatMap((plan) => planLines(plan, detailed))
    .map(printable)
    .join('\n');

import { counted, formatCount } from './counts.js';

/** A request that the server will not take. */
export interface Refusal {
  readonly rows: number;
  /** Where they come from, such as `in.csv:2-101`. */
  readonly lines: string;
  readonly reason: string;
}

/** What has become of the rows that one node of one run had to send. The numbers count rows. */
export interface DeliveryReport {
  readonly id: string;
  readonly run: string;
  readonly graph: string;
  readonly node: string;
  readonly method: string;
  /** Without its login and query. */
  readonly url: string;
  readonly rows: number;
  /** By this command. */
  readonly delivered: number;
  readonly waiting: number;
  /** All that are kept as refused, and those of them that this command sent. */
  readonly refused: number;
  readonly newlyRefused: number;
  /** By this command. */
  readonly givenUp?: number;
  /** The first few. */
  readonly refusals: readonly Refusal[];
  /** Why the delivery has stopped. */
  readonly reason?: string;
  /** The id of the delivery for which it waits, without having met the server. */
  readonly behind?: string;
}

/** Such as `Delivered 20 of 45 rows to POST https://example.com/: 25 waiting`. `run` is the one that is reported. */
export function describeDelivery(delivery: DeliveryReport, run?: string, isDry = false): string {
  const { method, url, rows, delivered, waiting, refused, givenUp = 0 } = delivery;
  if (isDry) return `Would deliver ${counted(rows, 'row')} to ${method} ${url}`;
  const share = `${delivered === rows ? '' : `${formatCount(delivered)} of `}${counted(rows, 'row')}`;
  const earlier = rows - delivered - waiting - refused - givenUp;
  const rest = Object.entries({ 'settled before': earlier, waiting, refused, 'given up': givenUp })
    .filter(([, count]) => count > 0)
    .map(([state, count]) => `${formatCount(count)} ${state}`);
  const whose = delivery.run === run ? '' : ` of run ${delivery.run}`;
  return `Delivered ${share}${whose} to ${method} ${url}${rest.length > 0 ? ` (${rest.join(', ')})` : ''}`;
}

export const undeliveredRows = (deliveries: readonly DeliveryReport[]): number =>
  deliveries.reduce((sum, { waiting, refused }) => sum + waiting + refused, 0);

/** Such as `25 rows are not delivered`. */
export function describeUndelivered(deliveries: readonly DeliveryReport[]): string {
  const rows = undeliveredRows(deliveries);
  return `${counted(rows, 'row')} ${rows === 1 ? 'is' : 'are'} not delivered`;
}

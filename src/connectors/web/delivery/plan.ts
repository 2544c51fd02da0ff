import { checkHeaderValues, type Destination, namesSecret, type QueuedRequest } from '../../../sdk/actions.js';
import { parseRecordsPath } from '../../../sdk/formats.js';
import {
  type BadRows,
  BadValue,
  type Batch,
  batchOfRows,
  type CheckContext,
  fileOf,
  isCredentialHeader,
  jsonOf,
  Mistake,
  sift,
  type StreamPlan,
} from '../../../sdk/index.js';
import { formatMegabytes, limits, rowsToJson } from '../../../sdk/values.js';
import { addressPart, bodyOf, headersPart, pairsPart } from '../request-parts.js';
import { encodeComponent } from '../urls.js';
import { type Packing, RequestPacker, type RowRequest } from './packer.js';

interface Given {
  readonly batch?: number;
  readonly body?: string;
  readonly records?: string;
  readonly pathParams?: object;
  readonly queryParams?: object;
  readonly headerParams?: object;
}

interface BodyPart {
  readonly contentType?: string;
  over(batch: Batch): (row: number) => QueuedRequest['body'];
}

const FIXED_TARGET = {};
/** As in `$login.token`. */
const PUBLISHED = /\$[\p{L}\p{N}_]+\./u;

const mistake = (message: string, param: string[], hint: string): Mistake =>
  new Mistake('invalid-parameter', message, { param, hint });

function packingOf({ batch, records }: Given): Packing | undefined {
  if (batch === undefined) {
    if (records === undefined) return undefined;
    throw mistake('"records" is the place of a batch', ['records'], 'set "batch", or shape each row with "body"');
  }
  const steps = records === undefined ? [] : parseRecordsPath(records).steps;
  if (steps.some((step) => typeof step !== 'string')) {
    throw mistake('"records" can hold only names here', ['records'], 'write it as in "data.items"');
  }
  const opening = steps.map((name) => `{${JSON.stringify(name)}:`).join('');
  return { rows: batch, opening: `${opening}[`, closing: `]${'}'.repeat(steps.length)}` };
}

function bodyPart(given: Given, { method, headers }: Destination, context: CheckContext): BodyPart {
  const expression = given.body === undefined ? undefined : context.expression(['body']);
  const isJson = given.batch !== undefined || !expression;
  if (isJson && /x-www-form-urlencoded|multipart|ndjson|jsonl|csv|xml/i.test(headers['content-type'] ?? '')) {
    throw mistake(
      `the rows are sent as JSON, not as ${headers['content-type']}`,
      ['headers'],
      'give a "body" and no "batch"',
    );
  }
  if (!expression) {
    const isAddressed = (given.pathParams ?? given.queryParams) !== undefined;
    if (method === 'DELETE' && given.batch === undefined && isAddressed) return { over: () => () => undefined };
    return {
      contentType: 'application/json',
      over(batch) {
        const texts = rowsToJson(batch);
        return (row) => texts[row];
      },
    };
  }
  const alone = bodyOf(expression, method, headers);
  const write = jsonOf(expression.type);
  return {
    contentType: isJson ? 'application/json' : alone.headers['content-type'],
    over(batch) {
      const valueAt = isJson ? expression.over(batch) : alone.over(batch);
      return (row) => {
        const value = valueAt(row) ?? null;
        if (value === null) throw new BadValue('"body" is NULL');
        return isJson ? write(value) : (value as QueuedRequest['body']);
      };
    },
  };
}

const unlessEmpty = <Fields extends object>(fields: Fields): Fields | undefined =>
  Object.keys(fields).length > 0 ? fields : undefined;

export function deliveryPlan(given: Given, destination: Destination, context: CheckContext): StreamPlan {
  const packing = packingOf(given);
  const address = addressPart(destination.url, given.pathParams, context);
  const query = pairsPart('queryParams', given.queryParams, context);
  const computed = headersPart(given.headerParams, context);
  const body = bodyPart(given, destination, context);
  const constants = (given.headerParams ? context.keys(['headerParams']) : [])
    .filter((_, at) => computed.expressions[at].columns.length === 0)
    .map((name) => name.toLowerCase());
  if ([...Object.keys(destination.headers), ...constants].includes('idempotency-key')) {
    throw mistake(
      'one "Idempotency-Key" for all requests would have the server drop all but the first',
      [constants.includes('idempotency-key') ? 'headerParams' : 'headers'],
      'leave it out, and each request gets its own; or compute it from columns in "headerParams"',
    );
  }
  const credentialNames = constants.filter(isCredentialHeader);
  const loginNames = (given.queryParams ? context.keys(['queryParams']) : []).filter((name, at) => {
    const { columns, text } = query.expressions[at];
    return namesSecret(name) && columns.length === 0 && PUBLISHED.test(text);
  });

  function targetsOver(batch: Batch): (row: number) => RowRequest['target'] {
    if ([address, query, computed].every(({ expressions }) => expressions.length === 0)) return () => FIXED_TARGET;
    const [pathAt, queryAt] = [address.valuesOver(batch), query.over(batch, (name) => !loginNames.includes(name))];
    const headersAt = computed.over(batch, (name) => !credentialNames.includes(name));
    return (row) => {
      const headers = headersAt(row);
      checkHeaderValues(headers);
      const pairs = queryAt(row).map((pair) => pair.map(encodeComponent).join('='));
      return { path: unlessEmpty(pathAt(row)), query: pairs.join('&') || undefined, headers: unlessEmpty(headers) };
    };
  }

  function requestsOver(batch: Batch): (row: number) => RowRequest {
    const [targetAt, bodyAt] = [targetsOver(batch), body.over(batch)];
    return (row) => {
      const content = bodyAt(row);
      if ((content?.length ?? 0) > limits.requestBytes) {
        throw new BadValue(`its request is larger than ${formatMegabytes(limits.requestBytes)}`);
      }
      return { target: targetAt(row), body: content, file: fileOf(batch, row), line: batch.origins.lines[row] };
    };
  }

  return {
    kind: 'ordered',
    schema: context.input,
    tracksOrigins: true,
    trace: 'rows',
    reads: given.body === undefined ? 'all' : 'asked',
    async run(run) {
      const noRow = batchOfRows(context.input, [context.input.map(() => null)], { file: '', lines: [0] });
      const credentials = computed.over(noRow, (name) => credentialNames.includes(name))(0);
      checkHeaderValues(credentials);
      const login = query.over(noRow, (name) => loginNames.includes(name))(0);
      for (const [name, text] of login) credentials[`?${name}`] = text;
      const queue = await run.outbox.open(destination, { contentType: body.contentType, credentials });
      const packer = new RequestPacker(packing);
      for await (const batch of run.input()) {
        const requestAt = requestsOver(batch);
        const bad: BadRows = new Map();
        for (let row = 0; row < batch.length; row++) {
          try {
            packer.add(requestAt(row));
          } catch (error) {
            if (!(error instanceof BadValue)) throw error;
            bad.set(row, error.message);
          }
        }
        for (const request of packer.takeFull()) await queue.add(request);
        await run.emit(sift(batch, batch, bad));
      }
      for (const request of packer.takeAll()) await queue.add(request);
      await queue.end();
    },
  };
}

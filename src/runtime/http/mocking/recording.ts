import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { PRIVATE_FILE } from '../../../core/disk/private-files.js';
import { Failure, messageOf, Mistake } from '../../../core/diagnostics/problems.js';
import { type HttpReply, type HttpRequest, isCredentialHeader } from '../../../sdk/services/http.js';
import type { Secrets } from '../../services/service.js';
import { type HttpMock, httpMockSchema } from './mock-schema.js';
import { conceal, digestOf } from '../privacy.js';
import { bodyTextOf, NoReply } from '../transport.js';

/** Each line of a recording is a mock. */
function lineOf(request: HttpRequest, outcome: HttpReply | NoReply, secrets: Secrets): string {
  const hide = (text: string): string => conceal(secrets.maskTokens(text), request, secrets);
  // An idempotency key is another in each run, so no replay would match it.
  const headers = Object.entries(request.headers ?? {}).filter(([name]) => name !== 'idempotency-key');
  // A credential that is no declared secret may be made from one. Its digest still tells two callers apart.
  const sent = headers.map(([name, value]) => [
    name,
    isCredentialHeader(name) && hide(value) === value ? digestOf(value) : value,
  ]);
  const mock: HttpMock = {
    url: request.url,
    method: request.method,
    requestHeaders: sent.length > 0 ? Object.fromEntries(sent) : undefined,
    requestBody: bodyTextOf(request),
    ...(outcome instanceof NoReply
      ? { error: outcome.kind, message: outcome.message }
      : {
          finalUrl: outcome.url === request.url ? undefined : outcome.url,
          status: outcome.status,
          headers: outcome.headers,
          body: outcome.body,
        }),
  };
  return `${JSON.stringify(mock, (_, value: unknown) => (typeof value === 'string' ? hide(value) : value))}\n`;
}

export interface Recorder {
  /** Exchanges are written in the order of these calls, so that two recordings of a run can be compared. */
  add(request: HttpRequest, reply: Promise<HttpReply>): void;
  close(): Promise<void>;
}

export function openRecorder(file: string, secrets: Secrets): Recorder {
  const failure = (error: unknown): Failure =>
    new Failure('cannot-record', `cannot write the recording ${file}: ${messageOf(error)}`);
  let descriptor: number;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // Replies may hold tokens. A file that was there keeps its mode unless it is changed.
    descriptor = fs.openSync(file, 'w', PRIVATE_FILE);
    if (fs.fstatSync(descriptor).isFile()) fs.fchmodSync(descriptor, PRIVATE_FILE);
  } catch (error) {
    throw failure(error);
  }

  let written = Promise.resolve();
  let problem: Failure | undefined;
  return {
    add(request, reply) {
      if (problem) throw problem;
      const settled = reply.catch((error: unknown) => (error instanceof NoReply ? error : undefined));
      written = written
        .then(() => settled)
        .then((outcome) => outcome && fs.writeFileSync(descriptor, lineOf(request, outcome, secrets)))
        .catch((error: unknown) => void (problem = failure(error)));
    },
    async close() {
      await written;
      fs.closeSync(descriptor);
      if (problem) throw problem;
    },
  };
}

export async function readRecording(file: string, secrets: Secrets): Promise<HttpMock[]> {
  const reveal = (_: string, value: unknown): unknown => (typeof value === 'string' ? secrets.reveal(value) : value);
  const mocks: HttpMock[] = [];
  const input = fs.createReadStream(file);
  let line = 0;
  try {
    for await (const text of createInterface({ input, crlfDelay: Infinity })) {
      line++;
      if (text.trim() !== '') mocks.push(httpMockSchema.parse(JSON.parse(text.trim(), reveal)));
    }
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, ' ') : messageOf(error);
    throw new Mistake('invalid-recording', `cannot read the recording ${file}${line ? `:${line}` : ''}: ${reason}`, {
      hint: 'make one with `finishline run GRAPH --record FILE`',
    });
  } finally {
    input.destroy();
  }
  return mocks;
}

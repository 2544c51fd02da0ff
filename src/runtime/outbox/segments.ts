import fs from 'node:fs/promises';
import { ifMissing } from '../../core/disk/operations.js';
import type { QueuedRequest } from '../../sdk/services/outbox.js';
import { replaceFile } from './delivery.js';
import type { Progress } from './progress.js';

/** One line of a segment. */
export interface StoredRequest extends Pick<QueuedRequest, 'rows' | 'lines'> {
  /** From 0. */
  readonly number: number;
  /** The environment variables that the references in `content` name, if there are any. */
  readonly secrets?: readonly string[];
  /** A `RequestContent`, with references in place of secrets. */
  readonly content: unknown;
}

export interface RequestContent extends Pick<QueuedRequest, 'path' | 'query' | 'headers'> {
  readonly text?: string;
  readonly base64?: string;
}

export async function readSegment(file: string): Promise<StoredRequest[]> {
  const text = (await fs.readFile(file, 'utf8').catch(ifMissing)) ?? '';
  return text.split('\n').flatMap((line) => (line === '' ? [] : (JSON.parse(line) as StoredRequest)));
}

export const replaceSegment = (file: string, requests: readonly StoredRequest[]): Promise<void> =>
  replaceFile(file, requests.map((request) => `${JSON.stringify(request)}\n`).join(''));

/** Deletes those of a segment's requests that will not be sent again. */
export async function prune(file: string, requests: readonly StoredRequest[], progress: Progress): Promise<void> {
  const kept = requests.filter(({ number }) => !progress.isSettled(number));
  if (kept.length === requests.length) return;
  await progress.flush();
  if (kept.length === 0) await fs.rm(file);
  else await replaceSegment(file, kept);
}

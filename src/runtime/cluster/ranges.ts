import fs from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { errorCode } from '../../data/problems.js';
import { type PackedJob, packJob } from '../portable-stage.js';
import type { Job } from '../stage-work.js';
import type { RangeJob, Task } from './protocol.js';

/** A partition that lies in a file goes as its place and checksum, and not as its bytes. */
export function entryOf(job: Job): Task[number] {
  if ('rows' in job || !job.partition.range) return packJob(job);
  const { bytes, detail, range } = job.partition;
  return { sequence: job.sequence, detail, ...range, length: bytes.length, checksum: crc32(bytes) };
}

/** The file is not here, or is not the one that was cut. */
export class OtherInput extends Error {}

async function readRanges(ranges: readonly RangeJob[]): Promise<PackedJob[]> {
  const [{ path, start: first }] = ranges;
  const block = Buffer.allocUnsafe(ranges.reduce((end, { start, length }) => Math.max(end, start + length), 0) - first);
  try {
    const file = await fs.open(path);
    await file.read(block, 0, block.length, first).finally(() => file.close());
  } catch (error) {
    throw errorCode(error) === undefined ? error : new OtherInput(path);
  }
  return ranges.map(({ sequence, detail, start, length, checksum }) => {
    const bytes = block.subarray(start - first, start - first + length);
    if (crc32(bytes) !== checksum) throw new OtherInput(path);
    return { sequence, partition: { bytes, detail } };
  });
}

/** The task with the bytes of every range. Ranges that follow each other are read at once. */
export async function withBytes(task: Task): Promise<PackedJob[]> {
  const jobs: PackedJob[] = [];
  let adjacent: RangeJob[] = [];
  for (const entry of [...task, undefined]) {
    const last = adjacent.at(-1);
    const range = entry && 'checksum' in entry ? entry : undefined;
    if (last && (range?.path !== last.path || range.start !== last.start + last.length)) {
      jobs.push(...(await readRanges(adjacent)));
      adjacent = [];
    }
    if (range) adjacent.push(range);
    else if (entry) jobs.push(entry as PackedJob);
  }
  return jobs;
}

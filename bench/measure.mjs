import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';

export const inProject = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
export const cli = inProject('dist/cli.js');

/** Generated inputs stay here between runs. */
export const folder = process.env.FINISHLINE_BENCH_FOLDER ?? path.join(os.tmpdir(), 'finishline-bench');
export const inFolder = (name) => path.join(folder, name);
export const remove = (...names) =>
  names.forEach((name) => fs.rmSync(inFolder(name), { recursive: true, force: true }));

/** Runs a whole process, and gives its seconds and what it printed on standard error. */
export function timed(command, args, { stdout = 'ignore' } = {}) {
  const started = performance.now();
  const env = { ...process.env, FINISHLINE_HOME: inFolder('home') };
  const child = spawn(command, args, { cwd: folder, env, stdio: ['ignore', stdout, 'pipe'] });
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      if (code === 0) resolve({ seconds: (performance.now() - started) / 1000, stderr });
      else reject(new Error(`${command} ${args.join(' ')} ended with ${code}\n${stderr}`));
    });
  });
}

/** Also gives the process's peak resident memory and its CPU time. */
export async function node(...args) {
  const { seconds, stderr } = await timed(process.execPath, ['--require', inProject('bench/usage.cjs'), ...args]);
  const [, kilobytes, microseconds] = /^usage (\d+) (\d+)$/m.exec(stderr);
  return { seconds, megabytes: kilobytes / 1024, cpuSeconds: microseconds / 1e6 };
}

export const variables = (values) => Object.entries(values).flatMap(([name, value]) => ['--var', `${name}=${value}`]);

/** Runs a graph, and also gives its report. */
export async function finishline(graph, values = {}, ...flags) {
  const result = await node(cli, 'run', graph, ...variables(values), '--report', 'report.json', ...flags);
  return { ...result, report: JSON.parse(fs.readFileSync(inFolder('report.json'), 'utf8')) };
}

/** Runs the contenders in turn, so that a slow spell hits all alike. Gives each one's median time and highest memory. */
export async function medians(contenders, rounds = 3) {
  const runs = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      // One contender must not pay for writing out what the last one left in the page cache.
      spawnSync('sync');
      runs[name].push(await contender());
    }
  }
  const summary = (results) => ({
    ...results.toSorted((left, right) => left.seconds - right.seconds)[rounds >> 1],
    megabytes: Math.max(...results.map(({ megabytes }) => megabytes)),
  });
  return Object.fromEntries(Object.entries(runs).map(([name, results]) => [name, summary(results)]));
}

/** Makes an input unless an earlier run has. `write` takes the path to write. */
export async function generated(name, write) {
  if (!fs.existsSync(inFolder(name))) {
    await write(inFolder(`${name}.part`));
    fs.renameSync(inFolder(`${name}.part`), inFolder(name));
  }
  return inFolder(name);
}

export const cinemaRows = (count) =>
  generated(`rows-${count}.csv`, (file) =>
    timed(process.execPath, [inProject('bench/generate.mjs'), String(count), file]),
  );

export async function md5Of(name) {
  const hash = createHash('md5');
  await pipeline(fs.createReadStream(inFolder(name)), hash);
  return hash.digest('hex');
}

export function show(name, { seconds, megabytes }) {
  console.log(
    `  ${name.padEnd(52)} ${seconds.toFixed(seconds < 1 ? 3 : 2).padStart(7)} s${megabytes ? `  ${megabytes.toFixed(0).padStart(5)} MB` : ''}`,
  );
}

/** Prints a figure beside its target, and makes the exit code say whether it holds. */
export function hold(name, figure, { least, most }) {
  const holds = least === undefined ? figure <= most : figure >= least;
  const target = least === undefined ? `at most ${most}` : `at least ${least}`;
  console.log(
    `  ${name.padEnd(52)} ${figure.toFixed(figure < 100 ? 2 : 0).padStart(7)}    ${target}: ${holds ? 'holds' : 'MISSED'}`,
  );
  if (!holds) process.exitCode = 1;
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';

/** Resolves once the process has printed `text`. */
export function printed(child, stream, text) {
  let output = '';
  return new Promise((resolve, reject) => {
    child[stream].on('data', (chunk) => (output += chunk).includes(text) && resolve());
    child.on('error', reject).on('exit', () => reject(new Error(`it ended without printing "${text}":\n${output}`)));
  });
}

export async function stop(child, signal = 'SIGKILL') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A redis-server of its own on loopback, with its append-only file in `folder`. */
export async function startRedis(folder, port) {
  port ??= await freePort();
  const settings = [
    '--bind',
    '127.0.0.1',
    '--port',
    String(port),
    '--dir',
    folder,
    '--appendonly',
    'yes',
    '--save',
    '',
  ];
  const child = spawn('redis-server', settings, { stdio: ['ignore', 'pipe', 'inherit'] });
  await printed(child, 'stdout', 'Ready to accept connections');
  return { child, port, url: `redis://127.0.0.1:${port}` };
}

export async function startWorker(cliFile, url, { threads = 1, env = {} } = {}) {
  const args = [cliFile, 'worker', '--queue', url, '--threads', String(threads)];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  await printed(child, 'stderr', 'Ready');
  return child;
}

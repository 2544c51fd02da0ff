// Preloaded into the command line. Numbers the steps from the taking of the commit's lock on, or from the step STOP_FROM, and sends the process
// STOP_WITH just before step STOP_AT. Without STOP_AT, it lists the steps on standard output, each with a
// digest of the project's files.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import Libsql from 'libsql';
import { watchDisk } from './disk-operations.js';

const { STOP_FROM = 'create commit-', STOP_AT, STOP_WITH = 'SIGKILL' } = process.env;
let count;

function digestOfFiles() {
  const files = fs.readdirSync('.', { recursive: true }).map((name) => {
    const stats = fs.lstatSync(name, { throwIfNoEntry: false });
    return stats?.isFile() ? [name, stats.size, stats.mtimeMs, stats.mode] : name;
  });
  return createHash('sha256').update(JSON.stringify(files)).digest('hex');
}

function step(description) {
  if (description.startsWith(STOP_FROM)) count ??= 0;
  if (count === undefined) return;
  if (STOP_AT === undefined) fs.writeSync(1, `${description}\t${digestOfFiles()}\n`);
  else if (count++ === Number(STOP_AT)) process.kill(process.pid, STOP_WITH);
}

function watchCalls(prototype, method, describe) {
  const original = prototype[method];
  prototype[method] = function (...args) {
    step(describe(...args));
    return original.apply(this, args);
  };
}

/** The functions of a native module are read-only, so those who load it later get a copy. */
function writableDuckdb() {
  const require = createRequire(import.meta.url);
  const bindings = require('@duckdb/node-bindings');
  const copy = Object.fromEntries(Object.getOwnPropertyNames(bindings).map((name) => [name, bindings[name]]));
  require.cache[require.resolve('@duckdb/node-bindings')].exports = copy;
  return copy;
}

const statementStep = (engine, sql) => `${engine} ${(sql.text ?? sql).trim().split(/\s+/, 3).join(' ')}`;

const watchStatements = (engine, prototype, method) =>
  watchCalls(prototype, method, (sql) => statementStep(engine, sql));

// A kill cannot tell a flush from the operation after it, since the system keeps what was written.
watchDisk((operation, file) => operation !== 'flush' && step(`${operation} ${path.basename(file)}`));
watchStatements('sqlite', Libsql.prototype, 'exec');
watchCalls(writableDuckdb(), 'query', (_, sql) => statementStep('duckdb', sql));
const graph = fs.readFileSync('graph.json', 'utf8');
if (graph.includes('mysql:')) watchStatements('mysql', (await import('mysql2')).default.Connection.prototype, 'query');
if (graph.includes('s3:') && graph.includes('sftp:')) {
  // The moments at which a remote file appears.
  const { S3 } = await import('@aws-sdk/client-s3');
  const { SFTP } = (await import('ssh2/lib/protocol/SFTP.js')).default;
  watchCalls(S3.prototype, 'completeMultipartUpload', () => 's3 complete');
  watchCalls(SFTP.prototype, 'ext_openssh_rename', () => 'sftp rename');
}
if (graph.includes('postgres:')) {
  watchStatements('postgres', (await import('pg')).default.Client.prototype, 'query');
}

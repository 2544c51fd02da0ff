import { subscribe } from 'node:diagnostics_channel';
import { Command, CommanderError } from 'commander';
import { errorCode, Mistake } from '../core/diagnostics/problems.js';
import { builtins } from '../builtins.js';
import { WAITING_CHANNEL } from '../core/disk/waiting.js';
import { recover } from '../runtime/commit/index.js';
import { connectorLoader } from '../runtime/services/connectors.js';
import { stoppedBy } from '../runtime/stopped.js';
import { version } from '../version.js';
import { registerCheck } from './commands/check.js';
import { registerDeliver } from './commands/deliver.js';
import { registerDraw } from './commands/draw.js';
import { registerExplain } from './commands/explain.js';
import { registerInit } from './commands/init.js';
import { registerReference } from './commands/reference.js';
import { registerTest } from './commands/test.js';
import { registerEval } from './commands/eval.js';
import { registerPreview } from './commands/preview.js';
import { registerRun } from './commands/run.js';
import { registerState } from './commands/state.js';
import { registerServe } from './commands/serve.js';
import { registerStore } from './commands/store.js';
import { registerStudio } from './commands/studio.js';
import { registerToken } from './commands/token.js';
import { registerWorker } from './commands/worker.js';
import { printDiagnostics } from './diagnostics.js';
import { refuseUrlsAsPaths, resolveHome } from './options.js';

const commands = [
  registerInit,
  registerCheck,
  registerPreview,
  registerRun,
  registerDeliver,
  registerTest,
  registerExplain,
  registerDraw,
  registerReference,
  registerEval,
  registerState,
  registerStore,
  registerServe,
  registerToken,
  registerStudio,
  registerWorker,
];

const program = new Command('finishline')
  .description('Runs JSON graphs of actions, and commits files and objects only at the finish line.')
  .version(version)
  .showHelpAfterError('(add --help to see how it is used)')
  .exitOverride()
  .hook('preAction', async (_, command) => {
    refuseUrlsAsPaths(command.optsWithGlobals());
    // A run does this itself, and a worker has no home.
    if (['run', 'preview', 'worker'].includes(command.name())) return;
    for (const line of await recover(resolveHome(command.optsWithGlobals()), connectorLoader(builtins())))
      console.error(line);
  });

for (const register of commands) register(program);

subscribe(WAITING_CHANNEL, (message) => {
  console.error(`Waiting for another run or program, which has locked ${(message as { file: string }).file}`);
});

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on('error', (error) => {
  if (errorCode(error) !== 'EPIPE') process.exitCode = 1;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (errorCode(error) !== 'EPIPE') {
    printDiagnostics([stoppedBy(error).diagnostic]);
    process.exitCode = error instanceof Mistake ? 2 : 1;
  }
});

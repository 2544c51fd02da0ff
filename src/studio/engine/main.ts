// The child process in which the studio loads graphs. Users' code cannot stall the server from here, and a new
// process is the only way to import an edited plugin again.
import { parse } from 'jsonc-parser';
import { loadGraph } from '../../index.js';
import { masked } from '../../runtime/check.js';
import { secretsOf } from '../../runtime/services/secrets.js';
import { stoppedBy } from '../../runtime/stopped.js';
import { analyse } from './analyse.js';
import { catalog } from './catalog.js';
import { closeCalls } from './close-calls.js';
import { draftOntology } from './draft-ontology.js';
import { lineage } from './lineage.js';
import { profile } from './profile.js';
import { rows } from './rows.js';
import { run } from './run.js';
import { samples } from './samples.js';
import type { FromEngine, TaskContext, TaskName, ToEngine } from './task.js';

const tasks: Record<TaskName, (context: TaskContext, request: never) => Promise<unknown>> = {
  analyse,
  catalog,
  lineage,
  rows,
  samples,
  profile,
  closeCalls,
  draftOntology,
  run,
};

const running = new Map<number, AbortController>();

// The callback takes the error of a channel that has just closed.
const send = (message: FromEngine): void => void process.send?.(message, () => {});

function exitIfIdle(): void {
  if (!process.connected && running.size === 0) process.exit();
}

async function perform({ id, name, request, settings }: Extract<ToEngine, { name: TaskName }>): Promise<void> {
  const controller = new AbortController();
  running.set(id, controller);
  const { home, clearance } = settings;
  let secrets = secretsOf([]);
  try {
    const declared: unknown = (parse(request.text) as { variables?: unknown } | undefined)?.variables;
    const given = Object.entries({ ...settings.variables, ...request.variables });
    const variables = Object.fromEntries(given.filter(([key]) => Object.hasOwn(declared ?? {}, key)));
    const graph = await loadGraph(request.file, { text: request.text, codeTexts: request.codeTexts, variables });
    secrets = secretsOf(graph.secrets);
    const context: TaskContext = {
      graph,
      options: { home, clearance, signal: controller.signal },
      mask: secrets.mask,
      emit: (event) => send({ id, type: 'event', event }),
    };
    send({ id, type: 'answer', answer: await tasks[name](context, request as never) });
  } catch (error) {
    send({ id, type: 'error', diagnostic: masked(stoppedBy(error).diagnostic, secrets) });
  } finally {
    running.delete(id);
    exitIfIdle();
  }
}

process.on('message', (message: ToEngine) => {
  if (message.name === 'abort') running.get(message.id)?.abort();
  else void perform(message);
});

process.on('disconnect', () => {
  for (const controller of running.values()) controller.abort();
  exitIfIdle();
});

// Ctrl-C reaches the whole process group, and the server then ends this process in good order.
process.on('SIGINT', () => {});

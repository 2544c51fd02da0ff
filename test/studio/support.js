import fs from 'node:fs';
import path from 'node:path';
import { project, root } from '../support/project.js';

/** A scratch project with the cinema samples. */
export function cinemaProject() {
  const made = project();
  for (const name of ['graphs/poi-cinema.json', 'graphs/cinema-communes.json', 'ontologies', 'fixtures']) {
    fs.cpSync(path.join(root, name), made.at(name), { recursive: true });
  }
  return made;
}

/** Call in a `describe`. Gives `serve(project, options)`, which starts a studio that lasts until the test ends. */
export function useStudios() {
  const studios = [];
  afterEach(() => Promise.all(studios.splice(0).map((studio) => studio.close())));

  return async function serve({ folder, home, read }, options) {
    const { startStudio } = await import('../../src/studio/server/index.ts');
    const studio = await startStudio({ folder, home, ...options });
    studios.push(studio);
    const { origin, searchParams } = new URL(studio.url);
    const api = `${origin}/${searchParams.get('token')}/api`;

    async function post(name, request = {}, signal) {
      const response = await fetch(`${api}/${name}`, { method: 'POST', body: JSON.stringify(request), signal });
      return { status: response.status, body: await response.json() };
    }

    async function call(name, request) {
      const { status, body } = await post(name, request);
      if (status !== 200) throw new Error(`${name}: ${body.message}`);
      return body;
    }

    /** The first event, earlier or to come, that `isWanted` accepts. */
    async function event(isWanted) {
      let text = '';
      for await (const piece of (await fetch(`${api}/events`)).body.pipeThrough(new TextDecoderStream())) {
        const lines = (text + piece).split('\n');
        text = lines.pop();
        const events = lines.filter((line) => line.startsWith('data: ')).map((line) => JSON.parse(line.slice(6)));
        if (events.some(isWanted)) return events.find(isWanted);
      }
    }

    const ask = (name, file, request) => call(name, { file, text: read(file), ...request });
    return { ...studio, api, post, call, ask, event };
  };
}

import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { chromium } from 'playwright-core';
import { printed, stop } from '../support/cluster.js';

export const PATIENCE = Number(process.env.FINISHLINE_TEST_PATIENCE ?? 45_000);

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function browserPath(variable, names) {
  const onPath = names.flatMap((name) =>
    process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)),
  );
  const found = process.env[variable] ?? onPath.find((file) => fs.existsSync(file));
  if (!found) throw new Error(`install ${names[0]}, or name it in ${variable}`);
  return found;
}

export const launch = () =>
  chromium.launch({
    executablePath: browserPath('FINISHLINE_TEST_CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']),
    args: FLAGS,
  });

/** Waits for a studio that has been started, and gives its address. */
export async function addressOf(child) {
  let url = '';
  child.stdout.on('data', (text) => (url += text));
  await printed(child, 'stdout', '\n');
  return url.trim();
}

/** Tries `check` until it passes. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * Call in a `describe`. Gives `open(project, fragment, flags)`, which starts `finishline studio` there and gives its
 * page, with the process as `studio`. A test fails if the page throws, breaks its Content-Security-Policy, or asks another server for anything.
 */
export function usePages() {
  let browser;
  const opened = [];
  before(async () => (browser = await launch()));
  after(() => browser?.close());
  afterEach(async () => {
    for (const { context, child, faults } of opened.splice(0)) {
      await context.close();
      await stop(child, 'SIGTERM');
      expect(faults).to.eql([]);
    }
  });

  return async function open(project, fragment = '', flags = []) {
    const { child } = project.start(['studio', ...flags]);
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
    const faults = [];
    opened.push({ context, child, faults });
    const url = await addressOf(child);

    const page = await context.newPage();
    const origins = [url, ...flags].filter((text) => URL.canParse(text)).map((text) => new URL(text).origin);
    page.setDefaultTimeout(PATIENCE);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => origins.includes(new URL(request.url()).origin) || faults.push(request.url()));
    await page.goto(`${url}#${fragment}`);
    return Object.assign(page, { studio: child });
  };
}

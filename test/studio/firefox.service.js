// Playwright drives only its own build of Firefox, so Puppeteer drives the system's.
import { expect } from 'chai';
import puppeteer from 'puppeteer-core';
import { stop } from '../support/cluster.js';
import { addressOf, browserPath, PATIENCE } from './browser.js';
import { cinemaProject } from './support.js';

describe('the studio in Firefox', function () {
  this.timeout(240_000);
  let browser, studio;
  after(() => Promise.all([browser?.close(), studio && stop(studio, 'SIGTERM')]));

  it('previews, edits and runs the cinema graph, and shows its objects on the map', async () => {
    const own = cinemaProject();
    studio = own.start(['studio']).child;
    const url = await addressOf(studio);
    const executablePath = browserPath('FINISHLINE_TEST_FIREFOX', ['firefox-esr', 'firefox']);
    browser = await puppeteer.launch({
      browser: 'firefox',
      executablePath,
      defaultViewport: { width: 1440, height: 900 },
      timeout: 2 * PATIENCE,
    });
    const page = await browser.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.setDefaultTimeout(PATIENCE);
    const click = (selector) => page.locator(selector).click();

    await page.goto(`${url}#graph=graphs/poi-cinema.json`);
    await click('[aria-label="Node derive"]');
    await click('[aria-label="columns NAME"]');
    await page.keyboard.down('Control');
    await page.keyboard.press('a');
    await page.keyboard.up('Control');
    await page.keyboard.type('upper(com_nom)');
    await page.waitForSelector('td ::-p-text(VALBRUME)');
    await click('button::-p-text(Save and run)');
    await click('.outcome a::-p-text(POI-CINEMA)');
    expect(own.read('graphs/poi-cinema.json')).to.include('"NAME": "upper(com_nom)"');
    await click('[role=tab]::-p-text(Map)');
    await page.waitForSelector('::-p-text(8 objects on the map)');
    expect(faults).to.eql([]);
  });
});

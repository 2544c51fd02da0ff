// What a user finds and does on the studio's page.
export const node = (page, id) => page.getByLabel(`Node ${id}`, { exact: true });
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const field = (page, name) => page.getByLabel('Settings').getByLabel(name, { exact: true });
export const countOn = (page, source, target) => page.locator(`[data-line="${source} ${target}"]`).innerText();
export const succeeded = (page) => page.getByRole('heading', { name: 'Succeeded' }).waitFor();

export async function save(page) {
  await page.keyboard.press('Control+s');
  await button(page, 'Saved').waitFor();
}

export async function add(page, search, id) {
  await page.keyboard.press('Control+k');
  await page.getByLabel('Search actions').fill(search);
  await page.getByRole('dialog').getByRole('option').first().waitFor();
  await page.keyboard.press('Enter');
  await node(page, id).waitFor();
}

export const heading = (page, name) => page.getByRole('heading', { name });
export const tab = (page, name) => page.getByRole('tab', { name });

/** Selects a node, and waits until its form has the parameters. */
export async function choose(page, id) {
  await node(page, id).click();
  await page.getByLabel('Settings').locator('summary', { hasText: 'More' }).first().waitFor();
}

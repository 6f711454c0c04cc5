import { expect, test } from 'vitest';
import { TABS } from './editor.ts';
import { useBrowser } from './fixture.ts';
import { fitClinicStudy, fitConstantEffectStudy } from './studies.ts';

const { openPanel } = useBrowser();

test('with no evidence of heterogeneity, no tab presents anybody as a responder', async () => {
  const editor = await openPanel();
  await editor.show(fitConstantEffectStudy().result);
  const readText = () => editor.page.getByRole('main').innerText();
  expect(await readText()).not.toContain('Top moderators');
  for (const tab of ['Summary', 'Score functions', 'Decide']) {
    await editor.openTab(tab);
    expect(await readText(), tab).toContain(
      'No difference in the effect between rows was detected',
    );
  }
  await editor.page.getByRole('radio', { name: 'Higher is better' }).check();
  expect(await readText()).toContain('Treat everybody');
  await editor.page.getByRole('spinbutton', { name: /^Cost/ }).fill('2');
  expect(await readText()).not.toMatch(/Treat where|best rule tried/);
});

test('a fit-only result says what it lacks', async () => {
  const editor = await openPanel();
  await editor.show(fitClinicStudy('--estimator', 'bayesian-gam', '--fit-only').result);
  for (const tab of TABS) {
    await editor.openTab(tab);
    const expected = tab === 'Score functions' ? 'has not been tested' : '(fit only)';
    expect(await editor.page.getByRole('main').innerText(), tab).toContain(expected);
  }
});

test('the Score functions tab names its model, and shows the other on request', async () => {
  const editor = await openPanel();
  await editor.show(fitConstantEffectStudy().result);
  await editor.openTab('Score functions');
  const main = editor.page.getByRole('main');
  expect(await main.innerText()).toContain('come from Bayesian GAM');
  await editor.page.getByRole('radio', { name: 'ICNN' }).check();
  expect(await main.innerText()).toContain('come from ICNN');
});

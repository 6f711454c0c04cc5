import { expect, test } from 'vitest';
import { Random } from '../../src/engine/numeric/random.ts';
import { TABS } from './editor.ts';
import { useBrowser } from './fixture.ts';
import { fitStudy } from './studies.ts';

const { openPanel } = useBrowser();

test('an A/B/n test without covariates fills every tab, and gives advice within a budget', async () => {
  const random = new Random(1);
  const lines = Array.from({ length: 6000 }, () => {
    const arm = random.integer(3);
    return `${arm},${Number(random.uniform() < [0.1, 0.11, 0.2][arm])}`;
  });
  const text = ['t,y', ...lines].join('\n');
  const flags = ['--treatment', 't', '--outcome', 'y', '--allocation', '0=2,1=1,2=1'];
  const editor = await openPanel();
  await editor.show(fitStudy('abn', text, ...flags).result);
  const readText = () => editor.page.getByRole('main').innerText();
  for (const expected of ['Sample ratio mismatch', 'Odds ratio', 'Risk with 0', '2 against 1'])
    expect(await readText()).toContain(expected);
  for (const tab of TABS) {
    await editor.openTab(tab);
    expect(await readText(), tab).not.toMatch(/run ended|undefined|NaN/);
  }
  await editor.page.getByRole('radio', { name: 'Higher is better' }).check();
  await editor.page.getByRole('spinbutton', { name: /^Budget/ }).fill('25');
  expect(await readText()).toContain('Give 2 to a random 25% of the rows.');
  expect(editor.posted.at(-1)).toMatchObject({ inputs: { budget: 25 } });
});

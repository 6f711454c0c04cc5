import { describe, expect, test } from 'vitest';
import { formatFertiliserCsv, formatTrainingCsv } from '../../simulation/exposure-examples.ts';
import { findSeriousViolations } from './axe.ts';
import { TABS } from './editor.ts';
import { useBrowser } from './fixture.ts';
import { findLabelFaults } from './labels.ts';
import { fitStudy } from './studies.ts';

const { openPanel } = useBrowser();

async function showStudy(name, csv, flags) {
  const { result } = fitStudy(name, csv, ...flags.split(' '), '--estimator', 'bayesian-gam');
  const editor = await openPanel({ width: 360, height: 4000 });
  await editor.show(result);
  return editor;
}

async function expectLegibleTabs(editor) {
  for (const tab of TABS) {
    await editor.openTab(tab);
    expect.soft(await findLabelFaults(editor.page), tab).toEqual([]);
  }
  await editor.openTab('Summary');
  expect(await findSeriousViolations(editor.page)).toEqual([]);
}

describe('an instrument', () => {
  test('shows who complies, on legible tabs', async () => {
    const editor = await showStudy(
      'training',
      formatTrainingCsv(1000, 1),
      '--treatment attended --outcome earnings --instrument invited',
    );
    await expectLegibleTabs(editor);
    const text = await editor.page.locator('#app').innerText();
    expect(text).toMatch(/Share who comply \(first stage\)\s+5\d/);
    expect(text).toContain('Compliers against all rows');
  });

  test('that moves nothing gives no headline number', async () => {
    const editor = await showStudy(
      'weak',
      formatTrainingCsv(300, 1).replace('has_children', 'coin'),
      '--treatment invited --outcome earnings --instrument coin --exclude attended',
    );
    expect(await editor.page.locator('.headline').innerText()).toContain('unbounded');
    expect(await editor.page.locator('.answer').innerText()).not.toContain('95% interval −');
    await expectLegibleTabs(editor);
  });
});

test('the best dose falls as its cost rises, on legible tabs', async () => {
  const editor = await showStudy(
    'fertiliser',
    formatFertiliserCsv(1000, 1),
    '--treatment nitrogen_kg --outcome yield_t',
  );
  await expectLegibleTabs(editor);
  const { page } = editor;
  await editor.openTab('Decide');
  await page.getByRole('radio', { name: 'Higher is better' }).check();
  const readBestDose = async (cost) => {
    await page.getByLabel(/^Cost per unit/).fill(cost);
    return Number(/\d+/.exec(await page.locator('.recommendation strong').innerText())[0]);
  };
  // The average gain is about 4.7 (1 − exp(−dose / 70)), whose slope is 0.025 at 69.
  expect(await readBestDose('0')).toBeGreaterThan(150);
  expect(Math.abs((await readBestDose('0.025')) - 69)).toBeLessThan(25);
  expect(await findLabelFaults(page)).toEqual([]);
});

import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { getTemporaryPath } from '../../bench/files.ts';
import { TABS, type MockEditor } from './editor.ts';
import { useBrowser } from './fixture.ts';
import { findLabelFaults, installLabelAudit, readCanvasText } from './labels.ts';
import {
  fitLongNameStudy,
  fitSubscriptionStudy,
  LONG_NAMES,
  runCli,
  SITES,
  type FittedStudy,
} from './studies.ts';

const { openPanel, newPage } = useBrowser();
const studies: Record<string, FittedStudy> = {};
beforeAll(() => {
  studies['long names'] = fitLongNameStudy();
  studies.subscriptions = fitSubscriptionStudy();
});

const removeSpaces = (text: string) => text.replace(/\s/g, '');

/** Opens what a tab hides at first, and draws the charts that wait until they are in view. */
async function revealContent(editor: MockEditor, tab: string): Promise<void> {
  const { page } = editor;
  if (tab === 'Decide') await page.getByRole('radio', { name: 'Higher is better' }).check();
  for (const summary of await page.locator('details:not([open]) summary').all())
    await summary.click();
  await editor.waitForPaint();
  while ((await page.locator('chart-frame:empty').count()) > 0) {
    await page.evaluate(`document.querySelector('chart-frame:empty')?.scrollIntoView()`);
    await editor.waitForPaint();
  }
  await page.evaluate('scrollTo(0, 0)');
}

describe.each(['long names', 'subscriptions'])('%s', (name) => {
  test.each([360, 700, 1400])(
    'no label is clipped, overlaps or repeats at %i px',
    async (width) => {
      const editor = await openPanel({ width });
      const { page } = editor;
      await editor.show(studies[name].result);
      for (const tab of TABS) {
        await editor.openTab(tab);
        await revealContent(editor, tab);
        expect.soft(await findLabelFaults(page), tab).toEqual([]);
      }
      await editor.openTab('Score functions');
      await page.getByRole('radio', { name: /^Prognostic/ }).check();
      await revealContent(editor, 'Score functions');
      expect.soft(await findLabelFaults(page), 'prognostic scores').toEqual([]);
      await page
        .getByRole('button', { name: /^Enlarge/ })
        .first()
        .click();
      await editor.waitForPaint();
      expect.soft(await findLabelFaults(page), 'an enlarged chart').toEqual([]);
    },
  );

  test('both layouts of the tree print every rule in full', async () => {
    const editor = await openPanel({ width: 1400 });
    await editor.show(studies[name].result);
    await editor.openTab('Partition');
    const { nodes } = studies[name].result.contrasts[0].tree!;
    expect(nodes.length).toBeGreaterThan(8);
    for (const layout of ['Diagram', 'Outline']) {
      await editor.page.getByRole('radio', { name: layout }).check();
      await editor.page.getByRole('button', { name: /^Fit the tree/ }).click();
      const text = removeSpaces((await editor.page.getByRole('tree').textContent())!);
      for (const { edge } of nodes.slice(1)) expect(text, layout).toContain(removeSpaces(edge));
      expect(await findLabelFaults(editor.page), layout).toEqual([]);
    }
  });

  test('the printed report is legible', async () => {
    const path = getTemporaryPath('legibility.html');
    runCli('report', studies[name].resultPath, '--out', path, '--better', 'lower');
    const page = await newPage();
    await installLabelAudit(page);
    // The width of A4 within the report's margins.
    await page.setViewportSize({ width: 703, height: 1000 });
    await page.emulateMedia({ media: 'print' });
    await page.goto(pathToFileURL(path).href);
    await page.getByRole('tree').waitFor();
    expect(await findLabelFaults(page)).toEqual([]);
    await page.close();
  });
});

test.each([
  ['long names', LONG_NAMES.site],
  ['subscriptions', 'state'],
])('at 360 px the chart of %s names every level of %s', async (name, covariate) => {
  const { result } = studies[name];
  const editor = await openPanel({ width: 360 });
  await editor.show(result);
  await editor.openTab('Score functions');
  await revealContent(editor, 'Score functions');
  const canvas = editor.page.getByRole('img', { name: `Shift in the effect, by ${covariate}.` });
  const { levels } = result.features.filter((feature) => feature.kind === 'categorical')[0];
  expect(levels.length).toBeGreaterThanOrEqual(SITES.length);
  expect(await readCanvasText(canvas)).toEqual(expect.arrayContaining(levels));
});

test('a year has no separator, on the axis or in the table', async () => {
  const editor = await openPanel();
  await editor.show(studies['long names'].result);
  await editor.openTab('Score functions');
  await editor.page.getByRole('button', { name: `Enlarge ${LONG_NAMES.year}` }).click();
  const dialog = editor.page.getByRole('dialog');
  await dialog.getByRole('button', { name: /^Table of/ }).click();
  await expect
    .poll(() => readCanvasText(dialog.locator('canvas')), { timeout: 10_000 })
    .toContain('2010');
  expect(await dialog.locator('.table td:first-child').allInnerTexts()).toContain('2010');
});

test('the audit reports each kind of fault', async () => {
  const editor = await openPanel({ width: 360 });
  await editor.show(studies.subscriptions.result);
  await editor.page.evaluate(`{
    const context = document.querySelector('canvas').getContext('2d');
    context.textAlign = 'left';
    for (const [x, y] of [[-9, 20], [40, 60], [40, 58]]) context.fillText('probe', x, y);
    const paragraph = document.querySelector('.headline');
    paragraph.textContent = '1,234,567';
    paragraph.style.width = '30px';
    document.querySelector('h1').style.marginLeft = '-50px';
  }`);
  expect((await findLabelFaults(editor.page)).join('\n')).toMatch(
    /"Effect of " is clipped.*breaks across lines.*"probe" is clipped.*"probe" overlaps "probe".*"probe" appears twice/s,
  );
});

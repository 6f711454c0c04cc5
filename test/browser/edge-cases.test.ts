import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { getTemporaryPath } from '../../bench/files.ts';
import { describeHeadline } from '../../src/schema/wording.ts';
import { findSeriousViolations } from './axe.ts';
import { findLabelFaults } from './labels.ts';
import { TABS, collectErrors } from './editor.ts';
import { pollUntil, useBrowser } from './fixture.ts';
import { fitEdgeCaseStudy, runCli, UNSAFE_NAMES, type FittedStudy } from './studies.ts';

const { openPanel, newPage } = useBrowser();
const INJECTED = '#app :is(img, script, i), .headline b';
let study: FittedStudy;
beforeAll(() => {
  study = fitEdgeCaseStudy();
});

describe('the panel', () => {
  test('shows markup and long names as text, within 420 px', async () => {
    const editor = await openPanel({ width: 420 });
    await editor.show(study.result);
    for (const tab of TABS) {
      await editor.openTab(tab);
      expect(await editor.page.locator(INJECTED).count(), tab).toBe(0);
      expect(await findLabelFaults(editor.page), tab).toEqual([]);
    }
    for (const name of [UNSAFE_NAMES.markup, UNSAFE_NAMES.script, '__proto__'])
      expect(await editor.page.getByLabel(name, { exact: true }).count()).toBe(1);
  });

  test('switches between contrasts, in percentage points, with a heat map for a pair', async () => {
    const { result } = study;
    const editor = await openPanel();
    await editor.show(result);
    for (const index of [1, 0, result.contrasts.findIndex(({ treated }) => treated === '@high')]) {
      await editor.page.getByRole('combobox', { name: 'Contrast' }).selectOption({ index });
      const headline = await editor.page.locator('.headline').innerText();
      expect(headline).toBe(describeHeadline(result, result.contrasts[index]));
      expect(headline).toContain('percentage points');
    }
    await editor.openTab('Score functions');
    expect(await editor.page.getByRole('img', { name: / × / }).count()).toBeGreaterThan(0);
  });

  test('exports no live formula, under a plain file name', async () => {
    const editor = await openPanel();
    await editor.show(study.result);
    await editor.openTab('Score functions');
    await editor.page.getByRole('radio', { name: /^Moderating/ }).check();
    for (const fold of await editor.page.locator('summary').all()) await fold.click();
    await editor.page.getByRole('button', { name: 'Enlarge __proto__' }).click();
    await editor.page
      .getByRole('dialog')
      .getByRole('button', { name: /as CSV$/ })
      .click();
    await pollUntil(() => editor.posted.at(-1)).toMatchObject({
      fileName: expect.stringMatching(/^[a-z\d-]+\.csv$/),
      content: expect.stringContaining("\n'=1+1,"),
    });
  });
});

test('the report holds every view of every contrast, names no path, and asks nothing of the network', async () => {
  const path = getTemporaryPath('report.html');
  runCli('report', study.resultPath, '--out', path);
  expect(readFileSync(path, 'utf8')).not.toContain(dirname(path));

  const page = await newPage();
  const errors = await collectErrors(page);
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  const { href } = pathToFileURL(path);
  await page.goto(href);
  await page.getByRole('tree').last().waitFor();

  const chapters = study.result.contrasts.flatMap(({ treated }) =>
    TABS.map((tab) => `${tab}: ${treated} against none`),
  );
  expect(await page.getByRole('heading', { level: 2 }).allInnerTexts()).toEqual([
    ...chapters,
    'Methods',
  ]);
  expect(await page.locator('canvas').count()).toBe(await page.locator('chart-frame').count());
  expect(await page.locator('.methods').innerText()).toContain(UNSAFE_NAMES.script);
  expect(await page.locator(INJECTED).count()).toBe(0);
  expect(await findSeriousViolations(page)).toEqual([]);
  expect(requests).toEqual([href]);

  const download = page.waitForEvent('download');
  await page
    .getByRole('button', { name: /as PNG$/ })
    .first()
    .click();
  expect(readFileSync(await (await download).path()).toString('latin1', 1, 4)).toBe('PNG');
  expect(errors).toEqual([]);
});

import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { getTemporaryPath } from '../../bench/files.ts';
import { formatRolloutCsv } from '../../simulation/rollout.ts';
import { TABS } from './editor.ts';
import { captureExport, useBrowser } from './fixture.ts';
import { findLabelFaults } from './labels.ts';
import { fitStudy, runCli } from './studies.ts';

const { openPanel, newPage } = useBrowser();
let study;
beforeAll(() => {
  const flags =
    '--treatment loyalty_card --outcome sales --unit store --period quarter --estimator bayesian-gam';
  study = fitStudy('rollout', formatRolloutCsv(200, 1), ...flags.split(' '));
});

test('every tab shows a panel analysis, and its charts export', async () => {
  const editor = await openPanel({ width: 700 });
  await editor.show(study.result);
  for (const tab of TABS) {
    await editor.openTab(tab);
    await editor.waitForPaint();
    expect.soft(await findLabelFaults(editor.page), tab).toEqual([]);
    expect.soft(await editor.page.locator('body').innerText(), tab).not.toMatch(/NaN|undefined/);
  }
  await editor.openTab('Summary');
  const { bytes } = await captureExport(editor, 'Export Event study as CSV');
  expect(bytes.toString().trim().split('\n')).toHaveLength(
    1 + study.result.contrasts[0].eventStudy.length,
  );
});

test('the report has the trends, the event study and the method', async () => {
  const path = getTemporaryPath('rollout.html');
  runCli('report', study.resultPath, '--out', path);
  const page = await newPage();
  await page.goto(pathToFileURL(path).href);
  await page.getByRole('heading', { name: 'Event study' }).waitFor();
  expect(await page.locator('body').innerText()).toMatch(
    /Trends by cohort.*Effects by cohort.*Callaway/s,
  );
});

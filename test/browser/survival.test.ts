import { expect, test } from 'vitest';
import { getTemporaryPath } from '../../bench/files.ts';
import { createHeartFailureCsv } from '../../simulation/heart-failure.ts';
import { TABS } from './editor.ts';
import { captureExport, useBrowser } from './fixture.ts';
import { fitStudy, runCli } from './studies.ts';

const { openPanel } = useBrowser();

test('a restricted mean time fills every tab, the tables, the methods and predict', async () => {
  const flags =
    '--treatment new_drug --outcome status --time follow_up_months --horizon 36 --measure time --estimator bayesian-gam';
  const { result, resultPath } = fitStudy(
    'heart',
    createHeartFailureCsv(600, 1),
    ...flags.split(' '),
  );
  const editor = await openPanel({ width: 900 });
  await editor.show(result);
  const readText = () => editor.page.getByRole('main').innerText();
  for (const expected of ['up to 36 months', 'Risk curves', 'Hazard ratio, weighted', 'At risk'])
    expect(await readText()).toContain(expected);
  const { bytes } = await captureExport(editor, 'Export Risk curves as CSV');
  expect(bytes.toString()).toContain('Kaplan–Meier (%),At risk');
  for (const tab of TABS) {
    await editor.openTab(tab);
    expect(await readText(), tab).not.toMatch(/run ended|undefined|NaN/);
  }

  expect(runCli('table', resultPath, '--table', 'risks')).toMatch(/\| +36 +\|/);
  expect(runCli('methods', resultPath)).toContain('restricted mean time');
  const [header, ...lines] = runCli('predict', resultPath, getTemporaryPath('heart.csv'))
    .trim()
    .split('\n');
  const column = header.split(',').indexOf('cate');
  const meanEffect = lines.reduce((sum, line) => sum + Number(line.split(',')[column]), 0) / 600;
  expect(meanEffect).toBeCloseTo(result.contrasts[0].scores!.moderating.average.estimate, 2);
});

import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { generateTrialCsv } from '../trial.ts';
import { FAST_ESTIMATOR, useWindow } from './fixtures.ts';

describe('A window without a folder', () => {
  const getWindow = useWindow(() => ({ open: null }));

  it('leads from the walkthrough to a result by Enter alone, and keeps it', async () => {
    const code = getWindow();
    await code.runCommand('Welcome: Open Walkthrough...');
    await code.pickItem('Select a walkthrough', 'Get Started with Ceteris');
    const { request } = await code.waitForResult(async () => {
      await code.page.locator('.gettingStartedContainer').getByText('Open Example').click();
      for (const placeholder of ['Which example', 'Treatment', 'Outcome', 'Covariates']) {
        await code.waitForQuickPick(placeholder);
        // The walkthrough's page may take the focus as it loads.
        await code.picker.locator('input[type=text]').press('Enter');
      }
    });
    assert.deepEqual([request.treatment, request.outcome], ['new_drug', 'sbp_change']);
    await code.reload();
    await code.waitForStatus('done');
    await code.analyses.filter({ hasText: 'blood-pressure.csv' }).waitFor();
  });
});

describe('A multi-root workspace in Restricted Mode', () => {
  const getWindow = useWindow(
    (profile) => {
      const directories = ['first', 'second'];
      directories.forEach((directory, index) => {
        mkdirSync(profile.resolvePath(directory));
        profile.writeFile(join(directory, 'trial.csv'), generateTrialCsv(200 + 100 * index));
      });
      const workspace = JSON.stringify({ folders: directories.map((path) => ({ path })) });
      return { open: profile.writeFile('both.code-workspace', workspace), restricted: true };
    },
    { 'ceteris.backend': 'node', 'ceteris.tfjsNodePath': join(import.meta.dirname, 'absent') },
  );

  it('tells files of one name apart, and leaves the native back end off', async () => {
    const code = getWindow();
    await code.page.locator('.part.statusbar').getByText('Restricted Mode').waitFor();
    const { rows, request } = await code.waitForResult(async () => {
      await code.runCommand('Ceteris: Estimate CATE');
      await code.picker.locator('.monaco-list-row', { hasText: /trial\.csv\s*second/ }).click();
      await code.pickColumns('treated', 'score', [], FAST_ESTIMATOR);
    });
    assert.deepEqual([rows.read, request.settings], [300, {}]);
  });

  it('fits the other estimators on request', async () => {
    const code = getWindow();
    const before = code.profile.readLastResult().contrasts[0].estimators.length;
    await code.selectPanelTab('Checks');
    const { contrasts } = await code.waitForResult(() =>
      code.clickButton('Fit the other estimators'),
    );
    assert.ok(contrasts[0].estimators.length > before);
  });
});

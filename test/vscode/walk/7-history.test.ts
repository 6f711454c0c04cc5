import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { waitUntil } from '../driver/wait.ts';
import { generateTrialCsv } from '../trial.ts';
import { FAST_ESTIMATOR, skipAfterFailure, useWindow } from './fixtures.ts';

const TRIAL = generateTrialCsv(200);

// The scenarios build on each other's runs.
describe('Several runs of one dataset', () => {
  const getWindow = useWindow((profile) => void profile.writeFile('trial.csv', TRIAL));
  skipAfterFailure();
  const getDialog = () =>
    getWindow()
      .page.getByRole('dialog')
      .filter({ hasText: /Delete|command/ });
  const readClipboard = () => getWindow().page.evaluate<string>('navigator.clipboard.readText()');

  it('show what differs in the list, the tabs and the panel', async () => {
    const code = getWindow();
    await code.waitForResult(() =>
      code.startEstimate('trial.csv', 'treated', 'score', [], FAST_ESTIMATOR),
    );
    await code.waitForResult(async () => {
      await code.runCommand('Ceteris: Change Analysis…');
      await code.pickItem('Options', 'Covariates');
      await code.toggleAndAccept('Covariates', ['weight']);
      await code.pickItem('Options', 'Estimate');
    });
    for (const label of ['with weight', 'without weight']) {
      await code.analyses.filter({ hasText: label }).waitFor();
      await code.getEditorTab(`trial-treated-score · ${label}`).waitFor();
    }
    await code.panel.getByText('1 covariate · without weight').waitFor();
    await code.saveScreenshot('runs that differ');
  });

  it('delete the active analysis after naming it in the prompt, and undo that', async () => {
    const code = getWindow();
    const directories = code.profile.listResultDirectories();
    const result = code.profile.readLastResult();
    await code.runCommand('Ceteris: Delete Analysis');
    await getDialog().getByText('treated → score (without weight)').waitFor();
    await getDialog().getByRole('button', { name: 'Delete' }).click();
    await code.getEditorTab('without weight').waitFor({ state: 'detached' });
    assert.deepEqual(code.profile.listResultDirectories(), directories.slice(0, 1));
    await code.saveScreenshot('deleted run');
    await code.getNotification('Deleted').getByRole('button', { name: 'Undo' }).click();
    await code.getEditorTab('without weight').waitFor();
    assert.deepEqual(code.profile.readLastResult(), result);
  });

  it('take a name, which exported files carry', async () => {
    const code = getWindow();
    await code.panel.getByText('without weight').waitFor();
    await code.clickButton('More actions');
    await code.clickButton('Rename…');
    await code.submitInput('name of this run', 'Age only');
    await code.getEditorTab('Age only').waitFor();
    await code.analyses.filter({ hasText: 'Age only' }).waitFor();
    await code.clickButton('Report…');
    const input = code.picker.locator('input[type=text]');
    await code.getPickerRow('..').waitFor();
    await waitUntil('the suggested file name', async () =>
      (await input.inputValue()).endsWith('/trial-treated-score-Age_only.html'),
    );
    await code.page.keyboard.press('Escape');
  });

  it('follow a renamed column on "Change…", to the same answer', async () => {
    const code = getWindow();
    const expected = code.profile.readLastResult().contrasts[0].effect.estimate;
    code.profile.writeFile('trial.csv', TRIAL.replace('age', 'age_years'));
    const { request, contrasts } = await code.waitForResult(async () => {
      await code.runCommand('Ceteris: Change Analysis…');
      await code.waitForQuickPick('Renamed column');
      await code.saveScreenshot('renamed column');
      await code.page.keyboard.press('Enter');
      await code.pickItem('Options', 'Estimate');
    });
    assert.deepEqual([request.covariates, contrasts[0].effect.estimate], [['age_years'], expected]);
  });

  it('leave no error over a good result, and start one run on a double click', async () => {
    const code = getWindow();
    const text = code.profile.readFile('trial.csv');
    const countRuns = () =>
      code.profile.listChildProcesses().filter(({ job }) => job === 'estimate').length;
    code.profile.writeFile('trial.csv', TRIAL);
    await code.getBanner('has changed').waitFor();
    await code.runCommand('Ceteris: Rerun Analysis');
    await code.getBanner('There is no result').waitFor();
    code.profile.writeFile('trial.csv', text);
    await code.waitForResult(() => code.clickButton('Rerun'));
    assert.equal(await code.page.locator('.notification-toast .codicon-error').count(), 0);

    const initialRunCount = countRuns();
    await code.waitForResult(async () => {
      await code.analyses.first().hover();
      await code.analyses.first().getByLabel('Rerun Analysis').dblclick();
    });
    assert.equal(countRuns(), initialRunCount + 1);
  });

  it('copy a command for an unsaved editor only after asking', async () => {
    const code = getWindow();
    await code.resetWindow();
    await code.openTextEditor('trial.csv');
    await code.page.keyboard.press('ControlOrMeta+End');
    await code.page.keyboard.type('40,70,1,4.5');
    await code.waitForResult(() =>
      code.clickContextMenuItem(code.analyses.first(), 'Rerun Analysis'),
    );
    await code.runCommand('Ceteris: Copy as Command');
    await getDialog().getByText('includes unsaved changes').waitFor();
    await code.saveScreenshot('copy with unsaved changes');
    await getDialog().getByRole('button', { name: 'Save and Copy' }).click();
    await code.page.locator('.part.statusbar').getByText('Copied the command').waitFor();
    assert.match(await readClipboard(), /^ceteris estimate trial\.csv /);
    assert.match(code.profile.readFile('trial.csv'), /40,70,1,4\.5$/);
  });

  it('ask where a missing dataset is, for a command and for the banner’s Rerun', async () => {
    const code = getWindow();
    renameSync(code.profile.resolvePath('trial.csv'), code.profile.resolvePath('moved.csv'));
    const rerunButton = code.getBanner('not found').getByRole('button', { name: 'Rerun' });
    await rerunButton.waitFor();
    await code.runCommand('Ceteris: Copy as Command');
    await code.acceptOpenDialog('moved.csv');
    await waitUntil('the command', async () => (await readClipboard()).includes('moved.csv'));
    const { dataset } = await code.waitForResult(async () => {
      await rerunButton.click();
      await code.acceptOpenDialog('moved.csv');
    });
    assert.equal(dataset.name, 'moved.csv');
  });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { parquetWriteBuffer } from 'hyparquet-writer';
import Papa from 'papaparse';
import { generateTrialCsv, TRIAL_EFFECT } from '../trial.ts';
import { BLOOD_PRESSURE, FAST_ESTIMATOR, useWindow } from './fixtures.ts';

const MARKUP = '$(zap) [click](command:workbench.action.closeWindow)';

/** Each file is named by a word of the message that it should get. */
const UNREADABLE_FILES = {
  empty: '',
  header: 'a,b,c\n',
  binary: readFileSync('media/icon.png'),
  quote: 'a,b,c\n1,"2,3\n4,5,6\n',
};

describe('The questions', () => {
  const getWindow = useWindow((profile) => {
    profile.writeFile('study.csv', BLOOD_PRESSURE);
    profile.writeFile('options.csv', generateTrialCsv(300, { site: ({ index }) => index % 7 }));
    profile.writeFile('leakage.csv', generateTrialCsv(300, { [MARKUP]: ({ score }) => 2 * score }));
    const weights = {
      before: ({ index }: { index: number }) => index % 37,
      after: ({ index, score }: { index: number; score: number }) =>
        ((index % 37) + score).toFixed(3),
    };
    profile.writeFile('change.csv', generateTrialCsv(300, weights));
    const words = {
      arm: ({ treated }: { treated: number }) => ['red', 'blue'][treated],
      state: ({ score }: { score: number }) => (score > 3 ? 'well' : 'ill'),
      patient_id: ({ index }: { index: number }) => index % 150,
    };
    profile.writeFile('words.csv', generateTrialCsv(300, words));
    const [names, ...rows] = Papa.parse<string[]>(generateTrialCsv(300).trim()).data;
    const columnData = names.map((name, j) => ({ name, data: rows.map((row) => Number(row[j])) }));
    profile.writeFile('trial.parquet', new Uint8Array(parquetWriteBuffer({ columnData })));
    const european = generateTrialCsv(300)
      .replaceAll(',', ';')
      .replaceAll('.', ',')
      .replaceAll('\n', '\r\n');
    profile.writeFile('européen.csv', Buffer.from(`\ufeff${european}`, 'utf16le'));
    const mail = {
      segment: ({ index }: { index: number }) =>
        ['Mens E-Mail', 'No E-Mail', 'Womens E-Mail'][index % 3],
      status: ({ score }: { score: number }) => (score > 3 ? 2 : 1),
      note: ({ index }: { index: number }) => `seen on day ${index}`,
    };
    profile.writeFile('mail.csv', generateTrialCsv(300, mail));
    const survey = {
      income: ({ index }: { index: number }) => (index % 10 === 0 ? 99 : index % 7),
      units: ({ index }: { index: number }) => 1 + (index % 3),
    };
    profile.writeFile('survey.csv', generateTrialCsv(150, survey));
    for (const [name, content] of Object.entries(UNREADABLE_FILES))
      profile.writeFile(`${name}.csv`, content);
    profile.writeFile('constant.csv', generateTrialCsv(300, { same: () => 1 }));
  });
  afterEach(() => getWindow().resetWindow());

  it('take three steps, with likely columns first, reasons and a way back', async () => {
    const code = getWindow();
    const title = code.picker.locator('.quick-input-title');
    await code.clickContextMenuItem(code.getExplorerItem('study.csv'), 'Estimate CATE');
    await code.waitForQuickPick('Treatment');
    assert.equal(await title.innerText(), 'Estimate CATE: study.csv (1/3)');
    const first = await code.picker.locator('.monaco-list-row').first().innerText();
    assert.match(first, /new_drug\s*no \([\d,]+\), yes \([\d,]+\)/);
    await code.pickItem('Treatment', 'diabetes');
    await code.waitForQuickPick('Outcome');
    await code.picker.getByRole('button', { name: 'Back' }).click();
    await code.waitForQuickPick('Treatment');
    await code.picker.locator('.monaco-list-row.focused', { hasText: 'diabetes' }).waitFor();
    await code.pickItem('Treatment', 'new_drug');
    await code.pickItem('Outcome', 'sbp_change');
    await code.waitForQuickPick('Covariates');
    assert.match(await title.innerText(), /\(3\/3\)$/);
    await code.getPickerRow('age').getByRole('checkbox', { checked: true }).waitFor();
    await code.getPickerRow('patient_id').getByRole('checkbox', { checked: false }).waitFor();
    assert.match(await code.getPickerRow('patient_id').innerText(), /identifier/);
  });

  it('ask for the control, the event and the cluster when the data raises them, and keep them through Back', async () => {
    const code = getWindow();
    const { request } = await code.waitForResult(async () => {
      await code.clickContextMenuItem(code.getExplorerItem('words.csv'), 'Estimate CATE');
      await code.pickItem('Treatment', 'arm');
      await code.pickItem('Control', 'red');
      await code.pickItem('Outcome', 'state');
      await code.pickItem('Event', 'well');
      await code.toggleAndAccept('Covariates', ['treated'], 'Back');
      await code.pickItem('Event', 'well');
      await code.toggleAndAccept('Covariates', ['score'], 'Advanced options');
      await code.pickItem('Cluster', 'patient_id');
      await code.waitForQuickPick('Options');
      await code.picker.getByRole('button', { name: 'Back' }).click();
      await code.pickItem('Cluster', 'patient_id');
      await code.estimateWith(FAST_ESTIMATOR);
    });
    assert.deepEqual(
      [request.control, request.event, request.cluster, request.covariates],
      ['red', 'well', 'patient_id', ['age', 'weight', 'patient_id']],
    );
  });

  it('lead to scores of a yes/no outcome that state their unit', async () => {
    const code = getWindow();
    await code.clickContextMenuItem(
      code.analyses.filter({ hasText: 'arm → state' }),
      'Score a Dataset',
    );
    await code.pickItem('Which dataset', 'words.csv');
    await code.saveAs('words-scored.csv');
    assert.match(code.profile.readFile('words-scored.csv'), /cate_unit\s+.*100 percentage points/);
  });

  it('suggest the control and the event, and refuse a mistake in the editor’s terms', async () => {
    const code = getWindow();
    const highlightedRow = code.picker.locator('.monaco-list-row.focused');
    await code.clickContextMenuItem(code.getExplorerItem('mail.csv'), 'Estimate CATE');
    await code.pickItem('Treatment', 'segment');
    await highlightedRow.getByText('No E-Mail').waitFor();
    await code.page.keyboard.press('Enter');
    await code.pickItem('Outcome', 'status');
    await code.waitForQuickPick('Event');
    await highlightedRow.getByText('2', { exact: true }).waitFor();
    await code.page.keyboard.press('Enter');
    await code.toggleAndAccept('Covariates', ['note']);
    await code.picker.getByText('note cannot be a covariate').waitFor();
    await code.toggleAndAccept('Covariates', ['note'], 'Advanced options');
    await code.pickItem('Options', 'Settings');
    await code.pickItem('Settings', 'tree.alpha');
    await code.submitInput('tree.alpha', '200%');
    await code.picker.getByText('Give at most 1.').waitFor();
    await code.saveScreenshot('refused setting');
  });

  it('take counts and missing-value codes, and show a new column the next time', async () => {
    const code = getWindow();
    const { request, rows, features } = await code.waitForResult(async () => {
      await code.clickContextMenuItem(code.getExplorerItem('survey.csv'), 'Estimate CATE');
      await code.pickItem('Treatment', 'treated');
      await code.pickItem('Outcome', 'score');
      await code.toggleAndAccept('Covariates', ['weight'], 'Advanced options');
      await code.pickItem('Options', 'Counts');
      await code.pickItem('Counts', 'units');
      await code.pickItem('Options', 'Missing-value codes');
      await code.pickItem('Missing-value codes', 'income');
      await code.submitInput('values of income', '77, 99');
      await code.waitForQuickPick('Options');
      await code.saveScreenshot('option list');
      await code.estimateWith(FAST_ESTIMATOR);
    });
    assert.deepEqual([request.covariates, rows.used], [['age', 'income'], 300]);
    assert.equal(features.find(({ name }) => name === 'income').grid.at(-1), 6);

    code.profile.writeFile(
      'survey.csv',
      code.profile.readFile('survey.csv').replace('age', 'years'),
    );
    await code.clickContextMenuItem(code.getExplorerItem('survey.csv'), 'Estimate CATE');
    await code.pickItem('Treatment', 'treated');
    await code.pickItem('Outcome', 'score');
    await code.getPickerRow('years').getByRole('checkbox', { checked: true }).waitFor();
    await code.getPickerRow('weight').getByRole('checkbox', { checked: false }).waitFor();
    await code.picker.getByText('no longer in the file: age').waitFor();
    await code.saveScreenshot('new column');
  });

  it('keep the advanced options behind the gear, and remember them in sight', async () => {
    const code = getWindow();
    await code.openTextEditor('options.csv');
    const { request } = await code.waitForResult(async () => {
      await code.page.locator('.editor-actions').getByLabel('Estimate CATE').click();
      await code.pickItem('Treatment', 'treated');
      await code.pickItem('Outcome', 'score');
      await code.waitForQuickPick('Covariates');
      await code.picker.getByRole('button', { name: 'Advanced options' }).click();
      await code.pickItem('Options', 'Estimator');
      await code.pickItem('Estimator', 'icnn');
      await code.pickItem('Options', 'Estimand');
      await code.pickItem('Estimand', 'Average effect on the treated (ATT)');
      await code.pickItem('Options', 'Moderators');
      await code.toggleAndAccept('Moderators', ['site']);
      await code.pickItem('Options', 'Numeric codes as categories');
      await code.toggleAndAccept('Categories', ['site']);
      await code.pickItem('Options', 'Weights');
      await code.pickItem('Weights', 'weight');
      await code.pickItem('Options', 'Known propensity');
      await code.pickItem('Known propensity', 'One probability for every row…');
      await code.submitInput('probability', '50');
      await code.submitInput('above 0 and below 1', '1/2');
      await code.pickItem('Options', 'Seed');
      await code.submitInput('seed', '7');
      await code.pickItem('Options', 'Settings');
      await code.pickItem('Settings', 'uncertainty');
      await code.submitInput('uncertainty', 'dropout');
      await code.pickItem('Options', 'Estimate');
    });
    assert.deepEqual(request, {
      treatment: 'treated',
      outcome: 'score',
      covariates: ['age', 'site'],
      moderators: ['age'],
      categorical: ['site'],
      estimator: 'icnn',
      estimand: 'att',
      weights: 'weight',
      propensity: 0.5,
      seed: 7,
      settings: { uncertainty: 'dropout' },
      fitOnly: false,
    });

    await code.clickContextMenuItem(code.getExplorerItem('options.csv'), 'Estimate CATE');
    for (const placeholder of ['Treatment', 'Outcome']) {
      await code.waitForQuickPick(placeholder);
      await code.page.keyboard.press('Enter');
    }
    await code.waitForQuickPick('Covariates');
    assert.match(await code.picker.locator('.quick-input-title').innerText(), /estimator: icnn/);
  });

  it('offer to go on without a leaking column, whose name stays text', async () => {
    const code = getWindow();
    await code.clickContextMenuItem(code.getExplorerItem('leakage.csv'), 'Estimate CATE');
    await code.pickItem('Treatment', 'treated');
    await code.waitForQuickPick('Outcome');
    const markupLabel = code.picker.locator('.label-name', { hasText: 'closeWindow' });
    assert.equal((await markupLabel.innerText()).replaceAll('\u2060', ''), MARKUP);
    await code.pickItem('Outcome', 'score');
    await code.toggleAndAccept('Covariates', [], 'Advanced options');
    await code.estimateWith(FAST_ESTIMATOR);
    await code.waitForStatus('failed');
    await code.waitForQuickPick('Choose how to continue');
    await code.page.keyboard.press('Escape');
    await code.getBanner('(zap)').getByRole('button', { name: 'Resolve…' }).click();
    await code.waitForQuickPick('Choose how to continue');
    assert.equal(await code.picker.locator('.monaco-list-row .codicon-zap').count(), 0);
    const { request, contrasts } = await code.waitForResult(() =>
      code.page.keyboard.press('Enter'),
    );
    assert.deepEqual(request.covariates, ['age', 'weight']);
    assert.ok(Math.abs(contrasts[0].effect.estimate - TRIAL_EFFECT) < 0.4);
    assert.equal(await code.getEditorTab('.ceteris.json').count(), 1);
  });

  it('let the user keep the baseline, of two columns that add up to the outcome', async () => {
    const code = getWindow();
    const { request } = await code.waitForResult(async () => {
      await code.startEstimate('change.csv', 'treated', 'score', [], FAST_ESTIMATOR);
      await code.waitForQuickPick('Choose how to continue');
      assert.match(await code.picker.locator('.quick-input-title').innerText(), /Together, the/);
      await code.saveScreenshot('blocking diagnostic');
      await code.page.keyboard.press('Enter');
    });
    assert.deepEqual(request.covariates, ['age', 'weight', 'before']);
  });

  it('read Parquet, and UTF-16 with decimal commas, to one answer', async () => {
    const code = getWindow();
    const first = await code.waitForResult(() =>
      code.startEstimate('trial.parquet', 'treated', 'score', [], FAST_ESTIMATOR),
    );
    const second = await code.waitForResult(() =>
      code.startEstimate('européen.csv', 'treated', 'score', [], FAST_ESTIMATOR),
    );
    assert.deepEqual(first.contrasts[0].effect, second.contrasts[0].effect);
  });

  it('offer the datasets of the workspace, and give one message for each unreadable file', async () => {
    const code = getWindow();
    // An empty editor is no dataset, and must not hide the list.
    await code.runCommand('File: New Untitled Text File');
    await code.getEditorTab('Untitled').waitFor();
    for (const name of Object.keys(UNREADABLE_FILES)) {
      await code.runCommand('Ceteris: Estimate CATE');
      await code.pickItem('Which dataset', `${name}.csv`);
      await code.assertSingleError(new RegExp(`${name}\\.csv.* ${name}`));
    }
  });

  it('refuse a treatment or an outcome that cannot be analysed at its own step', async () => {
    const code = getWindow();
    const title = code.picker.locator('.quick-input-title');
    await code.clickContextMenuItem(code.getExplorerItem('constant.csv'), 'Estimate CATE');
    await code.pickItem('Treatment', 'same');
    await title.getByText('only one value').waitFor();
    await code.saveScreenshot('refused treatment');
    await code.pickItem('Treatment', 'treated');
    await code.pickItem('Outcome', 'same');
    await title.getByText('is constant').waitFor();
  });
});

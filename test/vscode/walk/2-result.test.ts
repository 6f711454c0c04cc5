import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import Papa from 'papaparse';
import { waitUntil } from '../driver/wait.ts';
import { BLOOD_PRESSURE, FAST_ESTIMATOR, skipAfterFailure, useWindow } from './fixtures.ts';

const SAVED_FILE = 'kept [1].ceteris.json';

// One analysis, whose scenarios run in order.
describe('A result', () => {
  skipAfterFailure();
  const getWindow = useWindow((profile) => void profile.writeFile('my data.csv', BLOOD_PRESSURE));
  const readHeadline = () => getWindow().panel.locator('.headline').innerText();
  const violations: string[] = [];

  it('opens beside the dataset with the answer, and writes nothing in the workspace', async () => {
    const code = getWindow();
    code.page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) violations.push(message.text());
    });
    await code.openTextEditor('my data.csv');
    await code.waitForResult(() =>
      code.startEstimate('my data.csv', 'new_drug', 'sbp_change', [], FAST_ESTIMATOR),
    );
    assert.match(await readHeadline(), /lowers sbp_change by [45]\.\d/);
    assert.equal(await code.page.locator('.editor-group-container').count(), 2);
    assert.deepEqual(readdirSync(code.profile.workspace), ['my data.csv']);
  });

  it('reads off a score function, and exports it', async () => {
    const code = getWindow();
    await code.selectPanelTab('Score functions');
    const card = code.panel.locator('.score-card', { hasText: 'baseline_sbp' }).first();
    await card.locator('canvas').hover();
    assert.match(await code.panel.getByRole('tooltip').innerText(), /\d/);
    await card.click();
    const enlarged = code.panel.getByRole('dialog');
    await enlarged.getByRole('button', { name: /as PNG$/ }).click();
    await code.saveAs('curve.png');
    assert.equal(
      readFileSync(code.profile.resolvePath('curve.png')).toString('ascii', 1, 4),
      'PNG',
    );
    await enlarged.getByRole('button', { name: /as CSV$/ }).click();
    await code.saveAs('curve.csv');
    assert.ok(code.profile.readFile('curve.csv').split('\n').length > 10);
    await enlarged.getByRole('button', { name: 'Close' }).click();
  });

  it('describes a node of the tree on hover, and exports the tree', async () => {
    const code = getWindow();
    await code.selectPanelTab('Partition');
    await code.panel.getByRole('treeitem').first().hover();
    assert.match(await code.panel.getByRole('tooltip').innerText(), /Share treated/);
    await code.clickButton('Export the tree as SVG');
    await code.clickButton('As on screen');
    await code.saveAs('tree.svg');
    assert.match(code.profile.readFile('tree.svg'), /<svg.*kidney_disease/s);
  });

  it('gives each check a verdict and a chart', async () => {
    const code = getWindow();
    await code.selectPanelTab('Checks');
    await code.panel.getByRole('img', { name: /^Balance before and after/ }).waitFor();
    assert.equal(await code.panel.locator('section > .finding').count(), 6);
  });

  it('says whom to treat at a cost, and not for rows that cannot be compared', async () => {
    const code = getWindow();
    await code.selectPanelTab('Decide');
    await code.panel.getByRole('radio', { name: 'Lower is better' }).check();
    await code.panel.getByRole('spinbutton', { name: /^Cost/ }).fill('5');
    await code.panel.getByText(/^Among comparable rows, treat where .*baseline_sbp/).waitFor();
    await code.panel.getByText(/no advice .* kidney_disease/).waitFor();
  });

  it('answers a what-if at once, and breaks no content security rule', async () => {
    const code = getWindow();
    await code.selectPanelTab('Decide');
    const effect = code.panel.locator('.what-if-effect');
    const before = await effect.innerText();
    await code.panel.getByRole('spinbutton', { name: 'baseline_sbp', exact: true }).fill('180');
    await waitUntil('the effect to change', async () => (await effect.innerText()) !== before);
    assert.deepEqual(violations, []);
  });

  it('exports a report with the direction, cost, profile and score model of the panel', async () => {
    const code = getWindow();
    await code.selectPanelTab('Score functions');
    await code.panel.getByRole('radio', { name: /ICNN/ }).check();
    await code.selectPanelTab('Decide');
    await code.clickButton('Report…');
    await code.saveAs('report.html');
    assert.match(code.profile.readFile('report.html'), /^<!doctype html>.*sbp_change/is);
    assert.ok(
      code.profile
        .readFile('report.html')
        .includes(
          '"inputs":{"better":"lower","cost":5,"profile":[["baseline_sbp",180]],"scoreModel":"icnn"}',
        ),
    );
  });

  it('scores a dataset, but never over the dataset', async () => {
    const code = getWindow();
    await code.runCommand('Ceteris: Score a Dataset…');
    await code.pickItem('Which dataset', 'my data.csv');
    await code.saveAs('scored.csv');
    const rows = Papa.parse<string[]>(code.profile.readFile('scored.csv').trim()).data;
    assert.equal(rows.length, 4001);
    assert.equal(rows[0].slice(-5).join(), 'cate,cate_lower,cate_upper,leaf,supported');

    await code.runCommand('Ceteris: Score a Dataset…');
    await code.pickItem('Which dataset', 'my data.csv');
    await code.acceptSaveDialog('my data.csv');
    await code.picker.getByText('already exists').waitFor();
    await code.picker.getByRole('button', { name: 'OK' }).click();
    await code.getNotification('my data.csv').locator('.codicon-error').waitFor();
    assert.deepEqual(readFileSync(code.profile.resolvePath('my data.csv')), BLOOD_PRESSURE);
    await code.runCommand('Notifications: Clear All Notifications');
  });

  it('comes back on the same tab after a reload, and reopens from the view', async () => {
    const code = getWindow();
    await code.reload();
    await code.panel.locator('.what-if-effect').waitFor();
    await code.resetWindow();
    await code.analyses.filter({ hasText: 'new_drug → sbp_change' }).click();
    assert.match(await readHeadline(), /lowers sbp_change/);
  });

  it('is saved, and opens on a double click', async () => {
    const code = getWindow();
    await code.clickButton('Save…');
    await code.saveAs(SAVED_FILE);
    assert.equal(JSON.parse(code.profile.readFile(SAVED_FILE)).dataset.path, 'my data.csv');
    await code.resetWindow();
    await code.openFile(SAVED_FILE);
    assert.match(await readHeadline(), /lowers sbp_change/);
  });

  it('tells when its dataset has changed or gone, and reruns on the new rows', async () => {
    const code = getWindow();
    const row = BLOOD_PRESSURE.toString().split('\n')[1].replace('SIM-0001', 'SIM-4001');
    appendFileSync(code.profile.resolvePath('my data.csv'), `${row}\n`);
    const rerun = code.getBanner('has changed').getByRole('button', { name: 'Rerun' });
    assert.equal((await code.waitForResult(() => rerun.click())).rows.read, 4001);
    rmSync(code.profile.resolvePath('my data.csv'));
    await code.getBanner('not found').waitFor();
    await code.getExplorerItem('my data.csv').waitFor({ state: 'detached' });
    code.profile.writeFile('my data.csv', BLOOD_PRESSURE);
    await code.getExplorerItem('my data.csv').waitFor();
    await code.resetWindow();
  });

  it('follows its file as that is corrupted and restored', async () => {
    const code = getWindow();
    const text = code.profile.readFile(SAVED_FILE);
    await code.openFile(SAVED_FILE);
    await code.waitForStatus('done');
    code.profile.writeFile(SAVED_FILE, text.slice(0, 500));
    await code.waitForStatus('failed');
    assert.equal(await code.panel.locator('.headline, .banner vscode-button').count(), 0);
    code.profile.writeFile(SAVED_FILE, text.replace(/"formatVersion":\d+/, '"formatVersion":99'));
    await code.getBanner('newer version').waitFor();
    code.profile.writeFile(SAVED_FILE, text);
    assert.match(await readHeadline(), /lowers sbp_change/);
  });

  it('of format version 1 opens without its dataset, and still answers a what-if', async () => {
    const code = getWindow();
    code.profile.writeFile('old.ceteris.json', readFileSync('test/fixtures/v1/auto.ceteris.json'));
    await code.resetWindow();
    await code.openFile('old.ceteris.json');
    await code.getBanner('not found').waitFor();
    await code.selectPanelTab('Decide');
    await code.panel.locator('.what-if-effect .big-number').waitFor();
    await code.resetWindow();
  });

  it('reopens its choices on "Change…"', async () => {
    const code = getWindow();
    const { request } = await code.waitForResult(async () => {
      await code.openFile(SAVED_FILE);
      await code.clickButton('More actions');
      await code.clickButton('Change…');
      await code.pickItem('Options', 'Covariates');
      await code.toggleAndAccept('Covariates', ['region']);
      await code.pickItem('Options', 'Estimator');
      await code.pickItem('Estimator', 'bicause-tree');
      await code.pickItem('Options', 'Estimate');
    });
    assert.deepEqual([request.estimator, request.covariates.length], ['bicause-tree', 8]);
  });

  it('stands beside another from a selection in the view, and has its methods', async () => {
    const code = getWindow();
    await code.resetWindow();
    await code.analyses.nth(1).click();
    await code.clickButton('More actions');
    await code.clickButton('Methods and references');
    assert.match(await code.panel.locator('dialog .methods').innerText(), /new_drug/);
    await code.analyses.first().click({ modifiers: ['ControlOrMeta'] });
    await code.clickContextMenuItem(code.analyses.first(), 'Show Tables Side by Side');
    await code.panel
      .getByRole('columnheader', { name: /new_drug → sbp_change/ })
      .nth(1)
      .waitFor();
    await code.panel
      .getByRole('button', { name: /^Copy / })
      .first()
      .click();
    await code.clickButton('Word (HTML)');
    await code.panel.getByText('Copied').waitFor();
    await code.resetWindow();
    await code.analyses.first().click();
  });

  it('is deleted from the view, and the others stay', async () => {
    const code = getWindow();
    const earlierDirectories = code.profile.listResultDirectories().slice(0, -1);
    await code.analyses.nth(2).waitFor();
    await code.clickContextMenuItem(code.analyses.first(), 'Delete Analysis');
    await code.page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await code.analyses.nth(2).waitFor({ state: 'detached' });
    assert.deepEqual(code.profile.listResultDirectories(), earlierDirectories);
  });
});

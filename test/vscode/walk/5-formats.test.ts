import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { getEstimandLabel } from '../../../src/schema/wording.ts';
import { writeStata } from '../../io/writers/stata.ts';
import { writeWorkbook } from '../../io/writers/workbook.ts';
import { generateTrialCsv } from '../trial.ts';
import { FAST_ESTIMATOR, useWindow } from './fixtures.ts';

function generateRows(rowCount: number) {
  return Papa.parse(generateTrialCsv(rowCount).trim(), { dynamicTyping: true }).data;
}

describe('File formats', () => {
  const getWindow = useWindow((profile) => {
    const labels = { treated: { 0: 'Placebo', 1: 'Drug' } };
    profile.writeFile('TRIAL.DTA', writeStata(generateRows(200), { labels }));
    profile.writeFile('survey.sav', readFileSync('test/fixtures/formats/bytecode.sav'));
    const sheets = [
      { name: 'Raw', rows: generateRows(220) },
      { name: 'Clean', rows: generateRows(200) },
    ];
    profile.writeFile('waves.xlsx', Buffer.from(writeWorkbook(sheets)));
    const sheetsWithSummary = [
      { name: 'Pilot', rows: generateRows(2) },
      { name: 'Empty', rows: [] },
      ...sheets.slice(1),
    ];
    profile.writeFile('pilot.xlsx', Buffer.from(writeWorkbook(sheetsWithSummary)));
    const [header, first] = generateRows(1) as unknown[][];
    profile.writeFile('new.csv', Papa.unparse([header, first.map(() => 1e6)]));
  });

  it('show variable labels in the picker', async () => {
    const code = getWindow();
    await code.clickContextMenuItem(code.getExplorerItem('survey.sav'), 'Estimate CATE');
    await code.waitForQuickPick('Treatment');
    await code.getPickerRow('age').getByText('Âge at entry, in years').waitFor();
    await code.saveScreenshot('Variable labels');
    await code.page.keyboard.press('Escape');
  });

  it('offer a Stata file in any letter case, and name the arms by their labels', async () => {
    const code = getWindow();
    const { arms } = await code.waitForResult(async () => {
      await code.runCommand('Ceteris: Estimate CATE');
      await code.pickItem('Which dataset', 'TRIAL.DTA');
      await code.pickColumns('treated', 'score', [], FAST_ESTIMATOR);
    });
    assert.deepEqual(
      arms.map(({ level }) => level),
      ['Placebo', 'Drug'],
    );
  });

  it('warn when scoring leaves rows unsupported', async () => {
    const code = getWindow();
    await code.runCommand('Ceteris: Score a Dataset…');
    await code.pickItem('Which dataset', 'new.csv');
    await code.acceptSaveDialog('scored.csv');
    await code.getNotification('1 of 1 row').locator('.codicon-warning').waitFor();
    await code.saveScreenshot('Scoring warnings');
    await code.resetWindow();
  });

  it('ask which sheet holds the data', async () => {
    const code = getWindow();
    const { request, rows } = await code.waitForResult(async () => {
      await code.clickContextMenuItem(code.getExplorerItem('waves.xlsx'), 'Estimate CATE');
      await code.getPickerRow('Read the sheet "Clean"').click();
      await code.pickColumns('treated', 'score', [], FAST_ESTIMATOR);
    });
    assert.deepEqual([request.sheet, rows.read], ['Clean', 200]);
  });

  it('offer the other sheets where one was chosen automatically', async () => {
    const code = getWindow();
    await code.clickContextMenuItem(code.getExplorerItem('pilot.xlsx'), 'Estimate CATE');
    await code.picker.getByText('[sheet: Clean]').waitFor();
    await code.saveScreenshot('Chosen sheet');
    await code.pickItem('Treatment', 'Another sheet…');
    await code.pickItem('Sheet', 'Empty');
    await code.picker.getByText('has nothing in the sheet "Empty"').waitFor();
    await code.saveScreenshot('Empty sheet');
    await code.pickItem('Sheet', 'Pilot');
    await code.picker.getByText('[sheet: Pilot]').waitFor();
    await code.picker.getByText('2 rows').waitFor();
    await code.page.keyboard.press('Escape');
  });

  it('change the sheet of an earlier analysis, and stop at a conflict', async () => {
    const code = getWindow();
    const { request, rows } = await code.waitForResult(async () => {
      await code.clickContextMenuItem(code.analyses.first(), 'Change Analysis…');
      await code.pickItem('Options', 'Sheet');
      await code.pickItem('Sheet', 'Raw');
      await code.pickItem('Options', 'Estimand');
      await code.pickItem('Estimand', getEstimandLabel('att'));
      await code.pickItem('Options', 'Instrument');
      await code.pickItem('Instrument', 'age');
      await code.waitForQuickPick('Conflict');
      await code.saveScreenshot('Conflicting choices');
      await code.picker.getByRole('button', { name: 'Back' }).click();
      await code.pickItem('Instrument', 'None');
      await code.pickItem('Options', 'Estimate');
    });
    assert.deepEqual([request.sheet, rows.read], ['Raw', 220]);
  });

  it('delete the selected runs of both sheets, and undo that', async () => {
    const code = getWindow();
    const directories = code.profile.listResultDirectories();
    const runs = code.analyses.filter({ hasText: 'waves.xlsx' });
    await runs.first().click();
    await runs.last().click({ modifiers: ['ControlOrMeta'] });
    await code.clickContextMenuItem(runs.first(), 'Delete Analysis');
    const dialog = code.page.getByRole('dialog').filter({ hasText: 'Delete 2 analyses?' });
    await dialog.getByText('sheet: Clean').waitFor();
    await code.saveScreenshot('Delete several runs');
    await dialog.getByRole('button', { name: 'Delete' }).click();
    const undoButton = code.getNotification('Deleted').getByRole('button', { name: 'Undo' });
    await undoButton.waitFor();
    assert.deepEqual(code.profile.listResultDirectories(), directories.slice(0, -2));
    await undoButton.click();
    await runs.nth(1).waitFor();
    assert.deepEqual(code.profile.listResultDirectories(), directories);
  });
});

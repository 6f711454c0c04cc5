import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { getPublicDataPath } from '../../../bench/public-data.ts';
import { useWindow } from './fixtures.ts';

/** The confounders of Hernán and Robins, chapter 12. */
const NHEFS_COVARIATES =
  'sex age race education wt71 smokeintensity smokeyrs active exercise'.split(' ');

describe('Public studies', () => {
  const getWindow = useWindow((profile) => {
    for (const name of ['actg175.csv', 'nhefs.csv'])
      profile.writeFile(name, readFileSync(getPublicDataPath(name)));
  });
  afterEach(() => getWindow().resetWindow());

  it('ACTG 175 gives the difference of its randomised arms, and score functions', async () => {
    const code = getWindow();
    const { contrasts } = await code.waitForResult(() =>
      code.startEstimate('actg175.csv', 'treat', 'Y'),
    );
    assert.ok(Math.abs(contrasts[0].effect.estimate - 50.4) < 5);
    await code.saveScreenshot('ACTG 175');
    await code.selectPanelTab('Score functions');
    await code.panel.getByRole('radio', { name: /ICNN/ }).check();
    await code.saveScreenshot('ACTG 175 score functions');
  });

  it('NHEFS gives the published weight gain', async () => {
    const code = getWindow();
    const { request, contrasts } = await code.waitForResult(async () => {
      await code.clickContextMenuItem(code.getExplorerItem('nhefs.csv'), 'Estimate CATE');
      await code.pickItem('Treatment', 'qsmk');
      await code.pickItem('Outcome', 'wt82_71');
      await code.waitForQuickPick('Covariates');
      await code.getPickerRow('sex').waitFor();
      const toggleAll = code.picker.getByRole('checkbox', { name: /Toggle all/ });
      await toggleAll.check();
      await toggleAll.uncheck();
      await code.toggleAndAccept('Covariates', NHEFS_COVARIATES);
    });
    assert.deepEqual(request.covariates, NHEFS_COVARIATES);
    assert.ok(Math.abs(contrasts[0].effect.estimate - 3.45) < 0.35);
    await code.saveScreenshot('NHEFS');
  });
});

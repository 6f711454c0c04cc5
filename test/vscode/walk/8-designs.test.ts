import assert from 'node:assert/strict';
import { useWindow } from './fixtures.ts';

describe('The examples of other designs', () => {
  const getWindow = useWindow(() => {});
  afterEach(() => getWindow().resetWindow());

  it('an invitation gives the effect on compliers', async () => {
    const code = getWindow();
    const { design, contrasts } = await code.runExample('job-training.csv', [
      'Treatment',
      'Outcome',
      'Covariates',
    ]);
    assert.equal(design, 'instrument');
    assert.ok(Math.abs(contrasts[0].effect.estimate - 3) < 0.6);
    await code.panel.getByRole('heading', { name: 'Who are the compliers?' }).waitFor();
    await code.saveScreenshot('instrument');
  });

  it('a numeric treatment gives a dose–response curve', async () => {
    const code = getWindow();
    const { design } = await code.runExample('fertiliser.csv', [
      'Treatment',
      'Dose',
      'Outcome',
      'Covariates',
    ]);
    assert.equal(design, 'dose');
    await code.selectPanelTab('Decide');
    await code.panel.getByRole('heading', { name: 'The best dose' }).waitFor();
    await code.saveScreenshot('dose');
  });
});

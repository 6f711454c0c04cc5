// The expected values are those of R's survival 3.8 (survfit, coxph, survdiff) and of grf 2.6.1.
import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { getPublicDataPath } from '../../bench/public-data.ts';
import { estimateHeadline } from '../../bench/survival.ts';
import { requestSchema } from '../../src/schema/request.ts';

function estimateStudy(name, fields, isKept = (_row) => true) {
  const text = readFileSync(getPublicDataPath(name), 'utf8');
  const { data } = Papa.parse(text, { header: true, skipEmptyLines: true });
  const defaults = { outcome: 'status', time: 'time', horizon: 1826, covariates: [] };
  return estimateHeadline(data.filter(isKept), requestSchema.parse({ ...defaults, ...fields }));
}

function expectMeans({ effect }, means, standardErrors) {
  const { control, treated } = effect.means;
  expect([control.estimate, treated.estimate]).toEqual(
    means.map((value) => expect.closeTo(value, 4)),
  );
  expect(effect.standardError / Math.hypot(...standardErrors)).toBeCloseTo(1, 1);
}

test('colon gives Kaplan–Meier’s risks and restricted means, and Cox’s hazard ratio', async () => {
  const estimateDeaths = (measure) =>
    estimateStudy(
      'colon.csv',
      { treatment: 'rx', control: 'Obs', measure },
      (row) => row.etype === '2',
    );
  const [risks, times] = [await estimateDeaths('risk'), await estimateDeaths('time')];
  expectMeans(risks[0], [0.47433147, 0.46462932], [0.02818, 0.02833]);
  expectMeans(risks[1], [0.47433147, 0.36598531], [0.02818, 0.02767]);
  expectMeans(times[0], [1339.0746, 1322.9457], [33.47, 34.21]);
  expectMeans(times[1], [1339.0746, 1450.5145], [33.47, 33.02]);
  expect(risks[1].hazardRatio).toEqual({
    estimate: expect.closeTo(0.68879654, 6),
    lower: expect.closeTo(0.5455, 2),
    upper: expect.closeTo(0.8697, 2),
  });
  expect(risks[1].logRank.statistic).toBeCloseTo(9.9656657, 5);
});

test('pbc gives Aalen–Johansen’s risks of death', async () => {
  const [contrast] = await estimateStudy('pbc.csv', {
    treatment: 'trt',
    control: '1',
    event: '2',
    censored: '0',
  });
  expectMeans(contrast, [0.28440141, 0.28226676], [0.03699, 0.03719]);
});

test.each([
  ['risk', -0.167, 0.048],
  ['time', 160, 48],
])(
  'gbsg’s effect on the %s is within one standard error of grf’s',
  async (measure, estimate, standardError) => {
    const covariates = ['age', 'meno', 'size', 'grade', 'nodes', 'pgr', 'er'];
    const [{ effect }] = await estimateStudy('gbsg.csv', {
      treatment: 'hormon',
      time: 'rfstime',
      covariates,
      measure,
    });
    expect(Math.abs(effect.estimate - estimate)).toBeLessThan(standardError);
    expect(effect.standardError).toBeLessThan(1.1 * standardError);
  },
);

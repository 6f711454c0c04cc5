// The expected values are R's: t.test, pairwise.t.test(pool.sd = FALSE), chisq.test, and glm with logit and log links.
import { expect, test } from 'vitest';
import { getPublicDataPath } from '../../bench/public-data.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { readRequested } from '../../src/io/dataset.ts';
import { requestSchema } from '../../src/schema/request.ts';

const HILLSTROM = { treatment: 'segment', control: 'No E-Mail' };

async function analyzeExperiment(name, fields) {
  const request = requestSchema.parse({ covariates: [], randomised: true, ...fields });
  const { table } = await readRequested({ name, path: getPublicDataPath(name) }, request);
  return analyze(table, request);
}

function expectRelativelyClose(actual, expected, digits = 8) {
  expect(actual.map((value, k) => value / expected[k])).toEqual(
    expected.map(() => expect.closeTo(1, digits)),
  );
}

function listFigures({ means, standardError, pValue, lower, upper }) {
  return [means.control.estimate, means.treated.estimate, standardError, pValue, lower, upper];
}

const listLimits = ({ estimate, lower, upper }) => [estimate, lower, upper];

test('ACTG-175 gives Welch’s test, and no ratio to a negative mean', async () => {
  const { contrasts } = await analyzeExperiment('actg175.csv', {
    treatment: 'treat',
    outcome: 'Y',
  });
  const { effect } = contrasts[0];
  expectRelativelyClose(
    listFigures(effect),
    [-17.0657894737, 33.3434971998, 5.50906797359, 2.78752249114e-19, 39.599516352, 61.2190569949],
  );
  expectRelativelyClose(
    listLimits(effect.means.control),
    [-17.0657894737, -25.9826144407, -8.14896450664],
  );
  expect(effect.ratio).toBeUndefined();
});

test('Hillstrom’s visits give the same risks, ratios and corrected p-values', async () => {
  const { contrasts, comparisons } = await analyzeExperiment('hillstrom.csv', {
    ...HILLSTROM,
    outcome: 'visit',
    allocation: 'No E-Mail=1,Mens E-Mail=1,Womens E-Mail=1',
  });
  const [{ effect, checks }] = contrasts;
  expectRelativelyClose(
    listFigures(effect),
    [
      0.106167276823, 0.182756840475, 0.00338588781173, 1.36445119627e-112, 0.0699531476098,
      0.0832259796933,
    ],
  );
  expectRelativelyClose(listLimits(effect.ratio), [1.721404617, 1.640385075, 1.80642576], 5);
  expectRelativelyClose(listLimits(effect.oddsRatio), [1.882729456, 1.780657625, 1.990652305], 5);
  expectRelativelyClose(
    comparisons.pairs.map(({ adjustedPValue }) => adjustedPValue),
    [4.09335358882e-112, 4.86489540463e-44, 3.72474437297e-18],
  );
  expectRelativelyClose([checks.allocation.pValue], [0.90369295756]);
});

test('Hillstrom’s spending gives the same means, ratio and corrected p-values', async () => {
  const { contrasts, comparisons } = await analyzeExperiment('hillstrom.csv', {
    ...HILLSTROM,
    outcome: 'spend',
  });
  const { effect } = contrasts[1];
  expectRelativelyClose(
    [...listFigures(effect), effect.ratio.estimate],
    [
      0.652789355111, 1.07720157105, 0.130332858529, 0.00112939710236, 0.168956789884,
      0.679867641989, 1.65015186386,
    ],
  );
  expectRelativelyClose(
    comparisons.pairs.map(({ adjustedPValue }) => adjustedPValue),
    [3.49144490468e-7, 0.00225879420473, 0.0304686511853],
  );
});

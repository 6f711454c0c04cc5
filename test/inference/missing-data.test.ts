import { describe, expect, test } from 'vitest';
import { answerDraw, answerTable } from '../../bench/table-rates.ts';
import {
  dropoutByArm,
  dropoutByModerator,
  dropoutOfEvents,
  gapsAtRandom,
  gapsByArm,
  gapsByOutcome,
  gapsByOwnValue,
  gapsInSeveralColumns,
} from '../../simulation/missing-data.ts';
import { createCsvSource, createDefaultRequest } from '../../simulation/table.ts';
import { formatSummary } from '../../src/cli/summary.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { estimateTrimmingShift } from '../../src/engine/designs/adjusted/missing/bounds.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { recommendTreatment } from '../../src/engine/effects/policy/recommend.ts';
import { readTable } from '../../src/io/dataset.ts';
import { describeHeadline } from '../../src/schema/wording.ts';

const generateRows = (design) => design.generateRows(new Random(1, design.name));
const answerDraws = (design) => Promise.all([1, 2, 3].map((seed) => answerDraw(design, seed)));
const findWarning = ({ warnings }, code) => warnings.find((warning) => warning.code === code);

async function analyzeRows(rows, fields) {
  const { table } = await readTable(createCsvSource(rows));
  return analyze(table, createDefaultRequest(rows, { estimator: 'bayesian-gam', ...fields }));
}

describe('missing outcomes', () => {
  test('the headline, the tree and the score functions are about the whole table', async () => {
    const analysis = await analyzeRows(generateRows(dropoutByModerator));
    const [{ effect, tree, scores, estimators }] = analysis.contrasts;
    expect(effect).toMatchObject({ estimand: 'ate', rows: 1000 });
    // The rows that have an outcome have a mean effect of about 0.25.
    for (const average of [effect, tree.effect, scores.moderating.average, estimators[0].average])
      expect(Math.abs(average.estimate - 1)).toBeLessThan(0.35);
    expect(findWarning(analysis, 'weighted-for-missing-outcome').severity).toBe('resolved');
  });

  test('unequal losses give bounds, and no direction in the sentence or the advice', async () => {
    const rows = generateRows(dropoutByArm);
    const analysis = await analyzeRows(rows);
    const [contrast] = analysis.contrasts;
    const { bounds, lower } = contrast.effect;
    expect(bounds.missingAtRandom.lower).toBeGreaterThan(0);
    expect(bounds.lower).toBeLessThan(0);
    expect(lower).toBeLessThan(bounds.lower);
    expect(describeHeadline(analysis, contrast)).toMatch(/no clear effect.*bounds of −0/);
    expect(recommendTreatment(contrast.policy, { higherIsBetter: true, cost: 0 }).choice).toBe(
      'unclear',
    );
    expect(contrast.checks.heterogeneity.detected).toBe(false);
    const missingCount = rows.filter(({ y }) => y === undefined).length;
    expect(formatSummary({ ...analysis, dataset: { name: 'trial.csv' } }).join('\n')).toMatch(
      new RegExp(`y +0 \\(0%\\) +${missingCount} \\(4\\d%\\) +weighting`),
    );
  });

  test('a large effect keeps its direction under bounds', async () => {
    const rows = generateRows(dropoutByArm).map((row) => ({
      ...row,
      y: row.y && row.y - 3 * row.t,
    }));
    const { effect } = await answerTable(createCsvSource(rows), createDefaultRequest(rows));
    expect(effect.bounds.lower).toBeLessThan(-3);
    expect(effect.upper).toBeLessThan(-1);
  });

  test('the bounds on a risk difference hold when the controls lose events', async () => {
    for (const { effect } of await answerDraws(dropoutOfEvents)) {
      expect(effect.estimate).toBeGreaterThan(0.05);
      expect(effect.lower).toBeLessThan(0);
    }
  });

  test('trimming the top 30% of a uniform sample moves its mean by −0.15', () => {
    const values = Float64Array.from({ length: 1000 }, (_, i) => (i + 0.5) / 1000);
    const weights = values.map(() => 1 / 1000);
    const shift = estimateTrimmingShift(values, weights, { estimate: 0.3, influence: weights });
    expect(shift.estimate).toBeCloseTo(-0.15, 6);
    // The shift is −p / 2, so an error in p carries over with that slope.
    expect(1000 * mean(shift.influence)).toBeCloseTo(-0.5, 2);
  });

  test.each([{ estimand: 'att' }, { moderators: ['frailty'] }, { fitOnly: true }])(
    'they are allowed for with %j',
    async (fields) => {
      const { contrasts } = await analyzeRows(generateRows(dropoutByModerator), fields);
      expect(Math.abs(contrasts[0].effect.estimate - 1)).toBeLessThan(0.35);
    },
  );
});

describe('gaps in a confounder', () => {
  test.each([gapsByArm, gapsByOutcome, gapsByOwnValue])('$name leave no bias', async (design) => {
    const answers = await answerDraws(design);
    expect(Math.abs(mean(answers.map(({ effect }) => effect.estimate)) - 1)).toBeLessThan(0.17);
    expect(answers.filter(({ isHeterogeneous }) => isHeterogeneous).length).toBeLessThan(2);
  });

  test('only the confounders cost rows, and the per-row effects are unconfounded too', async () => {
    const analysis = await analyzeRows(generateRows(gapsInSeveralColumns));
    const [{ checks, rowEffects }] = analysis.contrasts;
    expect(findWarning(analysis, 'confounder-gaps').columns.toSorted()).toEqual([
      'ALBUMIN',
      'STAGE',
    ]);
    expect(checks.missingness.rows.map(([name]) => name)).toEqual([
      'y',
      'HEIGHT',
      'STAGE',
      'ALBUMIN',
    ]);
    expect(rowEffects.percentiles.p95).toBeLessThan(1.4);
  });

  test('a randomised trial keeps the rows that lack a prognostic covariate', async () => {
    const rows = generateRows(gapsAtRandom).map((row, index) => ({ ...row, t: index % 2 }));
    const { effect } = await answerTable(createCsvSource(rows), createDefaultRequest(rows));
    expect(effect.rows).toBe(1000);
  });

  test('a confounder that hardly any row has stops the analysis', async () => {
    const rows = [1, 2, 3, 4]
      .flatMap((seed) => gapsAtRandom.generateRows(new Random(seed)))
      .map((row, index) => (index % 9 ? { ...row, creatinine: undefined } : row));
    await expect(
      answerTable(createCsvSource(rows), createDefaultRequest(rows)),
    ).rejects.toMatchObject({ code: 'confounder-mostly-missing' });
  });
});

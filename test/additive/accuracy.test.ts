import { describe, expect, test } from 'vitest';
import { createFitContext, measureHeldOutAccuracy, averageAccuracy } from '../../bench/accuracy.ts';
import {
  additiveDesigns,
  constantEffectDesign,
  entangledDesign,
} from '../../simulation/additive.ts';
import { simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import type { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';
import { evaluateScore } from '../../src/schema/scores.ts';
import { additiveModels, fitAndPredict, simulateSmallStudy } from './fixtures.ts';

describe.each(additiveModels)('$name', (estimator) => {
  test("on the paper's design, errors are small and narrow intervals cover", async () => {
    const results = [];
    for (let seed = 1; seed <= 24; seed++)
      results.push(await measureHeldOutAccuracy(estimator, simulate(paperDesign, 2000, seed)));
    const { error, coverage, width } = averageAccuracy(results);
    expect(error).toBeLessThan(0.12);
    expect(coverage).toBeGreaterThan(0.92);
    expect(width).toBeLessThan(0.5);
  });

  test("the score functions are the paper's centred curves, and μ is the control's", async () => {
    const { moderating, prognostic, moderators } = await fitAndPredict(
      estimator,
      simulate(paperDesign, 4000, 1),
    );
    expect(moderators).toEqual(['x1']);
    const ofFirst = prognostic.terms.find((term) => term.feature === 'x1')!;
    for (const at of [-2, 0, 2]) {
      expect(Math.abs(evaluateScore(moderating.terms[0], at) - 0.8 * (at ** 2 - 3))).toBeLessThan(
        0.2,
      );
      expect(
        Math.abs(evaluateScore(ofFirst, at) - 0.3 * (Math.exp(at) - Math.sinh(3) / 3)),
      ).toBeLessThan(0.15);
    }
  });

  test.each(additiveDesigns)('intervals cover with $name', async (design) => {
    const results = [];
    for (const seed of [1, 2])
      results.push(await measureHeldOutAccuracy(estimator, simulate(design, 2000, seed)));
    expect(averageAccuracy(results).error).toBeLessThan(0.3);
    expect(averageAccuracy(results).coverage).toBeGreaterThan(0.85);
  });

  test('a constant effect has flat scores', async () => {
    const fits = [];
    for (const seed of [1, 2, 3, 4])
      fits.push(await fitAndPredict(estimator, simulate(constantEffectDesign, 1500, seed)));
    expect(fits.flatMap((fit) => fit.moderators)).toEqual([]);
    expect(fits.flatMap((fit) => fit.moderating.interactions)).toEqual([]);
    expect(averageAccuracy(fits).error).toBeLessThan(0.12);
  });

  test('confounding through interactions stays out of the effect', async () => {
    const simulation = simulate(entangledDesign, 3000, 1);
    const { moderating, error } = await fitAndPredict(estimator, simulation);
    expect(Math.abs(moderating.average.estimate - mean(simulation.truth))).toBeLessThan(0.12);
    expect(error).toBeLessThan(0.2);
  });

  test('intervals are wider where the noise is', async () => {
    const simulation = simulateSmallStudy({
      noise: (x) => (x[2] > 0 ? 2 : 0.2),
      effect: (x) => Math.sin(2 * x[2]),
    });
    const { lower, upper } = (await fitAndPredict(estimator, simulation)).effects;
    const widths = upper.map((value, row) => value - lower[row]);
    const [noisy, quiet] = [1, -1].map((side) =>
      mean(
        widths,
        simulation.study.x.columns[2].map((value) => Number(side * value > 0)),
      ),
    );
    expect(noisy).toBeGreaterThan(2 * quiet);
  });

  test('copying each row within its cluster does not narrow the interval', async () => {
    const copy = (values: Float64Array) =>
      Float64Array.from({ length: 1500 }, (_, row) => values[row % 300]);
    const ratios = [];
    for (const seed of [1, 2, 3, 4, 5, 6]) {
      const once = simulateSmallStudy({}, 300, seed);
      const study = {
        ...once.study,
        x: { ...once.study.x, rowCount: 1500, columns: once.study.x.columns.map(copy) },
        arm: Uint8Array.from(copy(Float64Array.from(once.study.arm))),
        outcome: copy(once.study.outcome),
        clusters: Int32Array.from({ length: 1500 }, (_, row) => row % 300),
      };
      const widths = [];
      for (const simulation of [once, { study, truth: copy(once.truth) }]) {
        const { lower, upper } = (await fitAndPredict(estimator, simulation)).moderating.average;
        widths.push(upper - lower);
      }
      ratios.push(widths[1] / widths[0]);
    }
    expect(mean(ratios)).toBeGreaterThan(0.92);
    expect(mean(ratios)).toBeLessThan(1.15);
    expect(Math.min(...ratios)).toBeGreaterThan(0.85);
  });

  test('sampling weights set the population, and uneven ones widen the interval', async () => {
    const simulation = simulateSmallStudy();
    const weights = simulation.study.x.columns[2].map((value) => Math.exp(value - 0.5));
    const even = (await fitAndPredict(estimator, simulation)).moderating.average;
    const uneven = (
      await fitAndPredict(estimator, { ...simulation, study: { ...simulation.study, weights } })
    ).moderating.average;
    expect(Math.abs(uneven.estimate - mean(simulation.truth, weights))).toBeLessThan(0.12);
    expect(uneven.upper - uneven.lower).toBeGreaterThan(1.2 * (even.upper - even.lower));
  });

  test('among 300 covariates it finds the two moderators, and says that it screened', async () => {
    const { study } = simulateSmallStudy({
      covariates: (random: Random) => Array.from({ length: 300 }, () => random.normal()),
      effect: (x) => x[2] + Math.abs(x[299]),
    });
    const codes: string[] = [];
    const { scores } = await estimator.fit(study, {
      ...createFitContext(study),
      warn: ({ code }) => codes.push(code),
    });
    const shown = scores![0].moderating.terms.filter((term) => !term.flat);
    expect(shown.map((term) => term.feature)).toEqual(['x3', 'x300']);
    expect(codes).toEqual(['screened-covariates']);
  });

  test('a trial fit is nearly as accurate', async () => {
    const { study, truth } = simulateSmallStudy();
    const { parameters } = await estimator.fit(study, {
      ...createFitContext(study),
      effort: 'validation',
    });
    const effects = estimator
      .load(parameters, study.x.features, getOutcomeKind(study).scale)
      .effects(study.x, 0);
    expect(Math.sqrt(mean(effects.map((value, row) => (value - truth[row]) ** 2)))).toBeLessThan(
      0.1,
    );
  });
});

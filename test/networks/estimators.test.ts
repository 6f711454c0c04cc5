import { describe, expect, test } from 'vitest';
import { createFitContext, measureHeldOutAccuracy, scoreEffects } from '../../bench/accuracy.ts';
import { simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { productDesigns } from '../../simulation/products.ts';
import { selectCovariateRows } from '../../src/engine/data/encoding/covariates.ts';
import { rNam } from '../../src/engine/effects/estimators/r-nam/index.ts';
import { rNn } from '../../src/engine/effects/estimators/r-nn/index.ts';
import { sNn } from '../../src/engine/effects/estimators/s-nn/index.ts';
import { tNn } from '../../src/engine/effects/estimators/t-nn/index.ts';
import { tcnn } from '../../src/engine/effects/estimators/tcnn/index.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean, sigmoid, variance } from '../../src/engine/numeric/statistics.ts';
import { getOutcomeKind } from '../../src/engine/outcomes/registry.ts';
import { backendName } from './backend-name.ts';

const quick = { backend: backendName, ensemble: '1' };
const small = { ...quick, 'mu.layers': '12', 'net.layers': '12' };

const simple = {
  name: 'simple',
  covariates: (random) => [random.normal(), random.normal(), random.integer(3)],
  levels: { 2: 3 },
  propensity: (x) => sigmoid(0.5 * x[1]),
  baseline: (x) => x[1] + Number(x[2] === 1),
  effect: (x) => 1 + x[0],
  noise: () => 0.5,
};

/** Fits, and loads the model as a result file would hold it. */
async function fitted(estimator, study, settings = small, more = {}) {
  const fit = await estimator.fit(study, { ...createFitContext(study, settings), ...more });
  const saved = estimator.parameters.parse(JSON.parse(JSON.stringify(fit.parameters)));
  const everyRow = study.weights ?? new Float64Array(study.x.rowCount).fill(1);
  return {
    fit,
    model: estimator.load(saved, study.x.features, getOutcomeKind(study).scale),
    average: fit.average(0, everyRow),
  };
}

const distance = (values, truth) =>
  Math.sqrt(mean(values.map((value, i) => (value - truth[i]) ** 2)));
const widthOf = ({ lower, upper }) => upper - lower;

describe('on the paper’s design', () => {
  const problem = simulate(paperDesign, 2000, 7);

  test('TCNN is accurate and its intervals cover', async () => {
    const { error, coverage, width } = await measureHeldOutAccuracy(tcnn, problem, {
      backend: backendName,
    });
    expect(error).toBeLessThan(0.25);
    expect(coverage).toBeGreaterThan(0.85);
    expect(width).toBeLessThan(0.8);
  });

  test.each([
    ['S-NN', 1.076, sNn],
    ['T-NN', 1.074, tNn],
    ['R-NN', 0.712, rNn],
    ['R-NAM', 0.787, rNam],
  ])('%s beats its published error of %d', async (_, published, estimator) => {
    expect((await measureHeldOutAccuracy(estimator, problem, quick)).error).toBeLessThan(published);
  });
});

test('TCNN finds an effect that is a product of covariates', async () => {
  const { error } = await measureHeldOutAccuracy(tcnn, simulate(productDesigns[0], 2000, 7), quick);
  // The best additive effect misses by 1.
  expect(error).toBeLessThan(0.4);
});

describe.each([tcnn, sNn, tNn, rNn, rNam])('$name', (estimator) => {
  test('gives each of several arms its own effect', async () => {
    const { study, truth } = simulate(simple, 1500, 1);
    const arm = study.arm.map((own, row) => own * (1 + (row % 2)));
    const outcome = study.outcome.map(
      (value, row) => value - (arm[row] === 2 ? 2 * truth[row] : 0),
    );
    const { model } = await fitted(estimator, { ...study, arm, armCount: 3, outcome });
    expect(distance(model.effects(study.x, 0), truth)).toBeLessThan(0.25);
    expect(
      distance(
        model.effects(study.x, 1),
        truth.map((value) => -value),
      ),
    ).toBeLessThan(0.25);
  });

  test('lets the effect vary with the moderators alone', async () => {
    const { study, truth } = simulate(simple, 800, 2);
    const { model } = await fitted(estimator, { ...study, moderators: [0] });
    const effects = model.effects(study.x, 0);
    const changed = { ...study.x, columns: study.x.columns.with(1, new Float64Array(800).fill(2)) };
    expect(distance(model.effects(changed, 0), effects)).toBeLessThan(1e-9);
    expect(distance(effects, truth)).toBeLessThan(0.25);
  });
});

test('R-NAM fits both curves with one network for each covariate under MC dropout', async () => {
  const { study, truth } = simulate(simple, 800, 3);
  const { model } = await fitted(rNam, study, {
    ...quick,
    uncertainty: 'dropout',
    'net.dropout': '0.05',
  });
  expect(distance(model.effects(study.x, 0), truth)).toBeLessThan(0.3);
});

describe('TCNN', () => {
  const { study, truth } = simulate(simple, 800, 3);

  test('agrees with itself on effects, intervals and the average, and recovers the baseline', async () => {
    const { fit, model, average } = await fitted(tcnn, study, { ...small, ensemble: '2' });
    const effects = model.effects(study.x, 0);
    expect(distance(model.intervals(study.x, 0).estimate, effects)).toBeLessThan(1e-9);
    const one = model.effects(selectCovariateRows(study.x, Int32Array.of(500)), 0);
    expect(one[0]).toBeCloseTo(effects[500], 9);
    expect(average.estimate).toBeCloseTo(mean(effects), 9);
    expect(average.lower).toBeLessThan(mean(truth));
    expect(average.upper).toBeGreaterThan(mean(truth));
    const baseline = study.x.columns[1].map(
      (value, row) => value + Number(study.x.columns[2][row] === 1),
    );
    expect(distance(fit.baseline(study.x), baseline)).toBeLessThan(0.15);
  });

  test('is deterministic for a seed, whatever the outcome’s units', async () => {
    const [first, again] = [await fitted(tcnn, study), await fitted(tcnn, study)];
    expect(again.fit.parameters).toEqual(first.fit.parameters);
    const scaled = await fitted(tcnn, {
      ...study,
      outcome: study.outcome.map((y) => 1e9 * y + 1e9),
    });
    expect(scaled.average.estimate / 1e9).toBeCloseTo(first.average.estimate, 3);
  });

  test('has a constant effect without moderators', async () => {
    const { model } = await fitted(tcnn, { ...study, moderators: [] });
    expect(variance(model.effects(study.x, 0))).toBeLessThan(1e-12);
  });

  test('follows sampling weights', async () => {
    // The effect is 2 higher in the odd rows, which carry 90% of the weight.
    const outcome = study.outcome.map((value, row) => value + 2 * study.arm[row] * (row % 2));
    const weights = study.outcome.map((_, row) => (row % 2 ? 1.8 : 0.2));
    const { average } = await fitted(tcnn, { ...study, outcome, weights });
    expect(Math.abs(average.estimate - mean(truth, weights) - 1.8)).toBeLessThan(0.15);
  });

  test('widens its interval when whole clusters are treated', async () => {
    const random = new Random(4);
    const clusters = Int32Array.from(study.arm, (arm, row) => 2 * (row % 20) + arm);
    const shocks = Array.from({ length: 40 }, () => random.normal());
    const outcome = study.outcome.map((value, row) => value + shocks[clusters[row]]);
    const { average } = await fitted(tcnn, { ...study, outcome, clusters });
    // Twenty clusters an arm give a standard error of √(2 / 20), where 400 rows would give a quarter of that.
    expect(widthOf(average)).toBeGreaterThan(3 * Math.sqrt(2 / 20));
  });

  test('gives differences in probability for a binary outcome', async () => {
    const effect = (x) => 0.5 * sigmoid(3 * x[0]);
    const design = { ...simple, baseline: (x) => 0.4 * sigmoid(x[1]), effect, noise: undefined };
    const binary = simulate(design, 3000, 5);
    const { model } = await fitted(tcnn, binary.study);
    const effects = model.intervals(binary.study.x, 0);
    expect(scoreEffects(effects, binary.truth).error).toBeLessThan(0.08);
    expect(Math.max(...effects.upper, ...effects.lower.map(Math.abs))).toBeLessThanOrEqual(1);
  });

  test('has finite and wide intervals on a dozen rows', async () => {
    const { model, average } = await fitted(tcnn, simulate(simple, 12, 6).study, quick);
    expect(model.intervals(study.x, 0).lower.every(Number.isFinite)).toBe(true);
    expect(widthOf(average)).toBeGreaterThan(1);
  });

  test('draws bands by MC dropout, which widen with the rate', async () => {
    const accuracyAt = async (rate) => {
      const { model } = await fitted(tcnn, study, {
        ...small,
        uncertainty: 'dropout',
        'tau.dropout': rate,
      });
      return scoreEffects(model.intervals(study.x, 0), truth);
    };
    const [usual, light] = [await accuracyAt('auto'), await accuracyAt('0.02')];
    expect(usual.error).toBeLessThan(0.25);
    expect(usual.coverage).toBeGreaterThan(0.9);
    expect(light.width).toBeLessThan(usual.width / 1.4);
  });

  test('flattens the effect under a heavy penalty on its block', async () => {
    const { model } = await fitted(tcnn, study, { ...small, 'tau.penalty': '100' });
    expect(variance(model.effects(study.x, 0))).toBeLessThan(0.1 * variance(truth));
  });

  test('trains one network for a validation fit', async () => {
    const { fit, model } = await fitted(
      tcnn,
      study,
      { ...small, ensemble: '4' },
      { effort: 'validation' },
    );
    expect(fit.parameters.members).toHaveLength(1);
    expect(distance(model.effects(study.x, 0), truth)).toBeLessThan(0.25);
  });

  test.each([
    ['mu.layers', '50;50'],
    ['tau.layers', '0'],
    ['tau.dropout', '1'],
    ['backend', 'gpu'],
  ])('refuses %s=%s', async (key, value) => {
    await expect(fitted(tcnn, study, { [key]: value })).rejects.toThrow(key);
  });
});

import { describe, expect, test } from 'vitest';
import { linear, rareOutcome, simulateClusters } from '../../simulation/confounding.ts';
import { simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { learnNumericFeature } from '../../src/engine/data/encoding/numeric-feature.ts';
import { enforceDiagnostics } from '../../src/engine/diagnostics/detector.ts';
import { leakageDetector } from '../../src/engine/diagnostics/leakage/index.ts';
import { sampleSizeDetector } from '../../src/engine/diagnostics/sample-size.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { sigmoid } from '../../src/engine/numeric/statistics.ts';

const roles = {
  request: { treatment: 'a', outcome: 'y', cluster: 'site', seed: 1 },
  description: { arms: ['no', 'yes'].map((level) => ({ level, n: 0 })) },
};

/** The code and columns of the refusal, or else the codes of the warnings. */
async function runDetectors(study) {
  try {
    const warnings = [sampleSizeDetector, leakageDetector].flatMap((detector) =>
      detector.detect({ ...roles, study }),
    );
    enforceDiagnostics(warnings, {});
    return warnings.map(({ code }) => code);
  } catch (error) {
    return [error.code, ...(error.diagnostics[0]?.columns ?? [])];
  }
}

function withColumns(study, extra: Record<string, Float64Array>) {
  const features = Object.entries(extra).map(([name, values]) => learnNumericFeature(name, values));
  const columns = [...study.x.columns, ...Object.values(extra)];
  return { ...study, x: { ...study.x, features: [...study.x.features, ...features], columns } };
}

const { study } = simulate(linear, 1500, 1);
const { outcome, arm } = study;
const scale = new Random(1, 'before');
const before = outcome.map(() => 70 + 10 * scale.normal());
const after = before.map((value, row) => value + outcome[row]);
const roundValues = (values) => values.map((value) => Math.round(10 * value) / 10);

describe('covariates that reproduce the outcome', () => {
  test.each([
    ['a difference', outcome, before, after],
    ['a difference of rounded columns', outcome, roundValues(before), roundValues(after)],
    ['a difference with gaps', outcome, before, after.map((value, row) => (row % 9 ? value : NaN))],
    ['a difference far from zero', outcome, before.map((value) => value + 1e9), after],
    ['a ratio', after.map((value, row) => value / before[row]), before, after],
    [
      'a percentage change',
      outcome.map((value, row) => (100 * value) / before[row]),
      before,
      after,
    ],
  ])('%s', async (_, outcome, before, after) => {
    expect(await runDetectors(withColumns({ ...study, outcome }, { before, after }))).toEqual([
      'outcome-reproduced',
      'before',
      'after',
    ]);
  });

  test('a transformed copy', async () => {
    expect(await runDetectors(withColumns(study, { copy: outcome.map(Math.exp) }))).toEqual([
      'outcome-reproduced',
      'copy',
    ]);
  });

  test('the measurement behind a yes/no outcome', async () => {
    const binary = {
      ...study,
      outcomeKind: 'binary',
      outcome: outcome.map((value) => +(value > 2)),
    };
    expect(await runDetectors(withColumns(binary, { level: outcome }))).toEqual([
      'outcome-reproduced',
      'level',
    ]);
    const gained = { ...binary, outcome: outcome.map((value) => +(value > 0)) };
    expect(await runDetectors(withColumns(gained, { before, after }))).toEqual([
      'outcome-reproduced',
      'before',
      'after',
    ]);
  });

  test.each([
    ['halves', outcome, outcome.map((value) => +(value > 1))],
    ['four bands', outcome, outcome.map((value) => +(value > -2) + +(value > 0) + +(value > 3))],
    [
      'whether anything was spent',
      before.map((value, row) => (outcome[row] > 5 ? value : 0)),
      outcome.map((value) => +(value > 5)),
    ],
  ])('the outcome cut into %s', async (_, outcome, band) => {
    expect(await runDetectors(withColumns({ ...study, outcome }, { band }))).toEqual([
      'outcome-reproduced',
      'band',
    ]);
  });

  test('a near copy', async () => {
    const random = new Random(1);
    const copy = outcome.map((value) => value + 0.05 * random.normal());
    expect(await runDetectors(withColumns(study, { copy }))).toEqual([
      'outcome-nearly-reproduced',
      'copy',
    ]);
  });
});

describe('covariates that reproduce the treatment', () => {
  test.each([
    ['a copy', outcome.map((_, row) => 1 - arm[row])],
    ['a dose', before.map((value, row) => arm[row] * value)],
    [
      'a column recorded only for the treated',
      before.map((value, row) => (arm[row] ? value : NaN)),
    ],
  ])('%s', async (_, leak) => {
    expect(await runDetectors(withColumns(study, { leak }))).toEqual([
      'treatment-reproduced',
      'leak',
    ]);
  });

  test('a copy or a dose in a trial of few clusters', async () => {
    const trial = simulateClusters(10, 40, 1).study;
    for (const dose of [() => 1, (row) => before[row]]) {
      const leak = trial.outcome.map((_, row) => trial.arm[row] * dose(row));
      expect(await runDetectors(withColumns(trial, { leak }))).toEqual([
        'treatment-reproduced',
        'leak',
      ]);
    }
  });

  test('a rule in two columns', async () => {
    const fixed = simulate({ ...linear, propensity: (x) => +(x[1] + x[3] > 0.5) }, 1000, 1).study;
    expect(await runDetectors(fixed)).toEqual(['treatment-reproduced', 'x2', 'x4']);
  });
});

describe('clean data passes', () => {
  test.each([
    ['almost no noise', { ...linear, noise: () => 1e-4 }],
    ['no noise', { ...linear, noise: () => 0 }],
    ['a dominant predictor', { ...linear, baseline: (x) => 5000 * x[0] }],
    ['strong selection', { ...linear, propensity: (x) => sigmoid(6 * x[0]) }],
    ['a rare outcome', rareOutcome],
    ["the paper's design", paperDesign],
  ])('%s', async (_, design) => {
    expect(await runDetectors(simulate(design, 2000, 1).study)).toEqual([]);
  });

  test('two groups whose outcomes lie far apart', async () => {
    const group = before.map((value) => +(value > 70));
    const apart = { ...study, outcome: outcome.map((value, row) => value + 30 * group[row]) };
    expect(await runDetectors(withColumns(apart, { group }))).toEqual([]);
  });

  test('few clusters, whose own covariates tell the arms apart by chance', async () => {
    for (let seed = 1; seed <= 10; seed++) {
      const trial = simulateClusters(10, 40, seed).study;
      const random = new Random(seed, 'sites');
      const extra = ['size', 'budget', 'distance', 'age'].map((name) => {
        const values = Array.from({ length: 10 }, () => random.normal());
        return [name, Float64Array.from(trial.clusters!, (cluster) => values[cluster])];
      });
      expect(await runDetectors(withColumns(trial, Object.fromEntries(extra)))).not.toContain(
        'treatment-reproduced',
      );
    }
  });

  test('more columns than rows', async () => {
    const covariates = (random) => Array.from({ length: 150 }, () => random.normal());
    for (let seed = 1; seed <= 10; seed++)
      expect(await runDetectors(simulate({ ...linear, covariates }, 100, seed).study)).toEqual([]);
  });
});

describe('too little data', () => {
  const markFirstRows = (count) => outcome.map((_, row) => +(row < count));

  test('rows in an arm', async () => {
    expect(await runDetectors({ ...study, arm: Uint8Array.from(markFirstRows(3)) })).toEqual([
      'too-few-rows',
    ]);
    expect(await runDetectors({ ...study, arm: Uint8Array.from(markFirstRows(12)) })).toEqual([
      'few-rows',
    ]);
  });

  test('events', async () => {
    expect(
      await runDetectors({ ...study, outcomeKind: 'binary', outcome: markFirstRows(3) }),
    ).toEqual(['too-few-events']);
    expect(
      await runDetectors({ ...study, outcomeKind: 'binary', outcome: markFirstRows(12) }),
    ).toContain('few-events');
  });

  test('clusters', async () => {
    expect(await runDetectors(simulateClusters(4, 50, 1).study)).toEqual(['too-few-clusters']);
  });
});

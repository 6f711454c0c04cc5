import { learnNumericFeature } from '../src/engine/data/encoding/numeric-feature.ts';
import { tabulate } from '../src/engine/numeric/arrays.ts';
import { Random } from '../src/engine/numeric/random.ts';
import type { ArmResponse } from '../src/engine/data/response.ts';
import type { Feature } from '../src/schema/feature.ts';

/** A simulated two-arm study whose true effect is known for every row. */
export interface Design {
  name: string;
  /** One row's covariates. NaN is missing. */
  covariates(random: Random): number[];
  /** The number of levels of each categorical covariate, by its index. */
  levels?: Record<number, number>;
  propensity(x: number[], random: Random): number;
  baseline(x: number[]): number;
  effect(x: number[]): number;
  /** The noise's standard deviation. Without it the outcome is yes/no, and the baseline a probability. */
  noise?(x: number[], arm: number): number;
}

export interface Simulation {
  study: ArmResponse;
  truth: Float64Array;
}

export function simulate(design: Design, rowCount: number, seed: number): Simulation {
  const random = new Random(seed, design.name);
  const rows = Array.from({ length: rowCount }, () => design.covariates(random));
  const columns = rows[0].map((_, j) => tabulate(rowCount, (i) => rows[i][j]));
  const features = columns.map((column, j): Feature => {
    const name = `x${j + 1}`;
    const length = design.levels?.[j];
    if (!length) return learnNumericFeature(name, column);
    return {
      kind: 'categorical',
      name,
      levels: Array.from({ length }, (_, k) => `level ${k + 1}`),
      pooled: [],
    };
  });
  const arm = Uint8Array.from(rows, (x) => Number(random.uniform() < design.propensity(x, random)));
  const truth = tabulate(rowCount, (i) => design.effect(rows[i]));
  const outcome = tabulate(rowCount, (i) => {
    const expected = design.baseline(rows[i]) + arm[i] * truth[i];
    return design.noise
      ? expected + design.noise(rows[i], arm[i]) * random.normal()
      : Number(random.uniform() < expected);
  });
  const moderators = features.map((_, j) => j);
  return {
    study: {
      x: { rowCount, features, columns },
      arm,
      armCount: 2,
      outcome,
      outcomeKind: design.noise ? 'continuous' : 'binary',
      moderators,
    },
    truth,
  };
}

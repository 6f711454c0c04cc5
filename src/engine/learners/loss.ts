import { sigmoid } from '../numeric/statistics.ts';

/** The negative log-likelihood of an exponential family under its canonical link. */
export interface Loss {
  /** From a model's score to the expected outcome. */
  inverseLink: (score: number) => number;
  /** The variance at an expected outcome, up to the dispersion. It is also the loss's curvature. */
  getVariance: (expected: number) => number;
  /** One row's loss at a score. */
  evaluate: (outcome: number, score: number) => number;
  /** The variance function alone gives the noise, so the outcome is not standardised. */
  hasUnitDispersion: boolean;
}

export const LOSS_NAMES = ['squared', 'logistic'] as const;
export type LossName = (typeof LOSS_NAMES)[number];

export const LOSSES: Record<LossName, Loss> = {
  squared: {
    inverseLink: (score) => score,
    getVariance: () => 1,
    evaluate: (outcome, score) => (outcome - score) ** 2 / 2,
    hasUnitDispersion: false,
  },
  logistic: {
    inverseLink: sigmoid,
    getVariance: (expected) => expected * (1 - expected),
    evaluate: (outcome, score) =>
      Math.max(score, 0) + Math.log1p(Math.exp(-Math.abs(score))) - outcome * score,
    hasUnitDispersion: true,
  },
};

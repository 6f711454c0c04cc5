// Leave-one-out predictions from one posterior, without refits.

/** At each fitted row, a prediction minus what it would be had that row been left out. In the outcome's units. */
export interface Influence {
  baseline: Float64Array;
  /** By contrast. */
  effects: Float64Array[];
}

/** A posterior at its fitted rows. Block 0 is μ and block c + 1 the τ of contrast c, on the scale of the link. */
export interface RowPosterior {
  arm: Uint8Array;
  mean: Float64Array[];
  draws: Iterable<Float64Array[]>;
  /** The first derivative of each row's log likelihood in its linear predictor, at `mean`. */
  score: Float64Array;
  /** The expected negative second derivative. */
  information: Float64Array;
  inverseLink?: (value: number, arm: number) => number;
}

/** With this many draws, Monte Carlo error adds little to a leave-one-out loss. */
const INFLUENCE_DRAW_COUNT = 48;
/** An estimated leverage can exceed 1. */
const MAX_LEVERAGE = 0.9;

/** At most `INFLUENCE_DRAW_COUNT` of the draws, evenly spaced. */
export function thinDraws<Draw>(draws: Draw[]): Draw[] {
  const spacing = Math.ceil(draws.length / INFLUENCE_DRAW_COUNT);
  return draws.filter((_, index) => index % spacing === 0);
}

/** By block, the posterior covariance of its value at each row with that row's linear predictor. */
function computeCovariances({ arm, mean, draws }: RowPosterior): Float64Array[] {
  const [sums, products] = [0, 1].map(() => mean.map(() => new Float64Array(arm.length)));
  const predictor = new Float64Array(arm.length);
  let drawCount = 0;
  for (const draw of draws) {
    drawCount++;
    for (let row = 0; row < arm.length; row++) {
      const own = arm[row];
      predictor[row] = draw[0][row] - mean[0][row] + (own && draw[own][row] - mean[own][row]);
    }
    draw.forEach((values, block) => {
      const [center, sum, product] = [mean[block], sums[block], products[block]];
      for (let row = 0; row < arm.length; row++) {
        sum[row] += values[row] - center[row];
        product[row] += (values[row] - center[row]) * predictor[row];
      }
    });
  }
  return products.map((product, block) =>
    product.map((value, row) => {
      const predictorSum = sums[0][row] + (arm[row] && sums[arm[row]][row]);
      return (value - (sums[block][row] * predictorSum) / drawCount) / (drawCount - 1);
    }),
  );
}

/**
 * Leaving out a row with linear predictor η moves the posterior mean of any quantity q by
 * −Cov(q, η) · score / (1 − information · Var η). That is exact for a normal linear model. For any other it holds to
 * first order (Giordano et al. 2018), and the covariances then include the choice of terms and scales.
 */
export function computeInfluence(posterior: RowPosterior): Influence {
  const { arm, mean, score, information, inverseLink = (value) => value } = posterior;
  const covariances = computeCovariances(posterior);
  const [baseline, ...effects] = mean.map(() => new Float64Array(arm.length));
  for (let row = 0; row < arm.length; row++) {
    const variance = covariances[0][row] + (arm[row] && covariances[arm[row]][row]);
    const estimated = information[row] * variance;
    const leverage = Math.min(estimated, MAX_LEVERAGE);
    const step = (score[row] * (leverage / estimated || 1)) / (1 - leverage);
    const getChange = (level: number, value: number, covariance: number): number =>
      inverseLink(value, level) - inverseLink(value - step * covariance, level);
    baseline[row] = getChange(0, mean[0][row], covariances[0][row]);
    for (let block = 1; block < mean.length; block++) {
      effects[block - 1][row] =
        getChange(
          block,
          mean[0][row] + mean[block][row],
          covariances[0][row] + covariances[block][row],
        ) - baseline[row];
    }
  }
  return { baseline, effects };
}

// Integrated importance sampling (Li et al. 2016). Given the leaves, leaving out a row has a closed form; draws of the
// leaves are then weighted by the inverse of the row's likelihood under that form.
import normalLogCdf from '@stdlib/stats-base-dists-normal-logcdf';
import type { Model } from './model.ts';
import { MAX_LEAVES, type Regression } from './regression.ts';

/** Keeps a row that alone determines a leaf from dividing by zero. */
const MAX_LEVERAGE = 0.99;
/** Keeps an outlier's importance weight finite. */
const MAX_LOG_WEIGHT = 300;

/** Sums over draws, by row of the model. Predictions are by group, as if the row were in that group. */
export interface LeaveOneOutSums {
  drawCount: number;
  /** The predictions from all rows. */
  fitted: Float64Array[];
  weights: Float64Array;
  /** The predictions without the row, times the weights. */
  weighted: Float64Array[];
}

export function createLeaveOneOutSums({ groupEdges, target }: Model): LeaveOneOutSums {
  const createByGroup = () => groupEdges.slice(1).map(() => new Float64Array(target.length));
  return {
    drawCount: 0,
    fitted: createByGroup(),
    weights: new Float64Array(target.length),
    weighted: createByGroup(),
  };
}

/** Adds the regression's present state. `response` and the terms' values are multiplied by `rootWeights`. */
export function addLeaveOneOutDraw(
  sums: LeaveOneOutSums,
  model: Model,
  regression: Regression,
  response: Float64Array,
  rootWeights: Float32Array,
): void {
  const { terms, mean } = regression;
  const active = new Int32Array(MAX_LEAVES + 1);
  const [values, regressors, direction] = [0, 1, 2].map(() => new Float64Array(MAX_LEAVES + 1));
  const loadings = sums.fitted.map((_, g) => Float64Array.from(terms, ({ loading }) => loading[g]));
  const columns = terms.map((term) => term.values);
  sums.drawCount++;
  regression.precision.forEach((precision, group) => {
    const ownLoadings = loadings[group];
    for (let row = model.groupEdges[group]; row < model.groupEdges[group + 1]; row++) {
      let count = 0;
      for (let k = 0; k < columns.length; k++) {
        active[count] = k;
        values[count] = columns[k][row];
        regressors[count] = values[count] * ownLoadings[k];
        count += Number(values[count] !== 0);
      }
      regression.multiplyCovariance(active, regressors, count, direction);
      let [leverage, residual] = [0, response[row]];
      for (let a = 0; a < count; a++) {
        leverage += precision * regressors[a] * direction[a];
        residual -= regressors[a] * mean[active[a]];
      }
      const retained = 1 - Math.min(leverage, MAX_LEVERAGE);
      const error = residual / retained;
      const root = rootWeights[row];
      const logLikelihood = model.probit
        ? normalLogCdf(
            ((2 * model.target[row] - 1) * (response[row] - error)) / root,
            0,
            retained ** -0.5,
          )
        : (Math.log(precision * retained) - precision * retained * error * error) / 2;
      const weight = Math.exp(Math.min(-logLikelihood, MAX_LOG_WEIGHT));
      sums.weights[row] += weight;
      for (let g = 0; g < loadings.length; g++) {
        let [fitted, covariance] = [0, 0];
        for (let a = 0; a < count; a++) {
          const value = (values[a] * loadings[g][active[a]]) / root;
          fitted += value * mean[active[a]];
          covariance += value * direction[a];
        }
        sums.fitted[g][row] += fitted;
        sums.weighted[g][row] += weight * (fitted - covariance * precision * error);
      }
    }
  });
}

/** By group, the posterior mean in each row with and without that row, over all the chains. */
export function poolLeaveOneOutSums(
  chains: LeaveOneOutSums[],
): { fitted: Float64Array; leftOut: Float64Array }[] {
  const total = (getValue: (chain: LeaveOneOutSums) => number): number =>
    chains.reduce((sum, chain) => sum + getValue(chain), 0);
  const drawCount = total((chain) => chain.drawCount);
  return chains[0].fitted.map((values, g) => ({
    fitted: values.map((_, row) => total((chain) => chain.fitted[g][row]) / drawCount),
    leftOut: values.map(
      (_, row) => total((chain) => chain.weighted[g][row]) / total((chain) => chain.weights[row]),
    ),
  }));
}

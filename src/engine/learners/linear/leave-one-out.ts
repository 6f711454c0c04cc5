import type { DenseMatrix } from '../../data/encoding/dense.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import type { Problem } from '../problem.ts';
import { type LinearOptions, predictLinear, selectTerms } from './index.ts';
import { Inputs } from './terms.ts';

/** Bounds the correction of a row that alone determines a coefficient. */
const MAX_LEVERAGE = 0.99;

/**
 * For each group, the score of every row of `x` as if it were in that group. A row of `problem.rows` gets
 * the score from the fit without it, with the terms and their penalties held fixed. For the penalised Hessian H,
 * leaving out a row x with gradient g and curvature c moves the coefficients by −H⁻¹x g / (1 − c xᵀH⁻¹x).
 * That is exact for squared loss, and one Newton step otherwise (Rad and Maleki 2020).
 */
export function predictLeaveOneOut(
  x: DenseMatrix,
  problem: Problem,
  options: LinearOptions,
): Float64Array[] {
  const { terms, fit } = selectTerms(x, problem, options);
  const model = { terms, coefficients: [...fit.coefficients] };
  const allRows = indicesWhere(x.rowCount, () => true);
  const scores = Array.from({ length: options.groups?.count ?? 1 }, (_, group) =>
    predictLinear(model, x, allRows, group),
  );
  const optimum = fit.describeOptimum();
  if (!optimum) return scores;

  const { inverseHessian, gradients, curvatures } = optimum;
  const inputs = new Inputs(x, problem.rows);
  const columns = terms.map((term) => inputs.evaluate({ ...term, group: undefined }));
  const termGroups = Int32Array.from(terms, ({ group }) => group ?? -1);
  const size = terms.length;
  const [values, ownValues] = [new Float64Array(size), new Float64Array(size)];
  const nonzero = new Int32Array(size);
  // The leverage of the row on its score in each group.
  const leverages = new Float64Array(scores.length);
  problem.rows.forEach((row, i) => {
    const ownGroup = options.groups?.of[row] ?? 0;
    let count = 0;
    for (let j = 0; j < size; j++) {
      if (columns[j][i] === 0) continue;
      values[count] = columns[j][i];
      ownValues[count] = termGroups[j] < 0 || termGroups[j] === ownGroup ? values[count] : 0;
      nonzero[count++] = j;
    }
    let sharedLeverage = 0;
    leverages.fill(0);
    for (let a = 0; a < count; a++) {
      const start = nonzero[a] * size;
      let sum = 0;
      for (let b = 0; b < count; b++) sum += inverseHessian[start + nonzero[b]] * ownValues[b];
      if (termGroups[nonzero[a]] < 0) sharedLeverage += values[a] * sum;
      else leverages[termGroups[nonzero[a]]] += values[a] * sum;
    }
    const ownLeverage = curvatures[i] * (sharedLeverage + leverages[ownGroup]);
    const step = gradients[i] / (1 - Math.min(ownLeverage, MAX_LEVERAGE));
    scores.forEach((byRow, group) => (byRow[row] -= step * (sharedLeverage + leverages[group])));
  });
  return scores;
}

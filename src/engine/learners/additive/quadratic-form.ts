import { type Design, evaluate, project, type SparseBand, type Term } from './design.ts';
import { addScaled, combine, dot, multiply, createVector } from '../../numeric/vectors.ts';

/**
 * A varying-coefficient model: a row of group g has the mean Σ_b loadings[g][b] · f_b(x), where each block's
 * f_b is a sum of the design's terms. Coefficients are held as one vector per block.
 */
export interface Grouping {
  group: Uint8Array;
  loadings: number[][];
}

/** The weighted squared error, as sums over the rows of each group that are taken once. */
export interface QuadraticForm {
  terms: Term[];
  loadings: number[][];
  rowCount: number;
  /** BᵀWB, as [group][row][column]. */
  grams: Float64Array[][];
  /** BᵀWy, by group. */
  moments: Float64Array[];
  /** yᵀWy */
  squares: number;
}

/** Adds one pair of bands' products to `sums`, which is indexed [group][first slot][second slot]. */
function addProducts(
  first: SparseBand,
  second: SparseBand,
  weights: Float64Array,
  group: Uint8Array,
  sums: Float64Array,
  height: number,
  stride: number,
): void {
  const { slot, low, high } = first;
  const { slot: otherSlot, low: otherLow, high: otherHigh } = second;
  if (first.isIndicator && second.isIndicator) {
    for (let row = 0; row < weights.length; row++)
      sums[(group[row] * height + slot[row]) * stride + otherSlot[row]] += weights[row];
    return;
  }
  if (first.isIndicator || second.isIndicator) {
    const [{ low: lower, high: upper }, step] = first.isIndicator ? [second, 1] : [first, stride];
    for (let row = 0; row < weights.length; row++) {
      const at = (group[row] * height + slot[row]) * stride + otherSlot[row];
      sums[at] += lower[row] * weights[row];
      sums[at + step] += upper[row] * weights[row];
    }
    return;
  }
  for (let row = 0; row < weights.length; row++) {
    const at = (group[row] * height + slot[row]) * stride + otherSlot[row];
    const left = weights[row] * otherLow[row];
    const right = weights[row] * otherHigh[row];
    sums[at] += low[row] * left;
    sums[at + 1] += low[row] * right;
    sums[at + stride] += high[row] * left;
    sums[at + stride + 1] += high[row] * right;
  }
}

/** BᵀWB of each group. `known` holds them, under the same weights, for a design of the first few terms. */
export function sumGrams(
  { terms, bands, width }: Design,
  { group, loadings }: Grouping,
  weights: Float64Array,
  known?: Float64Array[][],
): Float64Array[][] {
  const grams = loadings.map((_, g) => {
    const cells = new Float64Array(width * width);
    const rows = Array.from({ length: width }, (_, i) =>
      cells.subarray(i * width, (i + 1) * width),
    );
    known?.[g].forEach((row, i) => rows[i].set(row));
    return rows;
  });
  const knownColumns = known ? known[0].length - 1 : 0;
  const largest = Math.max(...terms.map((term) => term.size)) + 1;
  const sums = new Float64Array(grams.length * largest * largest);
  terms.forEach((term, t) => {
    if (term.start < knownColumns) return;
    for (let u = 0; u <= t; u++) {
      const other = terms[u];
      const [height, stride] = [term.size + 1, other.size + 1];
      sums.fill(0, 0, grams.length * height * stride);
      for (const first of bands[t]) {
        for (const second of bands[u])
          addProducts(first, second, weights, group, sums, height, stride);
      }
      for (let g = 0; g < grams.length; g++) {
        for (let i = 0; i < term.size; i++) {
          for (let k = 0; k < other.size; k++) {
            const sum = sums[(g * height + i) * stride + k];
            grams[g][term.start + i][other.start + k] = sum;
            grams[g][other.start + k][term.start + i] = sum;
          }
        }
      }
    }
  });
  return grams;
}

export function createQuadraticForm(
  design: Design,
  { group, loadings }: Grouping,
  response: Float64Array,
  weights: Float64Array,
  grams: Float64Array[][],
): QuadraticForm {
  const weighted = createVector(design.rowCount, (row) => weights[row] * response[row]);
  return {
    terms: design.terms,
    loadings,
    rowCount: design.rowCount,
    grams,
    moments: project(design, weighted, group, loadings.length),
    squares: dot(weighted, response),
  };
}

/** The model's mean at each row. */
export function fittedValues(
  design: Design,
  { group, loadings }: Grouping,
  coefficients: Float64Array[],
): Float64Array {
  const fitted = new Float64Array(design.rowCount);
  coefficients.forEach((block, b) => {
    const values = evaluate(design, block);
    const loading = Float64Array.from(loadings, (ofGroup) => ofGroup[b]);
    for (let row = 0; row < fitted.length; row++) fitted[row] += loading[group[row]] * values[row];
  });
  return fitted;
}

/** BᵀW·residuals, by group. */
export function residualMoments(form: QuadraticForm, coefficients: Float64Array[]): Float64Array[] {
  return form.grams.map((gram, g) =>
    addScaled(form.moments[g].slice(), multiply(gram, combine(coefficients, form.loadings[g])), -1),
  );
}

/** The weighted sum of squared residuals, given their moments. */
export function residualSquares(
  form: QuadraticForm,
  coefficients: Float64Array[],
  residuals: Float64Array[],
): number {
  return form.loadings.reduce((sum, loading, g) => {
    const ofGroup = combine(coefficients, loading);
    return sum - dot(ofGroup, form.moments[g]) - dot(ofGroup, residuals[g]);
  }, form.squares);
}

/** The conditional precision of one term of one block: Σ_g loading² · BᵀWB. */
export function termPrecision(form: QuadraticForm, block: number, term: Term): Float64Array[] {
  const { start, size } = term;
  const factors = form.loadings.map((loading) => loading[block] ** 2);
  return Array.from({ length: size }, (_, i) =>
    combine(
      form.grams.map((gram) => gram[start + i].subarray(start, start + size)),
      factors,
    ),
  );
}

/** The data's weight on each slot of a term. Its hat functions add up to 1, so these are the precision's row sums. */
export function computeSlotWeights(precision: Float64Array[]): Float64Array {
  return createVector(precision.length, (i) => precision[i].reduce((sum, value) => sum + value, 0));
}

import { countBelow } from '../../numeric/arrays.ts';
import { estimateDesignEffect, computeWeightedClusterSize } from '../../numeric/design-effect.ts';
import { mean, quantile, variance } from '../../numeric/statistics.ts';
import { computeCellChiSquare, toSquaredZ } from '../../numeric/score-sums.ts';
import { dot } from '../../numeric/vectors.ts';
import type { Inputs, Term } from './terms.ts';

/** Terms that enter a model together, with the evidence for them as a squared z score. */
export interface Candidate {
  terms: Term[];
  evidence: number;
}

interface Curve {
  knots: number[];
  /** The interval between knots that each row lies in. */
  intervalIndices: Uint8Array;
  logarithm?: Pick<Term, 'knot' | 'unit'>;
}

const KNOT_SAMPLE = 512;
/** A column is skewed if its upper tail is this many times as long as its lower one. */
const MIN_TAIL_RATIO = 3;

/** For amounts and counts with a long upper tail, which mostly act through their logarithm. */
function fitLogTransform(sorted: Float32Array): Curve['logarithm'] {
  const [low, middle, high] = [0.05, 0.5, 0.95].map((share) => quantile(sorted, share));
  if (high - middle <= MIN_TAIL_RATIO * (middle - low) || new Set(sorted).size < 8)
    return undefined;
  const knot = sorted[0];
  return {
    knot,
    unit:
      quantile(
        sorted.filter((value) => value > knot),
        0.1,
      ) - knot,
  };
}

/** The robust score statistic (Σ r z)² / Σ (r z)², for z a product of two centred columns. */
function computeProductStatistic(
  residuals: Float64Array,
  first: Float32Array,
  second: Float32Array,
): number {
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < residuals.length; i++) {
    const product = residuals[i] * first[i] * second[i];
    sum += product;
    squares += product * product;
  }
  return squares > 0 ? (sum * sum) / squares : 0;
}

function computeCurveStatistic(residuals: Float64Array, { knots, intervalIndices }: Curve): number {
  return toSquaredZ(
    computeCellChiSquare(residuals, intervalIndices, knots.length + 1),
    knots.length,
  );
}

/** Finds the lines, curves and products that a model's residuals still depend on. */
export class Screen {
  private readonly centred: Float32Array[];
  private readonly curves: (Curve | undefined)[];
  private readonly ones: Float32Array;
  /** Each column's correlation within clusters. */
  private readonly clustering: number[];
  private readonly inputs: Inputs;
  private readonly knotCount: number;
  private readonly clusters?: Int32Array;

  constructor(inputs: Inputs, knotCount: number, clusters?: Int32Array) {
    this.inputs = inputs;
    this.knotCount = knotCount;
    this.clusters = clusters;
    const columns = inputs.matrix.featureIndices.map((_, j) => inputs.column(j));
    this.centred = columns.map((column) => {
      const center = mean(column);
      const centred = new Float32Array(column.length);
      for (let i = 0; i < column.length; i++) centred[i] = column[i] - center;
      return centred;
    });
    this.curves = knotCount > 0 ? columns.map((column) => this.createCurve(column)) : [];
    const otherRowsPerCluster = clusters ? computeWeightedClusterSize(clusters) - 1 : 0;
    this.clustering = columns.map(
      (column) =>
        otherRowsPerCluster && (estimateDesignEffect(column, clusters) - 1) / otherRowsPerCluster,
    );
    this.ones = inputs.evaluate({ columns: [] });
  }

  private createCurve(column: Float32Array): Curve | undefined {
    const length = Math.min(column.length, KNOT_SAMPLE);
    const sample = new Float32Array(length)
      .map((_, k) => column[Math.floor((k * column.length) / length)])
      .sort();
    const quantiles = Array.from({ length: this.knotCount }, (_, k) =>
      quantile(sample, (k + 0.7) / (this.knotCount + 0.4)),
    );
    const knots = [...new Set(quantiles)].filter((knot) => knot < sample[length - 1]);
    if (knots.length === 0 || new Set(sample).size <= 2) return undefined;
    const intervalIndices = new Uint8Array(column.length);
    const edges = Float64Array.from(knots);
    for (let i = 0; i < column.length; i++) intervalIndices[i] = countBelow(edges, column[i]);
    return { knots, intervalIndices, logarithm: fitLogTransform(sample) };
  }

  /** Each column, and beside a skewed one its logarithm. */
  lines(residuals: Float64Array, group?: number): Candidate[] {
    return this.centred.map((column, j) => {
      const line = { columns: [j], group };
      const logarithm = this.curves[j]?.logarithm;
      return {
        terms: logarithm ? [line, { ...line, ...logarithm }] : [line],
        evidence: computeProductStatistic(residuals, column, this.ones),
      };
    });
  }

  /** For each column, a parabola, and a linear spline on top of it. */
  curvatureTerms(residuals: Float64Array, group?: number): Candidate[] {
    return this.curves.flatMap((curve, j) => {
      if (!curve) return [];
      const parabola = [[j], [j, j]].map((columns) => ({ columns, group }));
      const hinges = curve.knots.map((knot) => ({ columns: [j], knot, group }));
      return [
        {
          terms: parabola,
          evidence: computeProductStatistic(residuals, this.centred[j], this.centred[j]),
        },
        { terms: [...parabola, ...hinges], evidence: computeCurveStatistic(residuals, curve) },
      ];
    });
  }

  /** A spline in a weighted sum of columns, as when an outcome saturates or multiplies with a risk score. */
  link(residuals: Float64Array, index: Term): Candidate[] {
    if (index.columns.length < 2 || this.knotCount === 0) return [];
    const values = this.inputs.evaluate(index);
    const curve = this.createCurve(values);
    if (!curve) return [];
    // Shrinkage alone leaves a straight trend along the sum.
    const center = mean(values);
    const centred = values.map((value) => value - center);
    const trend = dot(centred, residuals) / (variance(values) * values.length);
    const detrended = residuals.map((value, i) => value - trend * centred[i]);
    const terms = curve.knots.map((knot) => ({ ...index, knot }));
    return [{ terms, evidence: computeCurveStatistic(detrended, curve) }];
  }

  products(residuals: Float64Array, pairColumns: number[], group?: number): Candidate[] {
    const { featureIndices: featureOf } = this.inputs.matrix;
    return pairColumns.flatMap((j) =>
      pairColumns
        .filter((k) => featureOf[k] > featureOf[j])
        .map((k) => ({
          terms: [[j], [k], [j, k]].map((columns) => ({ columns, group })),
          evidence: computeProductStatistic(residuals, this.centred[j], this.centred[k]),
        })),
    );
  }

  /** Divides evidence by the design effect 1 + (m − 1) ρ_term ρ_residual of clusters (Moulton 1986). */
  discount(candidates: Candidate[], residuals: Float64Array): Candidate[] {
    if (!this.clusters) return candidates;
    const getDesignEffect = this.createDesignEffects(residuals);
    return candidates.map(({ terms, evidence }) => ({
      terms,
      evidence: evidence / getDesignEffect(terms.at(-1)!.columns),
    }));
  }

  /** The factor by which clusters inflate a test of a term in some columns. */
  createDesignEffects(residuals: Float64Array): (columns: number[]) => number {
    if (!this.clusters) return () => 1;
    const excess = estimateDesignEffect(residuals, this.clusters) - 1;
    return (columns) => 1 + excess * Math.min(...columns.map((j) => this.clustering[j]));
  }

  /** Residuals whose dependence on a term shows that the term differs in this group. */
  contrast(residuals: Float64Array, group: number): Float64Array {
    const { groups } = this.inputs;
    const share = mean(groups.map((value) => Number(value === group)));
    return residuals.map((value, i) => value * (Number(groups[i] === group) - share));
  }
}

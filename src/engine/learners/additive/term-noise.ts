import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { mean, Z_95 } from '../../numeric/statistics.ts';
import { countSlots } from './axis.ts';
import { addValues, type Design } from './design.ts';
import { MIN_NOISE_VARIANCE } from './gibbs.ts';
import type { Grouping } from './quadratic-form.ts';
import type { Member } from './term-sampler.ts';
import { createVector } from '../../numeric/vectors.ts';
import { countCodes } from '../../numeric/grouping.ts';

/** A term's noise is never put below this share of what independent rows would give. */
const MIN_VARIANCE_RATIO = 0.5;
const MIN_DEGREES_OF_FREEDOM = 3;

/** A ramp across the term's slots (the product of two for a pair), at each row. */
function evaluateRamp(design: Design, { term }: Member): Float64Array {
  const coefficients = new Float64Array(design.width);
  const [first = 0, second = 1] = term.axes.map(countSlots);
  for (let i = 0; i < term.size; i++) {
    const across = second > 1 ? (i % second) - (second - 1) / 2 : 1;
    coefficients[term.start + i] = (Math.floor(i / second) - (first - 1) / 2) * across;
  }
  const bands = design.bands[design.terms.indexOf(term)];
  return addValues(bands, coefficients, new Float64Array(design.rowCount));
}

/**
 * The noise variance with which a term's model-based variance equals its sandwich variance (Liang and Zeger
 * 1986) along a ramp f: Σ_clusters (Σ w·f·r)² / Σ w·f². It is widened by (t / z)² for Satterthwaite's degrees
 * of freedom, since a few clusters may carry the term. Without clusters each row is its own.
 */
export function estimateTermNoises(
  design: Design,
  { group, loadings }: Grouping,
  members: Member[],
  weights: Float64Array,
  residuals: Float64Array,
  clusters?: Int32Array,
): number[] {
  const { rowCount } = design;
  const clusterCount = clusters ? countCodes(clusters) : rowCount;
  const [scores, informations] = [new Float64Array(clusterCount), new Float64Array(clusterCount)];
  const blocks = loadings[0].map((_, block) => {
    const loading = createVector(rowCount, (row) => loadings[group[row]][block]);
    const mass = createVector(rowCount, (row) => weights[row] * loading[row] ** 2);
    const squares = createVector(rowCount, (row) => weights[row] * residuals[row] ** 2);
    return { loading, mass, independent: Math.max(mean(squares, mass), MIN_NOISE_VARIANCE) };
  });
  return members.map((member) => {
    const { loading, mass, independent } = blocks[member.block];
    const ramp = evaluateRamp(design, member);
    const centre = member.term.axes.length > 0 ? mean(ramp, mass) : 0;
    scores.fill(0);
    informations.fill(0);
    for (let row = 0; row < rowCount; row++) {
      const cluster = clusters ? clusters[row] : row;
      const value = (ramp[row] - centre) * loading[row];
      scores[cluster] += weights[row] * value * residuals[row];
      informations[cluster] += weights[row] * value * value;
    }
    let [meat, bread, concentration] = [0, 0, 0];
    for (let g = 0; g < clusterCount; g++) {
      meat += scores[g] ** 2;
      bread += informations[g];
      concentration += informations[g] ** 2;
    }
    if (!(concentration > 0)) return independent;
    const degreesOfFreedom = Math.max((bread * bread) / concentration - 2, MIN_DEGREES_OF_FREEDOM);
    const widening = (tQuantile(0.975, degreesOfFreedom) / Z_95) ** 2;
    return Math.max(meat / bread, MIN_VARIANCE_RATIO * independent) * widening;
  });
}

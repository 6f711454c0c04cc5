// A sample of a study's rows, with the regressions that the detectors of this directory share.
import { selectCovariateRows } from '../../data/encoding/covariates.ts';
import type { ArmResponse } from '../../data/response.ts';
import { gather, indicesWhere } from '../../numeric/arrays.ts';
import { Random } from '../../numeric/random.ts';
import { addScaled, dot } from '../../numeric/vectors.ts';
import { centerValues } from '../leakage/stepwise.ts';

const MAX_ARM_ROWS = 2000;

export interface SampledColumn {
  name: string;
  isNumeric: boolean;
  /** Numbers, or the codes of levels. */
  values: Float64Array;
}

export interface StudySample {
  covariates: SampledColumn[];
  /** 1 for any arm but the control. */
  treated: Float64Array;
  outcome: Float64Array;
  clusters?: Int32Array;
}

export function sampleStudy({ x, arm, outcome, clusters }: ArmResponse): StudySample {
  const random = new Random(1, 'post-treatment');
  const rows = Int32Array.from(
    [0, 1].flatMap((side) => {
      const members = indicesWhere(arm.length, (row) => Math.sign(arm[row]) === side);
      return [...gather(members, random.sample(members.length, MAX_ARM_ROWS))];
    }),
  );
  const { features, columns } = selectCovariateRows(x, rows);
  return {
    covariates: features.map(({ name, kind }, j) => ({
      name,
      isNumeric: kind === 'numeric',
      values: columns[j],
    })),
    treated: Float64Array.from(rows, (row) => Math.sign(arm[row])),
    outcome: gather(outcome, rows),
    clusters: clusters && gather(clusters, rows),
  };
}

/** The `targets`, centred and less their least-squares fit on the `controls`. */
export function partialOut(targets: Float64Array[], controls: Float64Array[]): Float64Array[] {
  const vectors = [...controls, ...targets].map(centerValues);
  controls.forEach((_, k) => {
    const squares = dot(vectors[k], vectors[k]);
    if (squares === 0) return;
    for (const later of vectors.slice(k + 1))
      addScaled(later, vectors[k], -dot(later, vectors[k]) / squares);
  });
  return vectors.slice(controls.length);
}

export interface Association {
  /** The coefficient of `predictor`. */
  slope: number;
  correlation: number;
  /** The t statistic of `slope`, as if the rows were independent. */
  z: number;
}

/** The regression of `response` on `predictor`, given the `controls`. Missing values count as the mean. */
export function measureAssociation(
  predictor: Float64Array,
  response: Float64Array,
  controls: Float64Array[] = [],
): Association {
  const [a, b] = partialOut([predictor, response], controls);
  const [aa, ab, bb] = [dot(a, a), dot(a, b), dot(b, b)];
  const correlation = ab / Math.sqrt(aa * bb) || 0;
  const freedom = Math.max(0, a.length - controls.length - 2);
  const z = correlation * Math.sqrt(freedom / Math.max(1e-12, 1 - correlation ** 2));
  return { slope: ab / aa || 0, correlation, z };
}

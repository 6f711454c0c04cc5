// A covariate that takes one value throughout an arm, as participation does where nobody was eligible.
import { normalizeName } from '../../data/column-kind.ts';
import { listDistinctValues } from '../../data/levels.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import type { SampledColumn, StudySample } from './sample.ts';

const UPTAKE_NAME =
  /(^| )(particip\w*|uptake|take ?up|took|taken|attend\w*|dose|doses|dosage|adher\w*|compli(ed|ance|er)|sessions?|redeem\w*|opened|clicked|enrol\w*|received|completed)( |$)/;
/** A pattern is significant if its null probability, over all columns, is below e⁻⁹. */
const MIN_LOG_EVIDENCE = 9;
/**
 * The share of the other rows that must differ from the constant. A smaller group is likelier to be
 * an indication or a contraindication, which the estimate excludes as a lack of overlap.
 */
const MIN_SHARE = { named: 0.02, amount: 0.05, treated: 0.25, control: 0.6, event: 0.04 };
/** With a name that says uptake, this fraction of the treated arm's share may cross over. */
const MAX_CROSSOVER_RATIO = 0.1;

interface Contrast {
  /** The shares of the reference rows and of the others that differ from the former's mode. */
  shares: number[];
  logEvidence: number;
}

/** `sides` are the reference rows and the others. */
function compareSides(values: Float64Array, sides: Int32Array[], unitCounts: number[]): Contrast {
  const [reference] = sides;
  // Boyer–Moore majority vote: only a value of most rows matters.
  let [mode, lead] = [NaN, 0];
  for (const row of reference) {
    if (lead === 0) mode = values[row];
    lead += Object.is(values[row], mode) ? 1 : -1;
  }
  const shares = sides.map(
    (rows) =>
      rows.reduce((sum, row) => sum + Number(!Object.is(values[row], mode)), 0) / rows.length,
  );
  // Under the null, each differing unit falls among the other rows with their share of the units.
  const [referenceCount, otherCount] = unitCounts;
  const excessCount = (shares[1] - shares[0]) * otherCount;
  const pooledShare = excessCount / (referenceCount + otherCount);
  return { shares, logEvidence: -referenceCount * Math.log1p(-pooledShare) };
}

/** Compares each column between the rows where `indicator` is `referenceValue` and the others. */
function createComparison(
  { clusters, covariates }: StudySample,
  indicator: Float64Array,
  referenceValue: number,
): (values: Float64Array) => number[] | undefined {
  const sides = [true, false].map((isReference) =>
    indicesWhere(indicator.length, (row) => (indicator[row] === referenceValue) === isReference),
  );
  const unitCounts = sides.map((rows) =>
    clusters ? new Set(rows.map((row) => clusters[row])).size : rows.length,
  );
  const threshold = MIN_LOG_EVIDENCE + Math.log(covariates.length);
  return (values) => {
    const { shares, logEvidence } = compareSides(values, sides, unitCounts);
    return logEvidence > threshold ? shares : undefined;
  };
}

export function findOneArmCovariates(
  sample: StudySample,
  columns: SampledColumn[],
): SampledColumn[] {
  const [fromControl, fromTreated] = [0, 1].map((arm) =>
    createComparison(sample, sample.treated, arm),
  );
  return columns.filter(({ name, isNumeric, values }) => {
    const isNamed = UPTAKE_NAME.test(normalizeName(name));
    const isAmount = isNumeric && listDistinctValues(values, 4).length > 3;
    return [fromControl, fromTreated].some((compare, arm) => {
      const [referenceShare, share] = compare(values) ?? [1, 0];
      if (isNamed && arm === 0)
        return share >= MIN_SHARE.named && referenceShare <= MAX_CROSSOVER_RATIO * share;
      const minShare = arm === 1 ? MIN_SHARE.control : MIN_SHARE[isAmount ? 'amount' : 'treated'];
      return referenceShare === 0 && share >= minShare;
    });
  });
}

/** Covariates that vary only among the rows with the event, as a purchase does among visits. */
export function findEventDetails(sample: StudySample, columns: SampledColumn[]): SampledColumn[] {
  const compare = createComparison(sample, sample.outcome, 0);
  const eventShare = sample.outcome.reduce((sum, value) => sum + value, 0) / sample.outcome.length;
  // Where most rows have the event, a low-risk group without exceptions is ordinary.
  if (eventShare > 0.5) return [];
  return columns.filter(({ values }) => {
    const [referenceShare, share] = compare(values) ?? [1, 0];
    return referenceShare === 0 && share >= MIN_SHARE.event;
  });
}

// Table 1: the covariates in each arm, before and after weighting.
import { type Feature, sortByRequestOrder } from '../../schema/feature.ts';
import type { ArmSummary, Balance, Baseline } from '../../schema/subgroups.ts';
import { MIN_DISCLOSED_ROWS } from '../data/encoding/anonymize.ts';
import { MISSING_LABEL } from '../data/factor.ts';
import { compareLabels } from '../data/levels.ts';
import type { EffectProblem } from '../effects/problem.ts';
import { indicesWhere, isIndicator } from '../numeric/arrays.ts';

interface WeightedArm {
  rows: Int32Array;
  /** By row of the whole sample. Absent means equal. */
  weights?: Float64Array;
}

/** The rows of Table 1 for one covariate. */
interface Characteristics {
  /** Undefined stands for the mean. */
  levels: (string | undefined)[];
  /** One summary for each of `levels`. */
  summarizeArm(arm: WeightedArm): (ArmSummary | undefined)[];
}

function summarizeLevels(
  { rows, weights }: WeightedArm,
  levelCount: number,
  getCode: (row: number) => number,
): ArmSummary[] {
  const [counts, sums] = [new Int32Array(levelCount), new Float64Array(levelCount)];
  let total = 0;
  for (let i = 0; i < rows.length; i++) {
    const code = getCode(rows[i]);
    const weight = weights ? weights[rows[i]] : 1;
    counts[code]++;
    sums[code] += weight;
    total += weight;
  }
  return Array.from(counts, (count, code) => ({ mean: sums[code] / total, count }));
}

function summarizeNumbers(
  { rows, weights }: WeightedArm,
  values: Float64Array,
): ArmSummary | undefined {
  let [count, total, mean, squares] = [0, 0, 0, 0];
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]];
    if (Number.isNaN(value)) continue;
    const weight = weights ? weights[rows[i]] : 1;
    const deviation = value - mean;
    count++;
    total += weight;
    mean += (weight / total) * deviation;
    squares += weight * deviation * (value - mean);
  }
  if (count < MIN_DISCLOSED_ROWS) return undefined;
  return { mean, standardDeviation: Math.sqrt(((squares / total) * count) / (count - 1)) };
}

function listCharacteristics(feature: Feature, values: Float64Array): Characteristics {
  if (feature.kind === 'categorical') {
    const { levels, pooledLevel, missingLevel } = feature;
    const getRank = (code: number): number =>
      code === missingLevel ? 2 : Number(code === pooledLevel);
    const order = [...levels.keys()].sort(
      (a, b) => getRank(a) - getRank(b) || compareLabels(levels[a], levels[b]),
    );
    return {
      levels: order.map((code) => levels[code]),
      summarizeArm(arm) {
        const summaries = summarizeLevels(arm, levels.length, (row) => values[row]);
        return order.map((code) => summaries[code]);
      },
    };
  }
  const isBinary = isIndicator(values);
  return {
    levels: [isBinary ? '1' : undefined, ...(feature.hasMissing ? [MISSING_LABEL] : [])],
    summarizeArm(arm) {
      if (!isBinary && !feature.hasMissing) return [summarizeNumbers(arm, values)];
      const [, ones, missing] = summarizeLevels(arm, 3, (row) =>
        Number.isNaN(values[row]) ? 2 : Number(values[row] === 1),
      );
      return [isBinary ? ones : summarizeNumbers(arm, values), missing];
    },
  };
}

function getVariance({ mean, standardDeviation }: ArmSummary): number {
  return standardDeviation === undefined ? mean * (1 - mean) : standardDeviation ** 2;
}

/** The standardised mean difference divides by the pooled standard deviation of `reference`. */
function compareArms(summaries: (ArmSummary | undefined)[], reference: typeof summaries): Balance {
  const [control, treated] = summaries;
  if (!control || !treated) return { control, treated };
  const deviation = Math.sqrt((getVariance(reference[0]!) + getVariance(reference[1]!)) / 2);
  return {
    control,
    treated,
    standardizedDifference: deviation > 0 ? (treated.mean - control.mean) / deviation : undefined,
  };
}

function computeEffectiveSize({ rows, weights }: WeightedArm): number {
  const sumPowers = (power: number): number =>
    rows.reduce((sum, row) => sum + (weights?.[row] ?? 1) ** power, 0);
  return sumPowers(1) ** 2 / sumPowers(2);
}

function hasProportionalWeights(before: WeightedArm, { rows, weights }: WeightedArm): boolean {
  const getRatio = (row: number): number => weights![row] / (before.weights?.[row] ?? 1);
  return (
    rows.length === before.rows.length &&
    rows.every((row) => Math.abs(getRatio(row) / getRatio(rows[0]) - 1) < 1e-9)
  );
}

export function describeBaseline(problem: EffectProblem): Baseline | undefined {
  const { x, group, comparedGroups, weights } = problem;
  if (x.features.length === 0) return undefined;
  const before = comparedGroups.map((level) => ({
    rows: indicesWhere(x.rowCount, (row) => group[row] === level),
    weights,
  }));
  const balancing = problem.getWeighting?.().weights;
  const weighted =
    balancing &&
    before.map(({ rows }) => ({
      rows: rows.filter((row) => balancing[row] > 0),
      weights: balancing,
    }));
  const after = weighted?.every((arm, side) => hasProportionalWeights(before[side], arm))
    ? undefined
    : weighted;
  return {
    rows: { control: before[0].rows.length, treated: before[1].rows.length },
    effectiveRows: after && {
      control: computeEffectiveSize(after[0]),
      treated: computeEffectiveSize(after[1]),
    },
    characteristics: sortByRequestOrder(x.features).flatMap((feature) => {
      const characteristics = listCharacteristics(feature, x.columns[x.features.indexOf(feature)]);
      const [summariesBefore, summariesAfter] = [before, after].map((arms) =>
        arms?.map((arm) => characteristics.summarizeArm(arm)),
      );
      return characteristics.levels.map((level, index) => {
        const reference = summariesBefore!.map((summaries) => summaries[index]);
        return {
          column: feature.name,
          level,
          before: compareArms(reference, reference),
          after:
            summariesAfter &&
            compareArms(
              summariesAfter.map((summaries) => summaries[index]),
              reference,
            ),
        };
      });
    }),
  };
}

import type { PolicyRule, PolicyValue } from '../../../schema/policy.ts';
import { estimateMeanWithInfluence, estimateUncertainty } from '../../inference/mean-interval.ts';
import type { ScoredRows } from './candidate-splits.ts';
import { sumByCluster } from '../../numeric/grouping.ts';
import { mean } from '../../numeric/statistics.ts';

export type RuleValues = Pick<PolicyRule, 'versusNobody' | 'versusEverybody'>;

/** Rows on which rules are valued. `unitCount` counts their clusters, or the rows themselves. */
export interface ValuedRows extends ScoredRows {
  clusters?: Int32Array;
  unitCount: number;
  /** For a yes/no outcome, the positions of each of the two arms' rows. */
  eventArms?: Int32Array[];
}

/**
 * A group with few events in an arm has scores that hardly vary, just when its effect is most in doubt.
 * This is the variance of one more event in each arm, much as Agresti and Caffo (2000) add one.
 */
function computeVarianceCorrection(
  decisions: Float64Array,
  { eventArms = [] }: ValuedRows,
): number {
  return eventArms.reduce((sum, rows) => {
    let count = 0;
    for (let i = 0; i < rows.length; i++) count += Math.abs(decisions[rows[i]]);
    return sum + 1 / Math.max(count, 1) ** 2;
  }, 0);
}

/** The means of `gains` and of `decisions`, with their sandwich covariance. */
function estimateMeans(
  gains: Float64Array,
  decisions: Float64Array,
  rows: ValuedRows,
): PolicyValue {
  const { weights, clusters, unitCount } = rows;
  const [effect, share] = [gains, decisions].map((values) =>
    estimateMeanWithInfluence(values, weights),
  );
  const [first, second] = [effect, share].map(({ influence }) => sumByCluster(influence, clusters));
  const computeCovariance = (a: ArrayLike<number>, b: ArrayLike<number>) => {
    let sum = 0;
    for (let unit = 0; unit < a.length; unit++) sum += a[unit] * b[unit];
    return (sum * unitCount) / (unitCount - 1);
  };
  return {
    effect: effect.estimate,
    share: share.estimate,
    covariance: [
      computeCovariance(first, first),
      computeCovariance(first, second),
      computeCovariance(second, second),
    ],
    freedom: estimateUncertainty(first).freedom,
  };
}

/** The value of the decisions d, whose gains are d Γ. */
function estimateValue(decisions: Float64Array, rows: ValuedRows): PolicyValue {
  const gains = new Float64Array(decisions.length);
  for (let i = 0; i < gains.length; i++) gains[i] = decisions[i] * rows.scores[i];
  const value = estimateMeans(gains, decisions, rows);
  value.covariance[0] += value.share ** 2 * computeVarianceCorrection(decisions, rows);
  return value;
}

/**
 * The value of giving each row its `assigned` arm, against each arm for everybody.
 * @param contrasts The same rows, with the scores of each treated arm against the control.
 */
export function evaluateAssignment(assigned: Uint8Array, contrasts: ValuedRows[]): PolicyValue[] {
  const [rows] = contrasts;
  const scores = [new Float64Array(assigned.length), ...contrasts.map((own) => own.scores)];
  const [gains, decisions, changes, biases] = [0, 1, 2, 3].map(
    () => new Float64Array(assigned.length),
  );
  const eventArms = rows.eventArms && [
    rows.eventArms[0],
    ...contrasts.map((own) => own.eventArms![1]),
  ];
  return scores.map((ownScores, arm) => {
    for (let i = 0; i < assigned.length; i++) {
      gains[i] = scores[assigned[i]][i] - ownScores[i];
      decisions[i] = Math.sign(assigned[i]) - Math.sign(arm);
      changes[i] = Number(assigned[i] !== arm);
      biases[i] = changes[i] * (Math.sign(assigned[i]) + Math.sign(arm));
    }
    const value = estimateMeans(gains, decisions, rows);
    const usedArms = eventArms?.filter((_, other) => other === arm || assigned.includes(other));
    value.covariance[0] +=
      mean(changes, rows.weights) ** 2 *
      computeVarianceCorrection(changes, { ...rows, eventArms: usedArms });
    return { ...value, biasShare: mean(biases, rows.weights) };
  });
}

export function evaluateDecisions(treats: Uint8Array, rows: ValuedRows): RuleValues {
  const decisions = new Float64Array(treats);
  const versusNobody = estimateValue(decisions, rows);
  for (let i = 0; i < decisions.length; i++) decisions[i] -= 1;
  return { versusNobody, versusEverybody: estimateValue(decisions, rows) };
}

/** The opposite rule decides 1 − d, so it stands to nobody as this one stands to everybody, reversed. */
export function invertValues({ versusNobody, versusEverybody }: RuleValues): RuleValues {
  const negateValue = (value: PolicyValue) => ({
    ...value,
    effect: 0 - value.effect,
    share: 0 - value.share,
  });
  return { versusNobody: negateValue(versusEverybody), versusEverybody: negateValue(versusNobody) };
}

import type { TableResult } from '../../../schema/checks.ts';
import type { Verdict } from '../../../schema/common.ts';
import { formatCount, formatShare, formatValue } from '../../../schema/format.ts';
import { formatDuration } from '../../../schema/survival.ts';
import { formatRowCount } from '../../../schema/wording.ts';
import type { Check, Findings } from '../../checks.ts';
import { hasEndedBy, STATUS } from '../../data/follow-up.ts';
import { quote } from '../../data/names.ts';
import { countBelow, indicesWhere } from '../../numeric/arrays.ts';
import { mean } from '../../numeric/statistics.ts';
import { isInContrast } from '../adjusted/estimate.ts';
import type { SurvivalEstimate } from './estimation.ts';
import { predictUncensored } from './pseudo-outcomes.ts';

/** How follow-up stood at the horizon. The first three are the values of `STATUS`. */
const STATE_LABELS = [
  'Censored earlier',
  'Had the event',
  'Had a competing event',
  'Followed to the horizon, no event',
];
const AT_RISK = 3;
/** Fewer rows at risk in an arm draw a caution. */
const MIN_AT_RISK = { rows: 10, share: 0.05 };
/** Caution when more than `share` of the rows have a probability of remaining uncensored below `probability`. */
const RARELY_FOLLOWED = { probability: 0.05, share: 0.05 };
/** A group without a row at risk is reported if this many were expected, and this share of it was censored. */
const UNFOLLOWED_GROUP = { expectedRows: 10, censoredShare: 0.25 };
/** The check fails if such a group holds this share of the rows. */
const MAX_UNFOLLOWED_SHARE = 0.25;

function getStates({ timed: { followUp } }: SurvivalEstimate): Uint8Array {
  return followUp.status.map((code, row) =>
    hasEndedBy(followUp, row, followUp.horizon) ? code : AT_RISK,
  );
}

function countStates(states: Uint8Array, rows: Int32Array): number[] {
  const counts = STATE_LABELS.map(() => 0);
  for (const row of rows) counts[states[row]]++;
  return counts;
}

/** The largest level or tail of one covariate in which no row is followed to the horizon. */
function findUnfollowedGroup(
  { timed: { x } }: SurvivalEstimate,
  states: Uint8Array,
  rows: Int32Array,
): { rule: string; rowCount: number } | undefined {
  const totals = countStates(states, rows);
  const followedShare = totals[AT_RISK] / (totals[AT_RISK] + totals[STATUS.censored]);
  let largest: { rule: string; rowCount: number } | undefined;
  const consider = (rule: string, bins: number[][]): void => {
    const counts = totals.map((_, state) => bins.reduce((sum, bin) => sum + bin[state], 0));
    const rowCount = counts.reduce((sum, count) => sum + count);
    const isUnfollowed =
      counts[AT_RISK] === 0 &&
      counts[STATUS.censored] * followedShare >= UNFOLLOWED_GROUP.expectedRows &&
      counts[STATUS.censored] >= UNFOLLOWED_GROUP.censoredShare * rowCount;
    if (isUnfollowed && rowCount > (largest?.rowCount ?? 0)) largest = { rule, rowCount };
  };
  x.features.forEach((feature, j) => {
    const cuts = Float64Array.from(
      feature.kind === 'numeric' ? feature.grid : feature.levels.keys(),
    );
    const bins = Array.from({ length: cuts.length + 1 }, () => totals.map(() => 0));
    for (const row of rows) {
      const value = x.columns[j][row];
      if (!Number.isNaN(value)) bins[countBelow(cuts, value)][states[row]]++;
    }
    cuts.forEach((cut, k) => {
      if (feature.kind === 'categorical')
        return consider(`${feature.name} = ${feature.levels[k]}`, [bins[k]]);
      consider(`${feature.name} ≤ ${formatValue(cut, feature)}`, bins.slice(0, k + 1));
      consider(`${feature.name} > ${formatValue(cut, feature)}`, bins.slice(k + 1));
    });
  });
  return largest;
}

function getVerdict(estimate: SurvivalEstimate, states: Uint8Array, byArm: number[][]): Verdict {
  const { timed, hazards, contrast, arms, target, headline, followUp } = estimate;
  const levels = [0, contrast + 1];
  const atRisk = [0, 1].map(
    (side) => estimate.sections.risks!.at(-1)!.atRisk[side ? 'treated' : 'control'],
  );
  const remaining = `At ${formatDuration(followUp.horizon, followUp.unit)}, ${formatRowCount(atRisk[1])} with ${quote(arms[levels[1]].level)} and ${formatCount(atRisk[0])} with ${quote(arms[0].level)} remain at risk.`;
  if (byArm.every((counts) => counts[STATUS.censored] === 0))
    return { status: 'pass', message: `${remaining} No row was censored earlier.` };
  const rows = indicesWhere(
    states.length,
    (row) => isInContrast(estimate, row) && headline.kept[row] === 1,
  );
  const group = findUnfollowedGroup(estimate, states, rows);
  if (group) {
    return {
      status: group.rowCount > MAX_UNFOLLOWED_SHARE * rows.length ? 'fail' : 'caution',
      message: `${remaining} None of the ${formatRowCount(group.rowCount)} where ${group.rule} was followed that long, so their outcome is extrapolated from the other rows. Choose an earlier horizon.`,
    };
  }
  const uncensored = levels.map((level) => predictUncensored(timed, hazards, level));
  const rareShare = mean(
    target.map((_, row) =>
      Number(uncensored.some((own) => own[row] < RARELY_FOLLOWED.probability)),
    ),
    target,
  );
  if (rareShare > RARELY_FOLLOWED.share) {
    return {
      status: 'caution',
      message: `${remaining} About ${formatShare(rareShare)} of the rows are of a kind that is hardly ever followed that long, so their outcome is largely extrapolated. Choose an earlier horizon.`,
    };
  }
  const isSparse = byArm.some(
    (counts) =>
      counts[AT_RISK] < counts[STATUS.censored] &&
      counts[AT_RISK] < Math.max(MIN_AT_RISK.rows, MIN_AT_RISK.share * counts[STATUS.censored]),
  );
  if (isSparse) {
    return {
      status: 'caution',
      message: `${remaining} So few make the end of the curves unreliable. Choose an earlier horizon.`,
    };
  }
  return {
    status: 'pass',
    message: `${remaining} No kind of row was found that is never followed that long. The data cannot show whether rows left for a reason tied to their prognosis (informative censoring) that the covariates miss.`,
  };
}

function checkCensoring(estimate: SurvivalEstimate): Findings<TableResult> {
  const { timed, contrast, arms, request, followUp } = estimate;
  const levels = [0, contrast + 1];
  const states = getStates(estimate);
  const byArm = levels.map((level) =>
    countStates(
      states,
      indicesWhere(states.length, (row) => timed.arm[row] === level),
    ),
  );
  const shownStates = [AT_RISK, STATUS.event, STATUS.competing, STATUS.censored].filter(
    (state) => state !== STATUS.competing || followUp.competing.length > 0,
  );
  return {
    verdict: getVerdict(estimate, states, byArm),
    chart: 'table',
    caption: `Rows at ${formatDuration(followUp.horizon, followUp.unit)}`,
    header: ['Follow-up', ...levels.map((level) => `${request.treatment} = ${arms[level].level}`)],
    rows: shownStates.map((state) => [
      STATE_LABELS[state],
      ...byArm.map(
        (counts, side) =>
          `${formatCount(counts[state])} (${formatShare(counts[state] / arms[levels[side]].n)})`,
      ),
    ]),
  };
}

export const censoringCheck: Check<SurvivalEstimate, TableResult> = {
  id: 'censoring',
  title: 'Censoring',
  question: 'Is every kind of row followed to the horizon?',
  passedSummary: 'Enough rows of both arms are followed to the horizon.',
  run: checkCensoring,
};

import { isRandomised } from '../../../schema/experiment.ts';
import { sortByRequestOrder } from '../../../schema/feature.ts';
import { formatCount } from '../../../schema/format.ts';
import type { Request } from '../../../schema/request.ts';
import type { Analysis } from '../../../schema/result.ts';
import { formatRowCount, formatList } from '../../../schema/wording.ts';
import { type Cite, REFERENCES, type Sentence } from '../../methods/references.ts';
import { hasGaps } from './missing/confounder-gaps.ts';

const MAX_NAMED_COVARIATES = 30;

const ESTIMAND_NAMES = {
  ate: 'The average treatment effect',
  att: 'The average effect on the treated',
  atc: 'The average effect on the controls',
  overlap: 'The overlap-weighted average effect',
};

export function describeAssumption(request: Request): string {
  const { treatment, outcome, propensity, covariates } = request;
  if (isRandomised(request) && propensity === undefined)
    return `This is a causal effect only if ${treatment} was assigned by chance, with the same probabilities for every row${covariates.length > 0 ? ', and the covariates were measured before treatment' : ''}.`;
  if (covariates.length === 0 && propensity === undefined)
    return `Nothing was adjusted for, so this is a causal effect only if nothing influences both ${treatment} and ${outcome} (no confounding), as when the arms are assigned by chance. Otherwise it is only an association.`;
  return propensity === undefined
    ? `This is a causal effect only if nothing outside the covariates influences both ${treatment} and ${outcome} (no unmeasured confounding), and the covariates were measured before treatment. The data cannot confirm either.`
    : `This is a causal effect only if ${treatment} was assigned with the probability that you gave (no unmeasured confounding), and the covariates were measured before treatment.`;
}

/** "from 1,566 rows, adjusting for age and sex". */
export function describeAdjustment({ rows, features }: Analysis): string {
  const names = sortByRequestOrder(features).map(({ name }) => name);
  const covariates =
    names.length > MAX_NAMED_COVARIATES
      ? `${formatCount(names.length)} covariates`
      : formatList(names);
  return `from ${formatRowCount(rows.used)}${covariates && `, adjusting for ${covariates}`}`;
}

function describeSample(analysis: Analysis): Sentence[] {
  const { request, contrasts } = analysis;
  const arms = `${formatList(contrasts.map(({ treated }) => treated))} against ${contrasts[0].control}`;
  return [
    `The effect of ${request.treatment} (${arms}) on ${request.outcome} was estimated with Ceteris ${describeAdjustment(analysis)}, ${isRandomised(request) ? 'in a randomised experiment' : 'under the assumption of no unmeasured confounding'}.`,
  ];
}

export function describeMissingValues(
  { features, warnings, contrasts }: Analysis,
  cite: Cite,
): Sentence[] {
  const confounders = warnings.find(({ code }) => code === 'confounder-gaps')?.columns;
  return [
    confounders &&
      `Rows without ${formatList(confounders, 'or')} were left out, and the others weighted by their inverse probability of being complete ${cite(REFERENCES.missingDataWeights)}.`,
    features.some(hasGaps) &&
      `Missing ${confounders ? 'values of other covariates' : 'covariate values'} were modelled, and no row was dropped for them.`,
    warnings.some(({ code }) => code === 'weighted-for-missing-outcome') &&
      `Rows with an outcome were weighted by their inverse probability of having one, given the covariates and the arm ${cite(REFERENCES.missingDataWeights)}.`,
    contrasts.some(({ effect }) => effect?.bounds) &&
      `Because the arms lost different shares of their outcomes, the interval covers trimming bounds on the effect ${cite(REFERENCES.attritionBounds)}.`,
  ];
}

function describeAverageEffect({ request, contrasts, features }: Analysis, cite: Cite): Sentence[] {
  const effects = contrasts.flatMap(({ effect }) => effect ?? []);
  if (effects.length === 0) return [];
  const estimand = request.estimand ?? 'ate';
  const target =
    ESTIMAND_NAMES[estimand] +
    (estimand === 'overlap' ? ` ${cite(REFERENCES.overlapWeights)}` : '');
  if (effects[0].method === 'estimator')
    return [`${target} is the fitted model’s own, and no checks were run.`];
  const propensity =
    request.propensity !== undefined
      ? 'the known propensity'
      : isRandomised(request) && 'the arms’ shares as propensities';
  const models = propensity
    ? `${propensity} and cross-fitted outcome models`
    : 'cross-fitted propensity and outcome models';
  return [
    effects[0].means && features.length === 0
      ? `${target} is the difference between the arms’ means${request.propensity === undefined ? '' : ', weighted by the inverse of the known propensity'}, with a t interval that allows for unequal variances.`
      : `${target} is doubly robust ${cite(REFERENCES.doublyRobust)}, with ${models} ${cite(REFERENCES.crossFitting)}.`,
    effects.some(({ ratio }) => ratio) &&
      'Intervals of ratios come from the delta method on the log scale.',
    effects.some(({ estimand }) => estimand.endsWith('-comparable')) &&
      `Because overlap failed, it covers only the rows that can be compared ${cite(REFERENCES.trimming)}.`,
  ];
}

/** The fixed effects and clusters that the data called for. */
export function describeStructure({ warnings }: Analysis): Sentence[] {
  const listColumns = (code: string): string[] => [
    ...new Set(warnings.flatMap((warning) => (warning.code === code ? warning.columns : []))),
  ];
  const factors = [
    ...listColumns('fixed-effects').map((column) => `each level of ${column}`),
    ...listColumns('calendar-effects').map((column) => `calendar parts of ${column}`),
  ];
  const clusterNouns: Record<string, string> = {
    'repeated-identifier': `rows that share a value of ${listColumns('repeated-identifier')[0]}`,
    'repeated-rows': 'rows with the same covariates',
    'duplicate-rows': 'identical rows',
    'serial-correlation': 'consecutive rows',
  };
  const clusterNoun = warnings.map(({ code }) => clusterNouns[code]).find(Boolean);
  return [
    factors.length > 0 && `The adjustment included fixed effects for ${formatList(factors)}.`,
    clusterNoun !== undefined && `Folds and standard errors respect clusters of ${clusterNoun}.`,
  ];
}

export function describeMethods(analysis: Analysis, cite: Cite): Sentence[] {
  return [
    ...describeSample(analysis),
    ...describeMissingValues(analysis, cite),
    ...describeAverageEffect(analysis, cite),
    ...describeStructure(analysis),
  ];
}

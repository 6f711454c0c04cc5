import type { Request } from '../../../schema/request.ts';
import type { Analysis } from '../../../schema/result.ts';
import { formatDuration } from '../../../schema/survival.ts';
import { formatList } from '../../../schema/wording.ts';
import { type Cite, REFERENCES, type Sentence } from '../../methods/references.ts';
import { describeAssumption, describeMethods } from '../adjusted/methods.ts';

export function describeSurvivalAssumption(request: Request): string {
  const given = request.covariates.length > 0 ? 'the arm and the covariates' : 'the arm';
  return `${describeAssumption(request)} Censoring must also say nothing about a row’s prognosis, given ${given} (independent censoring).`;
}

export function describeSurvivalMethods(analysis: Analysis, cite: Cite): Sentence[] {
  const { request, outcome, features, contrasts } = analysis;
  const { measure, horizon, unit, competing } = outcome.followUp!;
  const hasCompeting = competing.length > 0;
  const limit = formatDuration(horizon, unit);
  const followUp =
    request.start === undefined
      ? request.time
      : `the time from ${request.start} to ${request.time}`;
  const [sample, ...adjustment] = describeMethods(analysis, cite);
  const [{ hazardRatio, logRank, scores }] = contrasts;
  return [
    sample,
    `The outcome was ${measure === 'risk' ? `the risk of ${request.outcome} = ${outcome.event} by ${limit}` : `the restricted mean time without ${request.outcome} = ${outcome.event} up to ${limit}`}, with follow-up given by ${followUp}${hasCompeting ? ` and ${formatList(competing, 'or')} as a competing event` : ''}.`,
    features.length > 0
      ? `Censored outcomes were replaced by doubly robust pseudo-outcomes ${cite(REFERENCES.censoringTransformation)}, from cross-fitted hazards of the event and of censoring given the covariates and the arm.`
      : `Each arm’s mean is its ${hasCompeting ? 'Aalen–Johansen' : 'Kaplan–Meier'} estimate.`,
    ...adjustment,
    hazardRatio &&
      `As secondary figures, the ${hasCompeting ? 'cause-specific ' : ''}hazard ratio (Cox model, robust variance) and the log-rank test cover all follow-up${logRank?.isWeighted ? ', with the weights of the average effect' : ''}.`,
    scores &&
      `The additive models were fitted to the ${hasCompeting ? 'subdistribution ' : ''}hazard, with a baseline for each arm, and converted to the scale of the outcome.`,
  ];
}

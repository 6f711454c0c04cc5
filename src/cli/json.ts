import { getHeterogeneity } from '../schema/checks.ts';
import { sortByRequestOrder } from '../schema/feature.ts';
import type { DecisionInputs } from '../schema/report.ts';
import type { Result } from '../schema/result.ts';
import { describeHeadline, rankModerators } from '../schema/wording.ts';
import { listRequestedDecisions } from './decision.ts';

/** What `--json` prints: every finding, no model parameters, and nothing that varies between identical runs. */
export function toJsonOutput(result: Result, inputs: DecisionInputs = {}): object {
  const { rows, features, contrasts, warnings, outcome, arms, request, modelNote } = result;
  const [first] = contrasts;
  const heterogeneity = getHeterogeneity(first);
  return {
    design: result.design,
    version: result.version,
    rows,
    covariates: sortByRequestOrder(features).map(({ name }) => name),
    effects: contrasts.map(({ treated, control, effect, unidentified }) => ({
      treated,
      control,
      ...effect,
      ...(unidentified && { estimate: null, lower: null, upper: null, unidentified }),
    })),
    comparisons: result.comparisons,
    decisions: listRequestedDecisions(result, inputs),
    heterogeneity: heterogeneity
      ? { detected: heterogeneity.detected, pValue: heterogeneity.pValue }
      : null,
    moderators: rankModerators(first),
    tree: first.tree ?? null,
    warnings,
    request,
    outcome,
    scale: result.scale,
    arms,
    modelNote,
    armPolicy: result.armPolicy,
    contrasts: contrasts.map((contrast) => ({
      sentence: describeHeadline(result, contrast),
      ...contrast,
      moderators: rankModerators(contrast),
    })),
  };
}

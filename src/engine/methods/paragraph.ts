import type { Methods } from '../../schema/report.ts';
import type { Analysis } from '../../schema/result.ts';
import { listRoleColumns, type Role, ROLES } from '../../schema/roles.ts';
import { formatList } from '../../schema/wording.ts';
import type { Design } from '../designs/design.ts';
import { selectDesign } from '../designs/registry.ts';
import { constantModel } from '../effects/estimators/constant.ts';
import { findEstimator } from '../effects/registry.ts';
import { describeScoreMethod } from '../effects/score-models.ts';
import { type Cite, REFERENCES, type Sentence } from './references.ts';
import { describeSubgroups } from './subgroups.ts';

function describeRoles({ request }: Analysis): Sentence[] {
  return listRoleColumns(request).map(([name, column]) => {
    const role: Role = ROLES[name];
    return role.describeMethod?.(column);
  });
}

function describeRowEffects({ contrasts, model }: Analysis, cite: Cite): Sentence {
  if (!model || model.estimator === constantModel.name) return undefined;
  const isBlend = !findEstimator(model.estimator).method;
  const members = (contrasts[0].estimators ?? []).filter(({ weight }) => weight > 0);
  const names = isBlend ? members.map(({ estimator }) => estimator) : [model.estimator];
  const phrases = names
    .flatMap((name) => findEstimator(name).method ?? [])
    .map(({ name, reference }) => `${name} ${cite(reference)}`);
  return (
    phrases.length > 0 &&
    `Per-row effects come from ${phrases.length > 1 ? 'a blend of ' : ''}${formatList(phrases)}${isBlend ? `, chosen by held-out R-loss ${cite(REFERENCES.rLearner)}` : ''}.`
  );
}

function describeChecks(
  { contrasts, model, comparisons }: Analysis,
  design: Design,
  cite: Cite,
): Sentence[] {
  const { tree, checks = {}, policy, robustness = [] } = contrasts[0];
  return [
    tree &&
      model?.estimator !== constantModel.name &&
      `A BICauseTree ${cite(REFERENCES.tree)} partitioned the rows by covariate imbalance${tree.positivity.method === 'crump' ? `, and leaves that violate positivity were set aside by Crump’s rule ${cite(REFERENCES.trimming)}` : ''}.`,
    ...design.checks.map(
      (check) => check.id in checks && check.describeMethod?.(checks[check.id], cite),
    ),
    robustness.length > 0 &&
      `As sensitivity analyses, the average effect was estimated again under ${robustness.length} other choices, one at a time (${robustness.map(({ label }) => label).join('; ')}).`,
    comparisons &&
      `Every pair of arms was compared, with p-values corrected by Holm’s method ${cite(REFERENCES.holm)}.`,
    policy &&
      `Treatment rules of depth two at most were learned from doubly robust scores ${cite(REFERENCES.policy)} and valued on held-out rows.`,
  ];
}

/** A methods paragraph that describes this analysis alone, and the works that it cites. */
export function describeMethods(analysis: Analysis): Methods {
  const { request, scale } = analysis;
  const design = selectDesign(request);
  const cited = new Set<string>();
  const cite: Cite = ({ short, full }) => {
    cited.add(full);
    return `(${short})`;
  };
  const sentences = [
    ...design.describeMethods(analysis, cite),
    ...describeRoles(analysis),
    ...describeSubgroups(analysis, cite),
    describeRowEffects(analysis, cite),
    describeScoreMethod(analysis.contrasts[0], cite),
    ...describeChecks(analysis, design, cite),
    `All intervals are 95%${scale.unit ? `, and effects are differences in ${analysis.outcome.quantity}, in ${scale.unit}` : ''}. The random seed was ${request.seed}.`,
  ];
  return { paragraph: sentences.filter(Boolean).join(' '), references: [...cited].sort() };
}

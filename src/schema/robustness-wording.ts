import type { Verdict } from './common.ts';
import { formatEffect } from './format.ts';
import type { Analysis, Contrast } from './result.ts';
import type { VariantResult } from './robustness.ts';

export const MAIN_ANALYSIS_LABEL = 'Main analysis';

export const VARIANT_KIND_LABELS: Record<VariantResult['kind'], string> = {
  seed: 'Seed',
  estimand: 'Estimand',
  trimming: 'Trimming',
  controls: 'Controls',
  model: 'Models',
  rows: 'Rows',
  covariate: 'Covariates',
};

const CHANGE_LABELS: Record<NonNullable<VariantResult['change']>, string> = {
  reversed: 'opposite sign',
  inconclusive: 'now includes zero',
  conclusive: 'now excludes zero',
  shifted: 'outside the main interval',
};

/** Why a change under a kind of variant need not be a fault of the main analysis. */
const KIND_NOTES: Partial<Record<VariantResult['kind'], string>> = {
  estimand: 'Another estimand averages over other rows, so its true value may differ.',
  trimming: 'Trimming changes the population, so the true value may differ.',
  covariate:
    'Leaving out a real confounder is expected to move the estimate. That is a concern only if the column may have been measured after treatment.',
};

export function describeChange({ change, failure }: VariantResult): string | undefined {
  if (failure) return `no estimate (${failure})`;
  return change && CHANGE_LABELS[change];
}

export interface RobustnessSummary {
  verdict: Verdict;
  /** One line for each choice that changes the conclusion or gives no estimate. */
  findings: string[];
  notes: string[];
}

function getVerdict(variants: VariantResult[]): Verdict {
  const count = variants.filter(({ effect }) => effect).length;
  const changedCount = variants.filter(({ change }) => change).length;
  if (count === 0) return { status: 'info', message: 'No other choice gives an estimate.' };
  const choices = `${count} other choice${count === 1 ? '' : 's'}`;
  if (changedCount === 0)
    return { status: 'pass', message: `The conclusion holds under ${choices}.` };
  return {
    status: 'caution',
    message: `The conclusion changes under ${changedCount} of ${choices}.`,
  };
}

export function summarizeRobustness(
  { scale }: Analysis,
  { robustness, effect: mainEffect }: Contrast,
): RobustnessSummary | undefined {
  if (!robustness) return undefined;
  const changedKinds = new Set(robustness.flatMap(({ kind, change }) => (change ? kind : [])));
  return {
    verdict: getVerdict(robustness),
    findings: robustness.flatMap((variant) => {
      const { label, effect } = variant;
      const change = describeChange(variant);
      const estimate = effect ? `${formatEffect(effect, scale, mainEffect)}, ` : '';
      return change ? `${label}: ${estimate}${change}.` : [];
    }),
    notes: [...changedKinds].flatMap((kind) => KIND_NOTES[kind] ?? []),
  };
}

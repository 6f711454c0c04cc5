import { getHeterogeneity } from '../../src/schema/checks.ts';
import { formatPValue } from '../../src/schema/format.ts';
import type { Contrast } from '../../src/schema/result.ts';
import { classifyHeterogeneity } from '../../src/schema/wording.ts';

/** Whether the held-out test detected heterogeneity. No view may claim it on other evidence. */
export function isHeterogeneous(contrast: Contrast): boolean {
  return getHeterogeneity(contrast)?.detected === true;
}

/** The caveat for any view of per-row effects; undefined if heterogeneity is confirmed. */
export function getHeterogeneityCaveat(contrast: Contrast, advice: string): string | undefined {
  const heterogeneity = classifyHeterogeneity(contrast);
  if (heterogeneity === 'confirmed') return undefined;
  if (heterogeneity === 'untested')
    return `Whether the effect really differs between rows has not been tested. ${advice}`;
  const p = formatPValue(getHeterogeneity(contrast)!.pValue);
  return heterogeneity === 'none'
    ? `No difference in the effect between rows was detected (${p}). ${advice}`
    : `The effect differs between rows (${p}), but held-out rows do not yet confirm which of them respond more. ${advice}`;
}

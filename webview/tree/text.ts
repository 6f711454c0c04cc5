import { formatCount, formatEffect, formatNumber, formatShare } from '../../src/schema/format.ts';
import type { EffectScale } from '../../src/schema/scale.ts';
import type { GroupNames, TreeNode } from '../../src/schema/tree.ts';
import type { Fact } from '../components/blocks.ts';
import type { TooltipContent } from '../components/tooltip.ts';

export const NOT_COMPARABLE = 'Not comparable';

export function getRule(node: TreeNode): string {
  return node.path ? node.rule : 'All rows';
}

export function getTreatedShare(node: TreeNode): number {
  return node.n > 0 ? node.treated / node.n : 0;
}

/** A leaf that violates positivity shows no effect, even if one could be computed. */
export function formatNodeEffect(node: TreeNode, scale: EffectScale): string {
  if (node.excluded) return NOT_COMPARABLE;
  return node.effect ? formatEffect(node.effect, scale) : 'Too few rows to tell';
}

function formatBarePValue(p: number): string {
  return p < 0.001 ? '< 0.001' : formatNumber(p, 2);
}

export function getNodeTooltip(
  node: TreeNode,
  scale: EffectScale,
  names: GroupNames,
): TooltipContent {
  const { n, treated, maxAsmd, maxAsmdFeature, pValue, correctedPValue } = node;
  const facts: Fact[] = [
    ['Rows', formatCount(n)],
    [
      'Arms',
      `${formatCount(treated)} ${names.treated}, ${formatCount(n - treated)} ${names.control}`,
    ],
    [`Share ${names.treated}`, formatShare(getTreatedShare(node))],
  ];
  if (maxAsmd !== undefined)
    facts.push(['Worst ASMD', `${maxAsmd.toFixed(2)} (${maxAsmdFeature})`]);
  if (pValue !== undefined) facts.push(['Split’s p, raw', formatBarePValue(pValue)]);
  if (correctedPValue !== undefined)
    facts.push(['Split’s p, corrected', formatBarePValue(correctedPValue)]);
  facts.push([
    'Effect (95%)',
    node.excluded ? `${NOT_COMPARABLE}: positivity violation` : formatNodeEffect(node, scale),
  ]);
  return { title: getRule(node), facts };
}

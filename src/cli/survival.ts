import { formatCount, formatExact, formatShare } from '../schema/format.ts';
import type { Contrast, Result } from '../schema/result.ts';
import {
  formatRisk,
  getTimeTitle,
  getUnadjustedName,
  hasAdjustedRisks,
  HAZARD_FIGURES_NOTE,
  listHazardFigures,
  listKeyRisks,
} from '../schema/survival-wording.ts';
import { formatParagraph, formatSection, formatTable } from './layout.ts';

const SIDES = ['control', 'treated'] as const;

export function formatRisks(result: Result, contrast: Contrast): string[] {
  if (!contrast.risks) return [];
  const isAdjusted = hasAdjustedRisks(result);
  const header = SIDES.flatMap((side) => [
    `Risk with ${contrast[side]}`,
    ...(isAdjusted ? [getUnadjustedName(result)] : []),
    'At risk',
  ]);
  const rows = listKeyRisks(contrast.risks).map((point) => [
    formatExact(point.time),
    ...SIDES.flatMap((side) => [
      formatRisk(point[side]),
      ...(isAdjusted ? [formatShare(point.unadjusted[side])] : []),
      formatCount(point.atRisk[side]),
    ]),
  ]);
  return formatSection('Risk over time', [
    ...formatTable([[getTimeTitle(result), ...header], ...rows], [...rows[0].keys()]),
    ...formatTable(listHazardFigures(result, contrast)),
    ...formatParagraph(contrast.logRank && HAZARD_FIGURES_NOTE),
  ]);
}

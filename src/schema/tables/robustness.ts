import { formatCount, formatEffect } from '../format.ts';
import type { Analysis, Contrast } from '../result.ts';
import type { VariantResult } from '../robustness.ts';
import { describeChange, MAIN_ANALYSIS_LABEL, VARIANT_KIND_LABELS } from '../robustness-wording.ts';
import { formatContrast } from '../wording.ts';
import {
  type Cell,
  createIntervalCell,
  createNumberCell,
  getCellPrecision,
  type ResultTable,
  type TableDefinition,
} from './model.ts';

const TITLE = 'The effect under other choices';

function createTable({ contrasts, scale }: Analysis): ResultTable | undefined {
  const variants = contrasts[0].robustness;
  if (!variants) return undefined;
  const createCells = (contrast: Contrast, effect: VariantResult['effect']): Cell[] => [
    effect &&
      createIntervalCell(
        effect,
        scale,
        formatEffect(effect, scale, getCellPrecision(contrast.effect!, scale)),
      ),
    createNumberCell(effect?.rows, formatCount),
  ];
  return {
    title: TITLE,
    rowHeader: 'Choice',
    columns: contrasts.flatMap((contrast) =>
      ['Effect', 'Rows', 'Conclusion'].map((title) => ({
        title,
        groups: contrasts.length > 1 ? [formatContrast(contrast)] : undefined,
        isText: title === 'Conclusion',
      })),
    ),
    rows: [
      {
        label: MAIN_ANALYSIS_LABEL,
        cells: contrasts.flatMap((contrast) => [...createCells(contrast, contrast.effect), '']),
      },
      ...variants.map(({ kind, label }, index) => ({
        section: VARIANT_KIND_LABELS[kind],
        label,
        cells: contrasts.flatMap((contrast) => {
          const variant = contrast.robustness![index];
          return [...createCells(contrast, variant.effect), describeChange(variant) ?? 'same'];
        }),
      })),
    ],
    notes: [
      'Each row changes one choice of the main analysis. Intervals are 95%.',
      'The conclusion is the same if the interval lies on the same side of zero, or includes it as the main one does, and the estimate lies within the main interval.',
    ],
  };
}

export const robustnessTable: TableDefinition = {
  label: TITLE,
  createTable,
  remedy: 'Run the analysis with the robustness option.',
  flags: '--robustness',
};

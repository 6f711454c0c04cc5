import type { Interval } from '../common.ts';
import { formatBarePValue } from '../effect-figures.ts';
import { formatCount, formatInterval } from '../format.ts';
import type { Analysis, Contrast } from '../result.ts';
import { type EffectScale, isRiskScale } from '../scale.ts';
import { hasInterval, type Subgroup } from '../subgroups.ts';
import { formatList } from '../wording.ts';
import { type ContrastBlock, joinContrasts } from './contrast-blocks.ts';
import {
  type Cell,
  createIntervalCell,
  createNumberCell,
  getCellPrecision,
  type ResultTable,
  type TableDefinition,
} from './model.ts';

const SIDES = ['control', 'treated'] as const;

function createArmCell({ arms }: Subgroup, side: (typeof SIDES)[number]): Cell {
  if (!arms) return undefined;
  const { rows, events } = arms[side];
  return events === undefined
    ? createNumberCell(rows, formatCount)
    : `${formatCount(events)} of ${formatCount(rows)}`;
}

/** The text omits the interval, so that the table fits a page. CSV has it. */
function createMeanCell(mean: Interval, scale: EffectScale): Cell {
  const { estimate } = formatInterval(mean, scale, getCellPrecision(mean, scale));
  return createIntervalCell(mean, scale, isRiskScale(scale) ? `${estimate}%` : estimate);
}

function createBlock(
  { scale, arms, armColumn, request }: Analysis,
  contrast: Contrast,
  index: number,
): ContrastBlock | undefined {
  const { subgroups, subgroupTests = [] } = contrast;
  if (!subgroups) return undefined;
  const hasEvents = subgroups.some((subgroup) => subgroup.arms?.control.events !== undefined);
  const meanSides = subgroups.some(({ means }) => means) ? SIDES : [];
  const armNames = { control: arms[0].level, treated: arms[index + 1].level };
  return {
    columns: [
      { title: 'Rows' },
      ...SIDES.map((side) => ({
        title: armNames[side],
        groups: [`${hasEvents ? 'Events' : 'Rows'} by ${armColumn ?? request.treatment}`],
      })),
      ...meanSides.map((side) => ({
        title: contrast[side],
        groups: [`${isRiskScale(scale) ? 'Risk' : 'Mean'} by ${request.treatment}`],
      })),
      { title: `Effect${scale.unit ? `, ${scale.unit}` : ''}` },
      { title: 'p for difference' },
    ],
    rows: subgroupTests.flatMap(({ column, pValue }) =>
      subgroups
        .filter((subgroup) => subgroup.column === column)
        .map((subgroup, rank) => ({
          section: column,
          label: subgroup.level,
          cells: [
            createNumberCell(subgroup.rows, formatCount),
            ...SIDES.map((side) => createArmCell(subgroup, side)),
            ...meanSides.map(
              (side) => subgroup.means && createMeanCell(subgroup.means[side], scale),
            ),
            hasInterval(subgroup) ? createIntervalCell(subgroup, scale) : undefined,
            rank === 0 ? createNumberCell(pValue, formatBarePValue) : undefined,
          ],
        })),
    ),
  };
}

/** Why some subgroups have no estimate, and which columns the adjustment lacks. */
export function listSubgroupCaveats({ request }: Analysis, contrasts: Contrast[]): string[] {
  const gaps = Map.groupBy(
    contrasts.flatMap(({ subgroups = [] }) => subgroups.filter(({ unavailable }) => unavailable)),
    ({ unavailable }) => unavailable!,
  );
  const unadjusted = (contrasts[0].subgroupTests ?? []).flatMap(({ column, isCovariate }) =>
    isCovariate ? [] : column,
  );
  return [
    ...Array.from(
      gaps,
      ([reason, subgroups]) =>
        `${reason}, so there is no estimate for ${formatList([...new Set(subgroups.map(({ column, level }) => `${column} ${level}`))])}.`,
    ),
    ...(unadjusted.length > 0 && request.covariates.length > 0
      ? [
          `The covariates do not include ${formatList(unadjusted)}. A subgroup’s effect is causal only if its column was fixed before treatment.`,
        ]
      : []),
  ];
}

export const subgroupsTable: TableDefinition = {
  label: 'Subgroups',
  createTable: (analysis) =>
    joinContrasts(analysis, createBlock, {
      title: 'Subgroups',
      rowHeader: 'Subgroup',
      notes: [
        `${analysis.features.length > 0 ? 'Means and effects are adjusted; counts are not. ' : ''}Parentheses hold 95% intervals. Each p-value tests whether the effect differs between a column’s subgroups, with no correction for the number of columns.`,
        ...listSubgroupCaveats(analysis, analysis.contrasts),
      ],
    }),
  remedy: 'Run the analysis with subgroups.',
  flags: '--by COLUMN',
};

function createProjectionTable(analysis: Analysis): ResultTable | undefined {
  const { scale, contrasts } = analysis;
  const createProjectionBlock = (
    _: Analysis,
    { projection }: Contrast,
  ): ContrastBlock | undefined =>
    projection && {
      columns: [
        { title: `Change in the effect${scale.unit ? `, ${scale.unit}` : ''}` },
        { title: 'p' },
      ],
      rows: projection.terms.map((term) => ({
        label: `${term.column}, ${term.term}`,
        cells: [createIntervalCell(term, scale), createNumberCell(term.pValue, formatBarePValue)],
      })),
    };
  return joinContrasts(analysis, createProjectionBlock, {
    title: 'Best linear projection',
    rowHeader: 'Moderator',
    notes: [
      `The coefficients of the linear function of the moderators that is closest to the effect${contrasts[0].projection?.isPrecisionWeighted ? ', with rows weighted by their precision' : ''}. Each holds the other moderators fixed, and describes how the effect varies, not what changing the moderator would do. The 95% intervals and p-values are for one coefficient alone.`,
    ],
  });
}

export const projectionTable: TableDefinition = {
  label: 'Best linear projection',
  createTable: createProjectionTable,
  remedy:
    'It needs covariates, a run that includes the checks, and few enough terms for the rows: name fewer moderators.',
  flags: '--moderators A,B',
};

// A panel's effects by cohort and by time since adoption.
import type { CohortEffect, EventPoint } from '../adoption.ts';
import { describeComposition, formatOffset, PLACEBO_NOTE } from '../adoption-wording.ts';
import { formatCount, formatInterval } from '../format.ts';
import type { EffectScale } from '../scale.ts';
import { type Cell, createIntervalCell, createNumberCell, type TableDefinition } from './model.ts';

const REMEDY = { remedy: 'Run the analysis as a panel.', flags: '--unit COLUMN --period COLUMN' };
const COLUMNS = [{ title: 'Treated units' }, { title: 'Effect (95% interval)' }];

function createCells(effect: CohortEffect | EventPoint, scale: EffectScale): Cell[] {
  return [createNumberCell(effect.units, formatCount), createIntervalCell(effect, scale)];
}

function listPlaceboNotes(effects: { isPlacebo: boolean }[]): string[] {
  return effects.some(({ isPlacebo }) => isPlacebo) ? [PLACEBO_NOTE] : [];
}

export const cohortsTable: TableDefinition = {
  label: 'Effects by cohort',
  ...REMEDY,
  createTable: ({ contrasts: [{ cohorts }], scale }) =>
    cohorts && {
      title: 'Effects by cohort',
      rowHeader: 'Treated from',
      columns: COLUMNS,
      rows: cohorts.map((cohort) => ({ label: cohort.period, cells: createCells(cohort, scale) })),
      notes: [
        'Each effect is the average over the cohort’s treated periods.',
        ...listPlaceboNotes(cohorts),
      ],
    },
};

export const eventStudyTable: TableDefinition = {
  label: 'Effects by time since adoption',
  ...REMEDY,
  createTable: ({ contrasts: [{ eventStudy }], scale }) =>
    eventStudy && {
      title: 'Effects by time since adoption',
      rowHeader: 'Time',
      columns: [...COLUMNS, { title: 'Simultaneous 95% band' }],
      rows: eventStudy.map((point) => {
        const band = { ...point, ...point.band };
        const { lower, upper } = formatInterval(band, scale, point);
        return {
          label: formatOffset(point.offset),
          cells: [
            ...createCells(point, scale),
            createIntervalCell(band, scale, `${lower} to ${upper}`),
          ],
        };
      }),
      notes: [
        'Each effect is relative to the last period before adoption.',
        describeComposition(eventStudy) ?? [],
        listPlaceboNotes(eventStudy),
      ].flat(),
    },
};

// The average effects of a panel: overall, by cohort and by time since adoption.
import type { CohortEffect } from '../../../schema/adoption.ts';
import { InputError } from '../../../schema/errors.ts';
import type { Contrast } from '../../../schema/result.ts';
import type { EffectScale } from '../../../schema/scale.ts';
import { boundInterval, createStudentInterval } from '../../inference/mean-interval.ts';
import { mean } from '../../numeric/statistics.ts';
import { type AdoptionModel, findMatchedUnits, fitAdoptionModel } from './adoption-model.ts';
import type { Aggregate, AggregateEffect } from './aggregate.ts';
import type { Adjustment } from './comparison.ts';
import { describeEventStudy, drawErrors, type OffsetEffect } from './event-study.ts';
import { estimateGroupTimeEffects, estimateOverallEffect } from './group-time.ts';
import { describeEffect } from './headline.ts';
import { listAdoptionGroups } from './panel.ts';
import type { PanelStudy } from './study/prepare-study.ts';
import { selectTrendBasis } from './trend-basis.ts';
import { TreatedCells } from './treated-cells.ts';

export interface AverageEffects {
  sections: Required<Pick<Contrast, 'effect' | 'eventStudy' | 'cohorts'>>;
  effect: AggregateEffect;
  /** In ascending order of offset. */
  offsetEffects: OffsetEffect[];
  /** Draws of their standardised errors. */
  errorDraws: Float64Array[];
  /** The mean number of periods from the base period to a treated cell. */
  meanHorizon: number;
  adjustment: Adjustment;
  survival: AdoptionModel;
  isMatched: Uint8Array;
  overall: Aggregate;
  cells: TreatedCells;
}

export function estimateAverageEffects(
  study: PanelStudy,
  scale: EffectScale,
  seed: number,
): AverageEffects {
  const { panel, untreatedFit, trendCovariates, periodLabels } = study;
  const basis = [
    ...selectTrendBasis(panel, untreatedFit, trendCovariates, seed),
    ...study.levelIndicators,
  ];
  const survival = fitAdoptionModel(panel, basis, seed);
  const adjustment = { basis, survival: basis.length > 1 ? survival : undefined };
  const isMatched = findMatchedUnits(panel, survival, trendCovariates);
  const cells = new TreatedCells(panel.unitCount);
  const groups = listAdoptionGroups(panel, isMatched);
  const { overall, byCohort, byOffset } = estimateGroupTimeEffects(
    panel,
    adjustment,
    groups,
    (...treated) => cells.add(...treated),
  );
  if (overall.periodsOfGroup.size === 0) {
    throw new InputError(
      'no-overlap',
      basis.length > 1 && estimateOverallEffect(panel)
        ? 'No treated unit has control units with like covariates. Leave out the covariates that tell them apart, or use fewer.'
        : 'No treated unit is observed, before and after its adoption, in the same periods as enough untreated units. Use longer periods, so that the units share them.',
    );
  }
  const summarizeAll = (aggregates: Map<number, Aggregate>): [number, AggregateEffect][] =>
    [...aggregates]
      .sort(([a], [b]) => a - b)
      .map(([key, aggregate]) => [key, aggregate.summarize(panel, adjustment)]);
  const effect = overall.summarize(panel, adjustment);
  const offsetEffects = summarizeAll(byOffset).map(([offset, own]) => ({ ...own, offset }));
  const errorDraws = drawErrors(offsetEffects, panel.clusters, seed);
  const cohorts = summarizeAll(byCohort).map(([period, own]): CohortEffect => ({
    period: periodLabels[period],
    ...boundInterval(createStudentInterval(own.estimate, own), scale),
    standardError: own.standardError,
    units: own.unitCount,
    isPlacebo: own.placeboCount !== undefined,
  }));
  const sections = {
    effect: describeEffect(study.rawPanel, effect, overall, cells, isMatched, scale),
    eventStudy: describeEventStudy(offsetEffects, errorDraws, scale),
    cohorts,
  };
  return {
    sections,
    effect,
    offsetEffects,
    errorDraws,
    meanHorizon: mean(cells.horizons, cells.weights),
    adjustment,
    survival,
    isMatched,
    overall,
    cells,
  };
}

import type { Comparison } from './comparison.ts';
import type { AdoptionGroup } from './panel.ts';

/** The treated cells and the controls' residuals, collected from the comparisons after adoption. */
export class TreatedCells {
  readonly units: number[] = [];
  readonly periods: number[] = [];
  /** Periods since the base period. */
  readonly horizons: number[] = [];
  /** Periods since adoption. An adoption in a gap has codes of its own. */
  readonly exposures: number[] = [];
  readonly weights: number[] = [];
  readonly effects: number[] = [];
  /** Each unit's weighted residuals as a control. */
  readonly controlTerms: Float64Array;

  constructor(unitCount: number) {
    this.controlTerms = new Float64Array(unitCount);
  }

  add(
    group: AdoptionGroup,
    period: number,
    { treatedWeights, controlWeights, residuals }: Comparison,
  ): void {
    for (const unit of group.units) {
      if (treatedWeights[unit] === 0) continue;
      this.units.push(unit);
      this.periods.push(period);
      this.horizons.push(period - group.basePeriod);
      this.exposures.push(2 * (period - group.adoption) + Number(group.isAdoptionKnown));
      this.weights.push(treatedWeights[unit]);
      this.effects.push(residuals[unit]);
    }
    for (let unit = 0; unit < residuals.length; unit++)
      this.controlTerms[unit] += controlWeights[unit] * residuals[unit];
  }
}

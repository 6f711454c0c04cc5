import { countBelow } from '../../src/engine/numeric/arrays.ts';
import { clamp, mean, quantile } from '../../src/engine/numeric/statistics.ts';
import { isSupportedDose } from '../../src/schema/dose.ts';
import {
  countDose,
  type DoseDesign,
  eventDose,
  linearDose,
  saturatingDose,
  skewedDose,
  zeroInflatedDose,
} from '../../simulation/doses.ts';
import { drawUnits } from '../../simulation/exposure.ts';
import { formatAccuracy } from '../accuracy.ts';
import {
  covers,
  createRequest,
  estimateSections,
  formatRate,
  measureRowAccuracy,
  measureSpeed,
  toTable,
} from '../exposure.ts';
import type { Figure, Suite } from '../suite.ts';

const ROW_COUNT = 1000;
const KNOT_COUNT = 150;

/** The population's curve, interpolated between quantiles of the dose, and its average slope. */
function computeTruth(design: DoseDesign): { getMean: (dose: number) => number; slope: number } {
  const units = drawUnits(design, 100_000, 0);
  const doses = Float64Array.from(units, ({ columns }) => columns.t).sort();
  const knots = [
    ...new Set(Array.from({ length: KNOT_COUNT + 1 }, (_, k) => quantile(doses, k / KNOT_COUNT))),
  ];
  const values = knots.map((dose) => mean(units.map(({ truth }) => truth(dose))));
  const getMean = (dose: number): number => {
    const k = clamp(countBelow(Float64Array.from(knots), dose), 1, knots.length - 1);
    return (
      values[k - 1] +
      ((dose - knots[k - 1]) * (values[k] - values[k - 1])) / (knots[k] - knots[k - 1])
    );
  };
  // Each unit is given the dose of another, which is independent of its covariates.
  const center = mean(doses);
  const products = units.map(
    ({ truth }, row) => (doses[row] - center) * (truth(doses[row]) - truth(center)),
  );
  return { getMean, slope: mean(products) / mean(doses.map((dose) => (dose - center) ** 2)) };
}

export async function measureCoverage(design: DoseDesign, drawCount: number): Promise<Figure> {
  const { getMean, slope } = computeTruth(design);
  const [headlines, slopes, points, exclusions]: boolean[][] = [[], [], [], []];
  for (let seed = 1; seed <= drawCount; seed++) {
    const table = toTable(drawUnits(design, ROW_COUNT, seed));
    const { effect, curve, doseResponse } = await estimateSections(
      table,
      createRequest(design, { seed }),
    );
    headlines.push(
      covers(effect!, getMean(doseResponse!.treated) - getMean(doseResponse!.control)),
    );
    slopes.push(covers(doseResponse!.slope, slope));
    points.push(
      ...curve!.filter(isSupportedDose).map((point) => covers(point, getMean(point.dose))),
    );
    exclusions.push(effect!.excludedRows > 0);
  }
  return {
    label: `${design.name} (${drawCount} draws)`,
    measured: `coverage ${formatRate(headlines)}, slope ${formatRate(slopes)}, curve ${formatRate(points)}, rows left out in ${formatRate(exclusions)}`,
  };
}

export const suite: Suite = async function* ({ draws }) {
  for (const design of [
    linearDose,
    saturatingDose,
    skewedDose,
    zeroInflatedDose,
    countDose,
    eventDose,
  ])
    yield await measureCoverage(design, draws(200));
  const comparisons = [
    [linearDose, 8.5, 11.5],
    [saturatingDose, 20, 60],
    [skewedDose, 1.5, 4.5],
  ] as const;
  for (const [design, control, treated] of comparisons) {
    const options = {
      drawCount: draws(5),
      fields: { control: String(control), treated: String(treated) },
    };
    const measure = async (driver?: string): Promise<string> =>
      formatAccuracy(
        await measureRowAccuracy(design, (truth) => truth(treated) - truth(control), {
          ...options,
          driver,
        }),
      );
    yield {
      label: `Per-row effects, ${design.name}`,
      measured: await measure(),
      reference: `mgcv: ${await measure('mgcv-dose.R')}; grf: ${await measure('grf-dose.R')}`,
    };
  }
  for (const rowCount of [5000, 100_000])
    yield measureSpeed(linearDose, rowCount, [], ['grf-dose.R', '8.5', '11.5']);
};

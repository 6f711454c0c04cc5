import { mean } from '../../src/engine/numeric/statistics.ts';
import { drawUnits } from '../../simulation/exposure.ts';
import {
  conditionalInstrument,
  eventInstrument,
  type InstrumentDesign,
  numericInstrument,
  oneSidedCompliance,
  strongInstrument,
  weakInstrument,
} from '../../simulation/instruments.ts';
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

/** An unbounded interval covers. */
export async function measureCoverage(
  design: InstrumentDesign,
  drawCount: number,
): Promise<Figure> {
  const truths = drawUnits(design, 100_000, 0).map(({ truth }) => truth);
  const average = mean(
    truths.map(({ effect }) => effect),
    truths.map(({ compliance }) => compliance),
  );
  const effects = [];
  for (let seed = 1; seed <= drawCount; seed++) {
    const table = toTable(drawUnits(design, ROW_COUNT, seed));
    effects.push((await estimateSections(table, createRequest(design, { seed }))).effect);
  }
  return {
    label: `${design.name} (${drawCount} draws)`,
    measured: `coverage ${formatRate(effects.map((effect) => !effect || covers(effect, average)))}, unbounded ${formatRate(effects.map((effect) => !effect))}`,
  };
}

export const suite: Suite = async function* ({ draws }) {
  const rowDesigns = [strongInstrument, oneSidedCompliance, conditionalInstrument];
  for (const design of [...rowDesigns, weakInstrument, numericInstrument, eventInstrument])
    yield await measureCoverage(design, draws(200));
  for (const design of rowDesigns) {
    const measure = async (driver?: string): Promise<string> =>
      formatAccuracy(
        await measureRowAccuracy(design, ({ effect }) => effect, { drawCount: draws(5), driver }),
      );
    yield {
      label: `Per-row effects, ${design.name}`,
      measured: await measure(),
      reference: `grf: ${await measure('grf-instrument.R')}`,
    };
  }
  for (const rowCount of [5000, 100_000])
    yield measureSpeed(strongInstrument, rowCount, ['--instrument', 'z'], ['grf-instrument.R']);
};

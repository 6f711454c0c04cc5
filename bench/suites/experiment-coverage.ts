import { type ExperimentDesign, listExperiments } from '../../simulation/experiments.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import type { Interval } from '../../src/schema/common.ts';
import { estimateExperiment } from '../experiments.ts';
import type { Suite } from '../suite.ts';

const LIFT = 0.25;

function covers(interval: Interval | undefined, truth: number): boolean | undefined {
  return interval && interval.lower <= truth && truth <= interval.upper;
}

/** For each name, the percentage of the draws in which its value is true, among those that have one. */
async function measureRates(
  design: ExperimentDesign,
  drawCount: number,
  evaluate: (
    draw: Awaited<ReturnType<typeof estimateExperiment>>,
  ) => Record<string, boolean | undefined>,
): Promise<string[]> {
  const outcomes: ReturnType<typeof evaluate>[] = [];
  for (let seed = 1; seed <= drawCount; seed++)
    outcomes.push(evaluate(await estimateExperiment(design, seed)));
  return Object.keys(outcomes[0]).flatMap((name) => {
    const values = outcomes.flatMap((outcome) => outcome[name] ?? []).map(Number);
    return values.length > 0 ? `${name} ${(100 * mean(values)).toFixed(1)}%` : [];
  });
}

export const suite: Suite = async function* ({ draws }) {
  const nullDesigns = listExperiments(0);
  for (const [index, design] of listExperiments(LIFT).entries()) {
    const [control, treated] = [design.means[0], design.means.at(-1)!];
    const coverage = await measureRates(design, draws(200), ({ effect }) => ({
      ratio: covers(effect.ratio, 1 + LIFT),
      mean: covers(effect.means?.treated, treated),
      'odds ratio': covers(effect.oddsRatio, (1 / control - 1) / (1 / treated - 1)),
    }));
    const sizes = await measureRates(
      { ...nullDesigns[index], name: `${design.name}, no effect` },
      draws(200),
      ({ effect, comparisons, isBlocked }) => ({
        test: effect.pValue! < 0.05,
        'any pair': comparisons?.pairs.some(({ adjustedPValue }) => adjustedPValue < 0.05),
        blocked: isBlocked,
      }),
    );
    yield {
      label: `${design.name} (${draws(200)} draws)`,
      measured: `coverage: ${coverage.join(', ')}; with no effect: ${sizes.join(', ')}`,
    };
  }
};

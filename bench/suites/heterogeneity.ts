import { heterogeneityCheck } from '../../src/engine/effects/heterogeneity/index.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import type { ArmResponse } from '../../src/engine/data/response.ts';
import {
  guideline,
  interaction,
  linear,
  simulateClusters,
  weakenedPaperDesign,
  withWeights,
} from '../../simulation/confounding.ts';
import { HEAVY_TAILED_NOISES, simulateHeavyTails } from '../../simulation/heavy-tails.ts';
import { type Design, simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { writeStudy } from '../files.ts';
import { fitHeadline } from '../headline.ts';
import { runPeer } from '../peers/run.ts';
import type { Suite } from '../suite.ts';

type Sampler = (seed: number) => ArmResponse;

/** grf's default of 2,000 would take four times as long. */
const GRF_TREES = 500;

const createSampler =
  (design: Design, rows: number): Sampler =>
  (seed) =>
    simulate(design, rows, seed).study;
const formatPercent = (share: number) => `${(100 * share).toFixed(1)}%`;

const constantEffectSamplers: Record<string, Sampler> = {
  "the paper's design": createSampler(weakenedPaperDesign(0), 1000),
  'heteroscedastic noise': createSampler(
    { ...linear, noise: (x, arm) => 0.5 + Math.abs(x[0]) + arm },
    500,
  ),
  'a binary outcome': createSampler(
    {
      ...linear,
      baseline: (x) => 0.4 + 0.3 * Math.tanh(x[0] + x[3]),
      effect: () => 0.1,
      noise: undefined,
    },
    600,
  ),
  'confounding by a guideline': createSampler(guideline, 600),
  'sampling weights': (seed) => withWeights(createSampler(interaction, 500)(seed), seed),
  clusters: (seed) => simulateClusters(40, 20, seed).study,
};

const weakEffectSamplers: Record<string, Sampler> = {
  "the paper's design at a tenth of its strength": createSampler(weakenedPaperDesign(0.1), 1000),
  'a step of half the noise': createSampler(
    { ...linear, effect: (x) => 1 + 0.5 * Number(x[4] > 0) },
    1000,
  ),
};

async function measureDetectionRate(draw: Sampler, draws: number): Promise<number> {
  let detections = 0;
  for (let seed = 1; seed <= draws; seed++) {
    const { estimate, context } = await fitHeadline(draw(seed), { seed });
    detections += Number((await heterogeneityCheck.run(estimate, context))!.detected);
  }
  return detections / draws;
}

function measureGrfDetectionRate(draw: Sampler, draws: number): number {
  const files = Array.from({ length: draws }, (_, k) => writeStudy(`draw-${k}.csv`, draw(k + 1)));
  const pValues = runPeer('grf-calibration.R', String(GRF_TREES), ...files)
    .trim()
    .split('\n');
  return mean(pValues.map((p) => Number(Number(p) < 0.05)));
}

export const suite: Suite = async function* ({ draws }) {
  for (const [name, draw] of Object.entries(constantEffectSamplers)) {
    const rate = await measureDetectionRate(draw, draws(200));
    yield {
      label: `Heterogeneity reported for a constant effect: ${name}`,
      measured: formatPercent(rate),
    };
  }
  for (const [name, noise] of Object.entries(HEAVY_TAILED_NOISES)) {
    for (const slope of [0, 0.3]) {
      const draw: Sampler = (seed) => simulateHeavyTails(noise, slope, 1000, seed).study;
      yield {
        label: `Heterogeneity reported for a slope of ${slope}: ${name}`,
        measured: formatPercent(await measureDetectionRate(draw, draws(200))),
      };
    }
  }
  const detections = await measureDetectionRate(createSampler(paperDesign, 2000), draws(200));
  yield {
    label: "Heterogeneity found on the paper's design",
    measured: formatPercent(detections),
  };
  for (const [name, draw] of Object.entries(weakEffectSamplers)) {
    const [ownRate, peerRate] = [
      await measureDetectionRate(draw, draws(200)),
      measureGrfDetectionRate(draw, draws(200)),
    ];
    yield {
      label: `Heterogeneity found: ${name}`,
      measured: formatPercent(ownRate),
      reference: `grf's test_calibration, ${GRF_TREES} trees: ${formatPercent(peerRate)}`,
    };
  }
};

import {
  computeTrueAverage,
  createSurvivalRequest,
  HEADLINE_PROCESSES,
  simulateSurvival,
} from '../../simulation/survival.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import type { Suite } from '../suite.ts';
import { estimateHeadline } from '../survival.ts';

const ROW_COUNT = 1000;

export const suite: Suite = async function* ({ draws }) {
  for (const measure of ['risk', 'time'] as const) {
    for (const process of HEADLINE_PROCESSES) {
      const truth = computeTrueAverage(process, measure, 100_000);
      const results: number[][] = [];
      for (let seed = 1; seed <= draws(200); seed++) {
        const rows = simulateSurvival(process, ROW_COUNT, seed);
        const request = createSurvivalRequest(process, { seed, measure });
        const [{ effect, naive }] = await estimateHeadline(rows, request);
        const { estimate, lower, upper } = effect!;
        const censoredShare = mean(rows.map(({ status }) => Number(status === 0)));
        const isCovered = lower <= truth && truth <= upper;
        results.push([+isCovered, estimate - truth, naive.estimate - truth, censoredShare]);
      }
      const [coverage, bias, naiveBias, censoredShare] = results[0].map((_, k) =>
        mean(results.map((result) => result[k])),
      );
      yield {
        label: `${process.name}, ${measure} (${draws(200)} draws, ${Math.round(100 * censoredShare)}% censored)`,
        measured: `coverage ${(100 * coverage).toFixed(1)}%, bias ${bias.toFixed(4)}`,
        reference: `effect ${truth.toFixed(3)}; Kaplan–Meier's bias ${naiveBias.toFixed(3)}`,
      };
    }
  }
};

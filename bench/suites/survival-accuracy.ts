import { writeFileSync } from 'node:fs';
import {
  computeTrueEffect,
  HORIZON,
  listHeterogeneousProcesses,
  simulateSurvival,
  type SurvivalProcess,
} from '../../simulation/survival.ts';
import { createCsvSource } from '../../simulation/table.ts';
import { type Accuracy, averageAccuracy, formatAccuracy, scoreEffects } from '../accuracy.ts';
import { getTemporaryPath } from '../files.ts';
import { parsePeerEffects, runPeer } from '../peers/run.ts';
import type { Suite } from '../suite.ts';
import { measureRowAccuracy, simulateTestRows } from '../survival.ts';

const ROW_COUNT = 4000;
const STRENGTHS = [1, 2];

export function measurePeer(driver: string, process: SurvivalProcess, seed: number): Accuracy {
  const testRows = simulateTestRows(process, seed);
  const rows = [
    ...simulateSurvival(process, ROW_COUNT, seed).map((row) => ({ ...row, train: 1 })),
    ...testRows.map((row) => ({ ...row, train: 0 })),
  ];
  const path = getTemporaryPath('survival.csv');
  writeFileSync(path, createCsvSource(rows).text!);
  return scoreEffects(
    parsePeerEffects(runPeer(driver, path, String(HORIZON))),
    Float64Array.from(testRows, (row) => computeTrueEffect(process, row, 'risk')),
  );
}

export const suite: Suite = async function* ({ draws }) {
  const seeds = Array.from({ length: draws(5) }, (_, index) => index + 1);
  const cases = STRENGTHS.flatMap((strength) =>
    listHeterogeneousProcesses(strength).map((process) => ({ strength, process })),
  );
  for (const { strength, process } of cases) {
    const [forest, cox] = ['grf-survival.R', 'cox.R'].map((driver) =>
      formatAccuracy(averageAccuracy(seeds.map((seed) => measurePeer(driver, process, seed)))),
    );
    for (const estimator of ['auto', 'bayesian-gam', 'icnn']) {
      const results = [];
      for (const seed of seeds)
        results.push(await measureRowAccuracy(process, ROW_COUNT, { estimator, seed }));
      yield {
        label: `\`${estimator}\`, ${process.name}, strength ${strength} (${seeds.length} draws)`,
        measured: formatAccuracy(averageAccuracy(results)),
        reference: `grf: ${forest}; Cox per arm: ${cox}`,
      };
    }
  }
};

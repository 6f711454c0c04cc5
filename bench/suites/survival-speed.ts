import { writeFileSync } from 'node:fs';
import {
  HORIZON,
  listHeterogeneousProcesses,
  simulateSurvival,
} from '../../simulation/survival.ts';
import { createCsvSource } from '../../simulation/table.ts';
import { getTemporaryPath } from '../files.ts';
import { getPeerCommand } from '../peers/run.ts';
import type { Suite } from '../suite.ts';
import { formatCost, measureCli, measureProcess } from '../timing.ts';

const FLAGS = ['--treatment', 'a', '--outcome', 'status', '--time', 'time', '--all-covariates'];

/** grf runs on the first and the last size. The middle one shows how memory grows. */
export const suite: Suite = async function* () {
  const [process] = listHeterogeneousProcesses(1);
  for (const rowCount of [5000, 50_000, 100_000]) {
    const path = getTemporaryPath('survival.csv');
    writeFileSync(path, createCsvSource(simulateSurvival(process, rowCount, 1)).text!);
    const own = measureCli('estimate', path, ...FLAGS, '--horizon', String(HORIZON));
    const peer =
      rowCount === 50_000
        ? undefined
        : measureProcess(...getPeerCommand('grf-survival.R', path, String(HORIZON)));
    yield {
      label: `The whole analysis, ${rowCount} rows`,
      measured: formatCost(own),
      reference: peer && `grf: ${formatCost(peer)} (${(peer.seconds / own.seconds).toFixed(1)}×)`,
    };
  }
};

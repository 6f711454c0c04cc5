import { estimatePanelContrast } from '../../bench/adoption.ts';
import {
  createNumericTable,
  createPanelRequest,
  simulatePanel,
  staggeredPanel,
} from '../../simulation/adoption-panels.ts';
import { createCsvSource } from '../../simulation/table.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { readRequested } from '../../src/io/dataset.ts';

export function simulateRows(changes = {}, seed = 1) {
  return simulatePanel({ ...staggeredPanel, ...changes }, seed).rows;
}

/** The effects of numeric rows, without the estimators. */
export function estimateRows(rows, fields = {}, checkIds = []) {
  return estimatePanelContrast(createNumericTable(rows), createPanelRequest(fields), checkIds);
}

/** The whole analysis of rows that pass through a CSV file. */
export async function analyzeRows(rows, fields = {}) {
  const request = createPanelRequest({ estimator: 'bayesian-gam', ...fields });
  return analyze((await readRequested(createCsvSource(rows), request)).table, request);
}

export function captureError(promise) {
  return promise.then(
    () => undefined,
    (error) => error,
  );
}

/** Each unit's first treated period; absent if it has none. */
export function findAdoptions(rows) {
  return new Map(
    rows
      .filter(({ t }) => t === 1)
      .toReversed()
      .map(({ unit, period }) => [unit, period]),
  );
}

import { bcf } from '../../src/engine/effects/estimators/bcf/index.ts';
import { causalForest } from '../../src/engine/effects/estimators/causal-forest/index.ts';
import type { Estimator } from '../../src/engine/effects/estimator.ts';
import {
  measureMeanAccuracy,
  formatAccuracy,
  averageAccuracy,
  type Problem,
  simulateProblems,
} from '../accuracy.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { productDesigns } from '../../simulation/products.ts';
import { measurePeerAccuracy } from '../peers/run.ts';
import { loadAcicProblems, loadIhdpProblems } from '../public-data.ts';
import type { Figure, Suite } from '../suite.ts';

/** The causal forest's test √PEHE in Table 1 of Caron, Baio and Manolopoulou (2022). */
const PUBLISHED_ERROR = 1.494;

async function compareWithPeer(
  estimator: Estimator,
  peer: string,
  datasetName: string,
  problems: Problem[],
): Promise<Figure> {
  const peerResults = problems.map((problem) => measurePeerAccuracy(`${peer}.R`, problem));
  return {
    label: `\`${estimator.name}\` on ${datasetName} (${problems.length})`,
    measured: formatAccuracy(await measureMeanAccuracy(estimator, problems)),
    reference: `${peer}: ${formatAccuracy(averageAccuracy(peerResults))}`,
  };
}

/** The comparisons use the same draws as the `auto` suite. */
export const suite: Suite = async function* ({ draws }) {
  const tableProblems = simulateProblems(paperDesign, draws(100));
  yield {
    label: `\`causal-forest\` on the paper's design (${tableProblems.length})`,
    measured: formatAccuracy(await measureMeanAccuracy(causalForest, tableProblems)),
    reference: `published: √PEHE ${PUBLISHED_ERROR}`,
  };
  const datasets: [string, Problem[]][] = [
    ["the paper's design", simulateProblems(paperDesign, draws(50))],
    ['ACIC', await loadAcicProblems(Math.min(draws(5), 5))],
    ['IHDP', await loadIhdpProblems(Math.min(draws(10), 10))],
  ];
  for (const dataset of datasets) yield compareWithPeer(causalForest, 'grf', ...dataset);
  for (const design of productDesigns) {
    datasets.push([`a ${design.name}`, simulateProblems(design, draws(5))]);
  }
  for (const dataset of datasets) yield compareWithPeer(bcf, 'dbarts', ...dataset);
};

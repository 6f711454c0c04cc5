import { auto } from '../../src/engine/effects/selection/auto.ts';
import { tNn } from '../../src/engine/effects/estimators/t-nn/index.ts';
import { tcnn } from '../../src/engine/effects/estimators/tcnn/index.ts';
import {
  measureMeanAccuracy,
  averageAccuracy,
  type Problem,
  simulateProblems,
} from '../accuracy.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { productDesigns } from '../../simulation/products.ts';
import { measurePeerAccuracy } from '../peers/run.ts';
import { loadAcicProblems, loadIhdpProblems } from '../public-data.ts';
import type { Figure, Suite } from '../suite.ts';

const inWords = (error: number, coverage: number) =>
  `√PEHE ${error.toFixed(3)}, coverage ${(100 * coverage).toFixed(1)}%`;

async function measure(label: string, problems: Problem[], reference?: string): Promise<Figure> {
  const { error, coverage } = await measureMeanAccuracy(auto, problems);
  return {
    label: `\`auto\` on ${label} (${problems.length})`,
    measured: inWords(error, coverage),
    reference,
  };
}

export const suite: Suite = async function* ({ draws }) {
  yield measure("the paper's design", simulateProblems(paperDesign, draws(50)));
  yield measure('ACIC', await loadAcicProblems());
  yield measure('IHDP', await loadIhdpProblems());
  for (const estimator of [tcnn, tNn]) {
    for (const [label, load] of Object.entries({
      ACIC: loadAcicProblems,
      IHDP: loadIhdpProblems,
    })) {
      const { error, coverage } = await measureMeanAccuracy(estimator, await load());
      yield { label: `\`${estimator.name}\` on ${label}`, measured: inWords(error, coverage) };
    }
  }
  for (const design of productDesigns) {
    const problems = simulateProblems(design, draws(5));
    const { error } = averageAccuracy(
      problems.map((problem) => measurePeerAccuracy('dbarts.R', problem)),
    );
    yield measure(`a ${design.name}`, problems, `dbarts: √PEHE ${error.toFixed(3)}`);
  }
};

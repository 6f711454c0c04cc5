import {
  additiveDesigns,
  constantEffectDesign,
  entangledDesign,
  yesNoDesigns,
} from '../../simulation/additive.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { type Design, simulate } from '../../simulation/process.ts';
import type { Estimator } from '../../src/engine/effects/estimator.ts';
import { icnn } from '../../src/engine/effects/estimators/icnn/index.ts';
import { scoreModels } from '../../src/engine/effects/score-models.ts';
import { formatShare } from '../../src/schema/format.ts';
import {
  averageAccuracy,
  createFitContext,
  formatAccuracy,
  measureMeanAccuracy,
  simulateProblems,
  type Problem,
} from '../accuracy.ts';
import { measurePeerAccuracy } from '../peers/run.ts';
import type { Figure, Suite } from '../suite.ts';

function simulateDraws(design: Design, count: number): Problem[] {
  return Array.from({ length: count }, (_, draw) => simulate(design, 2000, draw + 1));
}

async function* measureScoreModels(
  design: Design,
  problems: Problem[],
  reference?: string,
): AsyncGenerator<Figure> {
  for (const estimator of scoreModels) {
    const measured = formatAccuracy(await measureMeanAccuracy(estimator, problems));
    yield { label: `${estimator.label}, ${design.name} (${problems.length})`, measured, reference };
  }
}

async function measureFalsePositiveRate(
  estimator: Estimator,
  problems: Problem[],
): Promise<number> {
  let count = 0;
  for (const { study } of problems) {
    const { moderating } = (await estimator.fit(study, createFitContext(study))).scores![0];
    count += Number(
      moderating.interactions.length > 0 || moderating.terms.some((term) => !term.flat),
    );
  }
  return count / problems.length;
}

export const suite: Suite = async function* ({ draws }) {
  yield* measureScoreModels(paperDesign, simulateDraws(paperDesign, draws(100)));
  const dropoutProblems = simulateProblems(paperDesign, draws(30));
  yield {
    label: `ICNN with MC dropout, paper (${dropoutProblems.length})`,
    measured: formatAccuracy(
      await measureMeanAccuracy(icnn, dropoutProblems, { uncertainty: 'dropout' }),
    ),
    reference: 'published: √PEHE 0.331',
  };
  for (const design of additiveDesigns) {
    const problems = simulateDraws(design, draws(10));
    const peer = averageAccuracy(problems.map((problem) => measurePeerAccuracy('mgcv.R', problem)));
    yield* measureScoreModels(design, problems, `mgcv: ${formatAccuracy(peer)}`);
  }
  for (const design of [entangledDesign, ...yesNoDesigns])
    yield* measureScoreModels(design, simulateDraws(design, draws(20)));
  const nullProblems = simulateDraws(constantEffectDesign, draws(100));
  for (const estimator of scoreModels) {
    yield {
      label: `Draws with a constant effect in which ${estimator.label} shows a moderator`,
      measured: formatShare(await measureFalsePositiveRate(estimator, nullProblems)),
    };
  }
};

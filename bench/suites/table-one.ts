import { rNam } from '../../src/engine/effects/estimators/r-nam/index.ts';
import { rNn } from '../../src/engine/effects/estimators/r-nn/index.ts';
import { sNn } from '../../src/engine/effects/estimators/s-nn/index.ts';
import { tNn } from '../../src/engine/effects/estimators/t-nn/index.ts';
import { tcnn } from '../../src/engine/effects/estimators/tcnn/index.ts';
import { measureMeanAccuracy } from '../accuracy.ts';
import { simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import type { Suite } from '../suite.ts';

/** Test √PEHE in Table 1 of Caron, Baio and Manolopoulou (2022). The causal forest and ICNN have suites of their own. */
const rows = [
  { estimator: sNn, published: 1.076 },
  { estimator: tNn, published: 1.074 },
  { estimator: rNn, published: 0.712 },
  { estimator: rNam, published: 0.787 },
  { estimator: tcnn, published: 0.362 },
];

export const suite: Suite = async function* ({ draws }) {
  const problems = Array.from({ length: draws(100) }, (_, draw) =>
    simulate(paperDesign, 2000, 5000 + draw),
  );
  for (const { estimator, published } of rows) {
    const { error, coverage, width } = await measureMeanAccuracy(estimator, problems);
    yield {
      label: `${estimator.label} on the paper's design (${problems.length})`,
      measured: `√PEHE ${error.toFixed(3)}, coverage ${(100 * coverage).toFixed(1)}%, width ${width.toFixed(2)}`,
      reference: `published: √PEHE ${published}`,
    };
  }
};

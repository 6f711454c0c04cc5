import { estimators } from '../../src/engine/effects/registry.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { type Design, simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { wideDesign } from '../../simulation/wide.ts';
import { getTemporaryPath, writeStudy } from '../files.ts';
import type { Suite } from '../suite.ts';
import { measureCli, formatCost, measureEstimate } from '../timing.ts';

const writeSimulation = (design: Design, rows: number) =>
  writeStudy('scaling.csv', simulate(design, rows, 902).study);

/** The command line against itself: more rows, more covariates, more arms, and each feature alone. */
export const suite: Suite = async function* ({ draws }) {
  const resultPath = getTemporaryPath('scaling.ceteris.json');
  for (const design of [paperDesign, wideDesign(10)]) {
    const file = writeSimulation(design, draws(100_000));
    const baseCost = measureEstimate(file, '--out', resultPath);
    yield {
      label: `\`predict\`, ${design.name}, 100,000 rows`,
      measured: formatCost(measureCli('predict', resultPath, file)),
    };
    const largeCost = measureEstimate(writeSimulation(design, draws(1_000_000)));
    const ratio = largeCost.seconds / baseCost.seconds;
    yield {
      label: `Default analysis, ${design.name}, 1M rows against 100,000`,
      measured: `${ratio.toFixed(1)}×: ${formatCost(largeCost)} against ${formatCost(baseCost)}`,
    };
  }
  yield {
    label: '`report`',
    measured: formatCost(
      measureCli('report', resultPath, '--out', getTemporaryPath('report.html')),
    ),
  };

  const [narrow, wide] = [20, 200].map((width) =>
    measureEstimate(writeSimulation(wideDesign(width), 5000)),
  );
  const ratio = wide.seconds / narrow.seconds;
  yield {
    label: 'Default analysis, 5,000 rows, 200 covariates against 20',
    measured: `${ratio.toFixed(1)}×: ${formatCost(wide)} against ${formatCost(narrow)}`,
  };
  yield {
    label: 'Default analysis, 5,000 rows, 40 covariates, mostly categorical',
    measured: formatCost(measureEstimate(writeSimulation(wideDesign(40, 1), 5000))),
  };

  const { study } = simulate(wideDesign(10), 10_000, 903);
  const random = new Random(903);
  const multiArmFile = writeStudy('arms.csv', {
    ...study,
    arm: study.arm.map((arm) => arm * (1 + random.integer(5))),
  });
  yield {
    label: 'Default analysis, 10,000 rows, 6 arms',
    measured: formatCost(measureEstimate(multiArmFile, '--control', '0')),
  };

  const smallFile = writeSimulation(wideDesign(10), 2000);
  yield { label: 'Default analysis, 2,000 rows', measured: formatCost(measureEstimate(smallFile)) };
  for (const { name } of estimators) {
    yield {
      label: `\`${name} --fit-only\`, 2,000 rows`,
      measured: formatCost(measureEstimate(smallFile, '--estimator', name, '--fit-only')),
    };
  }
};

import { selectRows } from '../../src/engine/data/response.ts';
import { splitRows } from '../accuracy.ts';
import { simulate } from '../../simulation/process.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { writeStudy } from '../files.ts';
import { getPeerCommand } from '../peers/run.ts';
import { loadAcicProblems, getPublicDataPath } from '../public-data.ts';
import type { Suite } from '../suite.ts';
import { measureCli, compareCosts, measureProcess, measureEstimate } from '../timing.ts';

/** causallib is not on conda-forge, so its time on twins.csv is quoted. */
const CAUSALLIB_SECONDS = 4;

const getFitOnlyFlags = (estimator: string) => ['--estimator', estimator, '--fit-only'];
const measurePeer = (driver: string, ...args: string[]) =>
  measureProcess(...getPeerCommand(driver, ...args));
const writePaperDesign = (rows: number) =>
  writeStudy(`paper-${rows}.csv`, simulate(paperDesign, rows, 901).study);

/** Whole process against whole process, each free to use every core. */
export const suite: Suite = async function* ({ draws }) {
  const smallFile = writePaperDesign(2000);
  const icnn = measureEstimate(smallFile, ...getFitOnlyFlags('icnn'));
  yield compareCosts(
    '`icnn`, 2,000 rows, against PyTorch',
    icnn,
    measurePeer('networks.py', smallFile, 'icnn'),
  );
  yield compareCosts(
    '`bayesian-gam`, 2,000 rows, against mgcv',
    measureEstimate(smallFile, ...getFitOnlyFlags('bayesian-gam')),
    measurePeer('mgcv.R', smallFile),
  );
  yield compareCosts(
    '`tcnn`, 2,000 rows, against PyTorch',
    measureEstimate(smallFile, ...getFitOnlyFlags('tcnn')),
    measurePeer('networks.py', smallFile, 'tcnn'),
  );

  const [problem] = await loadAcicProblems(1);
  const acic = writeStudy('acic.csv', selectRows(problem.study, splitRows(problem).trainingRows));
  const grf = measurePeer('grf.R', acic);
  yield compareCosts(
    '`causal-forest`, ACIC, against grf',
    measureEstimate(acic, ...getFitOnlyFlags('causal-forest')),
    grf,
  );
  yield compareCosts(
    '`bcf`, ACIC, against dbarts',
    measureEstimate(acic, ...getFitOnlyFlags('bcf')),
    measurePeer('dbarts.R', acic),
  );
  yield compareCosts('Default analysis, ACIC, against grf', measureEstimate(acic), grf);

  const twins = [
    getPublicDataPath('twins.csv'),
    '--treatment',
    't',
    '--outcome',
    'y',
    '--all-covariates',
    '--exclude',
    'y0,y1,ite',
  ];
  yield compareCosts(
    '`bicause-tree`, twins, against causallib',
    measureCli('estimate', ...twins, ...getFitOnlyFlags('bicause-tree')),
    CAUSALLIB_SECONDS,
  );

  const rows = draws(100_000);
  const largeFile = writePaperDesign(rows);
  const size = `${rows.toLocaleString('en-US')} rows`;
  yield compareCosts(
    `\`bayesian-gam\`, ${size}, against mgcv`,
    measureEstimate(largeFile, ...getFitOnlyFlags('bayesian-gam')),
    measurePeer('mgcv.R', largeFile),
  );
  const [ownCost, peerCost] = [measureEstimate(largeFile), measurePeer('grf.R', largeFile)];
  yield compareCosts(`Default analysis, ${size}, against grf`, ownCost, peerCost);
  const memoryRatio = ownCost.megabytes / peerCost.megabytes;
  yield {
    label: "Its memory, as a share of grf's",
    measured: memoryRatio.toFixed(3),
  };
};

import {
  createExperiment,
  drawEvent,
  drawLinear,
  drawNonlinear,
} from '../../simulation/experiments.ts';
import { measureVarianceLeft } from '../experiments.ts';
import type { Suite } from '../suite.ts';

const DESIGNS = [
  { name: 'linear', rowCount: 200, covariateCount: 4, drawOutcome: drawLinear },
  { name: 'linear', rowCount: 200, covariateCount: 20, drawOutcome: drawLinear },
  { name: 'linear', rowCount: 1000, covariateCount: 6, drawOutcome: drawLinear },
  {
    name: 'linear in a long tail',
    rowCount: 1000,
    covariateCount: 4,
    skew: 1.5,
    drawOutcome: drawLinear,
  },
  { name: 'yes/no', rowCount: 1000, covariateCount: 6, drawOutcome: drawEvent },
  { name: 'nonlinear', rowCount: 1000, covariateCount: 6, drawOutcome: drawNonlinear },
];

export const suite: Suite = async function* ({ draws }) {
  for (const { name, ...options } of DESIGNS) {
    const label = `Variance left, ${name}, ${options.rowCount} × ${options.covariateCount}`;
    const design = createExperiment(label, [0.3, 0.4], options);
    const { adjusted, regression, stated } = await measureVarianceLeft(design, draws(200));
    yield {
      label,
      measured: `${adjusted.toPrecision(3)} (stated: ${stated.toPrecision(3)})`,
      reference: `linear regression ${regression.toPrecision(3)}`,
    };
  }
};

// Coverage, width and false alarms of the panel design, beside R's did on the same draws.
import { writeFileSync } from 'node:fs';
import Papa from 'papaparse';
import { mean, Z_95 } from '../../src/engine/numeric/statistics.ts';
import type { Interval } from '../../src/schema/common.ts';
import { formatShare } from '../../src/schema/format.ts';
import type { Contrast } from '../../src/schema/result.ts';
import * as panels from '../../simulation/adoption-panels.ts';
import { estimatePanelContrast } from '../adoption.ts';
import { getTemporaryPath } from '../files.ts';
import { runPeer } from '../peers/run.ts';
import type { Suite } from '../suite.ts';

const DESIGNS = [
  panels.staggeredPanel,
  panels.linearTrendPanel,
  panels.nonlinearTrendPanel,
  panels.serialPanel,
  panels.unbalancedPanel,
  panels.oneTreatedPanel,
];

function describeIntervals(intervals: Interval[], truth: number): string {
  const coverage = mean(
    intervals.map(({ lower, upper }) => Number(lower <= truth && truth <= upper)),
  );
  const width = mean(intervals.map(({ lower, upper }) => upper - lower));
  const bias = mean(intervals.map(({ estimate }) => estimate - truth));
  return `${(100 * coverage).toFixed(1)}%, ${width.toFixed(3)} wide, bias ${bias.toFixed(3)}`;
}

function runDid({ covariates }: panels.PanelDesign, samples: panels.SimulatedPanel[]): Interval[] {
  const path = getTemporaryPath('panels.csv');
  writeFileSync(
    path,
    Papa.unparse(samples.flatMap(({ rows }, draw) => rows.map((row) => ({ draw, ...row })))),
  );
  const lines = runPeer('did.R', path, `~${covariates.join('+') || 1}`)
    .trim()
    .split('\n');
  return lines.map((line) => {
    const [estimate, standardError] = line.split(',').map(Number);
    return {
      estimate,
      lower: estimate - Z_95 * standardError,
      upper: estimate + Z_95 * standardError,
    };
  });
}

export const suite: Suite = async function* ({ draws }) {
  for (const design of DESIGNS) {
    const samples = Array.from({ length: draws(200) }, (_, draw) =>
      panels.simulatePanel(design, draw + 1),
    );
    const truth = mean(samples.map(({ effect }) => effect));
    const contrasts: Contrast[] = [];
    for (const [draw, { rows }] of samples.entries()) {
      const request = panels.createPanelRequest({ covariates: design.covariates, seed: draw + 1 });
      contrasts.push(
        await estimatePanelContrast(panels.createNumericTable(rows), request, [
          'preTrends',
          'heterogeneity',
        ]),
      );
    }
    yield {
      label: `Coverage: ${design.name}`,
      measured: describeIntervals(
        contrasts.map(({ effect }) => effect!),
        truth,
      ),
      reference:
        process.env.CETERIS_PEERS && `did: ${describeIntervals(runDid(design, samples), truth)}`,
    };
    const getTruth = (offset: number): number =>
      offset < 0 ? 0 : design.getEffect({ x1: 0, x2: 0 }, offset);
    const isBandCovered = contrasts.map(({ eventStudy }) =>
      Number(
        eventStudy!.every(
          ({ offset, band }) => band.lower <= getTruth(offset) && getTruth(offset) <= band.upper,
        ),
      ),
    );
    const getAlarmRate = (id: string): string =>
      formatShare(
        mean(
          contrasts.map(({ checks }) => Number((checks![id] as { pValue: number }).pValue < 0.05)),
        ),
      );
    yield {
      label: 'Its simultaneous band, and false alarms',
      measured: `band ${formatShare(mean(isBandCovered))}; pre-trends ${getAlarmRate('preTrends')}${design.covariates.length > 0 ? `; heterogeneity ${getAlarmRate('heterogeneity')}` : ''}`,
    };
    if (design !== panels.oneTreatedPanel) continue;
    yield {
      label: 'Its synthetic control weighting',
      measured: describeIntervals(
        contrasts.map(({ alternatives }) => alternatives![0]),
        truth,
      ),
    };
  }
};

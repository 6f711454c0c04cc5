// The cost of the robustness analysis, relative to the main analysis.
import { analyze } from '../../src/engine/analyze.ts';
import { ROBUSTNESS_STAGE } from '../../src/engine/stages.ts';
import { readHeader, readRequested } from '../../src/io/dataset.ts';
import { type RequestInput, requestSchema } from '../../src/schema/request.ts';
import { NHEFS_COVARIATES } from '../headline.ts';
import { getPublicDataPath } from '../public-data.ts';
import type { Suite } from '../suite.ts';

const STUDIES: Record<string, RequestInput> = {
  'gbsg.csv': {
    treatment: 'hormon',
    outcome: 'status',
    time: 'rfstime',
    horizon: 1825,
    covariates: 'age meno size grade nodes pgr er'.split(' '),
  },
  'nhefs.csv': { treatment: 'qsmk', outcome: 'wt82_71', covariates: NHEFS_COVARIATES },
  'twins.csv': {
    treatment: 't',
    outcome: 'y',
    covariates: (
      await readHeader({ name: 'twins.csv', path: getPublicDataPath('twins.csv') })
    ).filter((column) => !['t', 'y', 'y0', 'y1', 'ite'].includes(column)),
  },
};

export const suite: Suite = async function* () {
  for (const [name, fields] of Object.entries(STUDIES)) {
    const request = requestSchema.parse({ ...fields, robustness: true });
    const start = process.cpuUsage();
    const getCpuSeconds = (): number => process.cpuUsage(start).user / 1e6;
    const { table } = await readRequested({ name, path: getPublicDataPath(name) }, request);
    let mainSeconds = 0;
    await analyze(table, request, {
      onProgress({ stage }) {
        if (stage === ROBUSTNESS_STAGE) mainSeconds ||= getCpuSeconds();
      },
    });
    const totalSeconds = getCpuSeconds();
    yield {
      label: name,
      measured: `${totalSeconds.toFixed(1)} s of CPU time, ${(totalSeconds / mainSeconds).toFixed(1)}×`,
      reference: `${mainSeconds.toFixed(1)} s for the main analysis`,
    };
  }
};

import {
  type Backend,
  type BackendName,
  loadBackend,
} from '../../src/engine/learners/networks/backend.ts';
import { Block } from '../../src/engine/learners/networks/block.ts';
import { train } from '../../src/engine/learners/networks/train.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { InputError } from '../../src/schema/errors.ts';
import type { Suite } from '../suite.ts';

const workloads = [
  {
    label: 'ICNN, 10 covariates on 24 knots',
    networks: 10,
    inputs: 1,
    rows: 24,
    blocks: [[20, 20], [50]],
    steps: 400,
  },
  {
    label: 'TCNN, 128 rows of 10 covariates',
    networks: 1,
    inputs: 10,
    rows: 128,
    blocks: [[50, 50], [20]],
    steps: 400,
  },
  {
    label: 'TCNN, 512 rows of 500 covariates',
    networks: 1,
    inputs: 500,
    rows: 512,
    blocks: [[50, 50], [20]],
    steps: 100,
  },
  {
    label: 'layers of 512, 512 on 512 rows of 500 covariates',
    networks: 1,
    inputs: 500,
    rows: 512,
    blocks: [[512, 512]],
    steps: 20,
  },
];

/** Wall and CPU time per training step, after an equal number of warm-up steps. */
function measureStepTime(
  tf: Backend,
  { networks, inputs, rows, blocks: sizes, steps }: (typeof workloads)[number],
): string {
  const random = new Random(1);
  const shape = {
    networks,
    inputs,
    outputs: 1,
    activation: 'relu',
    dropout: 0,
    penalty: 0,
  } as const;
  const blocks = sizes.map((layers) => new Block(tf, { ...shape, layers }, random));
  const input = Float32Array.from({ length: networks * rows * inputs }, () => random.normal());
  const batch = {
    inputs: blocks.map(() => input),
    loss(outputs: Float32Array[], gradients: Float32Array[]) {
      outputs.forEach((output, b) => gradients[b].set(output.map((value, i) => value - input[i])));
      return 0;
    },
  };
  const options = {
    learningRate: 1e-3,
    maxSteps: steps,
    checkEvery: steps,
    patience: 1,
    tolerance: 0,
  };
  train(tf, blocks, () => batch, options);
  const [startTime, startCpuUsage] = [performance.now(), process.cpuUsage()];
  train(tf, blocks, () => batch, options);
  const { user, system } = process.cpuUsage(startCpuUsage);
  const formatPerStep = (milliseconds: number) => (milliseconds / steps).toFixed(2);
  return `${formatPerStep(performance.now() - startTime)} ms (CPU ${formatPerStep((user + system) / 1000)})`;
}

export const suite: Suite = async function* () {
  try {
    await loadBackend('node');
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield {
      label: 'WASM against tfjs-node',
      measured: 'skipped: CETERIS_TFJS_NODE names no installation',
    };
    return;
  }
  for (const workload of workloads) {
    const measureBackend = async (name: BackendName) =>
      `${name} ${measureStepTime(await loadBackend(name), workload)}`;
    yield {
      label: `One step: ${workload.label}`,
      measured: `${await measureBackend('wasm')}, ${await measureBackend('node')}`,
    };
  }
};

import { expect, test } from 'vitest';
import { loadBackend } from '../../src/engine/learners/networks/backend.ts';
import { createDenseBlock } from '../../src/engine/learners/networks/block.ts';
import { PlainNetwork } from '../../src/engine/learners/networks/plain-network.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { backendName } from './backend-name.ts';

test.each(['relu', 'elu', 'softplus', 'tanh'])(
  'a saved %s network predicts as TensorFlow.js does',
  async (activation) => {
    const random = new Random(1);
    const options = { inputs: 3, outputs: 2, layers: [7, 5], activation, dropout: 0, penalty: 0 };
    const block = createDenseBlock(await loadBackend(backendName), options, random);
    block.parameters.set(block.parameters.map(() => random.normal()));
    const input = Float32Array.from({ length: 9 * 3 }, () => random.normal());
    const plain = new PlainNetwork(block.architecture, block.parameters);
    const outputs = plain.outputs(plain.hidden(Float64Array.from(input)));
    expect(outputs).toHaveLength(18);
    block.evaluate(input).outputs.forEach((value, i) => expect(outputs[i]).toBeCloseTo(value, 3));
  },
);

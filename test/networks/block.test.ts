import { describe, expect, test } from 'vitest';
import { loadBackend } from '../../src/engine/learners/networks/backend.ts';
import { createAdditiveBlock, Block } from '../../src/engine/learners/networks/block.ts';
import { train } from '../../src/engine/learners/networks/train.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { backendName } from './backend-name.ts';

const tf = await loadBackend(backendName);
const normals = (length, random) => Float32Array.from({ length }, () => random.normal());

describe.each([
  { networks: 1, inputs: 4, outputs: 1 },
  { networks: 1, inputs: 3, outputs: 2 },
  { networks: 3, inputs: 1, outputs: 1 },
  { networks: 3, inputs: 1, outputs: 2 },
])('$networks networks of $inputs inputs and $outputs outputs', (shape) => {
  test.each(['relu', 'elu', 'softplus', 'tanh'])(
    'the %s gradient matches finite differences',
    (activation) => {
      const architecture = { ...shape, layers: [5, 4], activation, dropout: 0.25, penalty: 0 };
      const random = new Random(1);
      const input = normals(shape.networks * 6 * shape.inputs, random);
      const direction = normals(shape.networks * 6 * shape.outputs, random);
      const start = normals(new Block(tf, architecture, random).parameters.length, random);
      // A new block with the same seed draws the same dropout masks.
      const passAt = (parameters) => {
        const block = new Block(tf, architecture, new Random(2));
        block.parameters.set(parameters);
        return block.forward(input, true);
      };
      const lossAt = (index, change) =>
        passAt(start.with(index, start[index] + change)).outputs.reduce(
          (sum, value, i) => sum + value * direction[i],
          0,
        );
      tf.tidy(() => {
        const gradient = new Float32Array(start.length);
        passAt(start).backward(direction, gradient);
        gradient.forEach((slope, index) => {
          expect(slope).toBeCloseTo((lossAt(index, 1e-3) - lossAt(index, -1e-3)) / 2e-3, 1);
        });
      });
    },
  );
});

test('the trainer fits curves on knots, stops by itself and frees its tensors', () => {
  const knots = Float32Array.from({ length: 40 }, (_, i) => ((i % 20) - 9.5) / 5);
  const target = knots.map((knot, i) => (i < 20 ? Math.abs(knot) : Math.sin(2 * knot)));
  const options = { terms: 2, layers: [20, 20], activation: 'relu', dropout: 0, penalty: 0 };
  const block = createAdditiveBlock(tf, options, new Random(3));
  const loss = ([values], [gradient]) => {
    gradient.set(values.map((value, i) => (value - target[i]) / 40));
    return values.reduce((sum, value, i) => sum + (value - target[i]) ** 2 / 80, 0);
  };
  const tensors = tf.memory().numTensors;
  const { steps } = train(tf, [block], () => ({ inputs: [knots], loss }), {
    learningRate: 0.02,
    maxSteps: 5000,
    checkEvery: 20,
    patience: 3,
    tolerance: 1e-5,
  });
  const { outputs, hidden } = block.evaluate(knots);
  expect(steps).toBeLessThan(1000);
  expect(Math.max(...outputs.map((value, i) => Math.abs(value - target[i])))).toBeLessThan(0.1);
  expect(hidden).toHaveLength(2 * 20 * 20);
  expect(tf.memory().numTensors).toBe(tensors);
});

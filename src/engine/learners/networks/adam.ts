const MEAN_DECAY = 0.9;
const SQUARE_DECAY = 0.99;
const EPSILON = 1e-8;

/** Adam (Kingma and Ba 2015) on one flat array, which it changes in place. */
export class Adam {
  private readonly mean: Float32Array;
  private readonly square: Float32Array;
  private steps = 0;
  private readonly parameters: Float32Array;

  constructor(parameters: Float32Array) {
    this.parameters = parameters;
    this.mean = new Float32Array(parameters.length);
    this.square = new Float32Array(parameters.length);
  }

  step(gradient: Float32Array, learningRate: number): void {
    const { parameters, mean, square } = this;
    this.steps++;
    const rate =
      (learningRate * Math.sqrt(1 - SQUARE_DECAY ** this.steps)) / (1 - MEAN_DECAY ** this.steps);
    for (let i = 0; i < parameters.length; i++) {
      const slope = gradient[i];
      const smoothed = MEAN_DECAY * mean[i] + (1 - MEAN_DECAY) * slope;
      const squared = SQUARE_DECAY * square[i] + (1 - SQUARE_DECAY) * slope * slope;
      mean[i] = smoothed;
      square[i] = squared;
      parameters[i] -= (rate * smoothed) / (Math.sqrt(squared) + EPSILON);
    }
  }
}

import { type BlockPrior, createBlockPriors } from '../additive/block-prior.ts';
import { CouplingSampler } from '../additive/coupling.ts';
import { residualMoments } from '../additive/quadratic-form.ts';
import { addScaled } from '../../numeric/vectors.ts';
import type { Backend } from '../networks/backend.ts';
import { HiddenOptimizer } from './hidden-optimizer.ts';
import { OutputLayer } from './output-layer.ts';
import type { SubnetworkBatch } from './subnetworks.ts';
import { type Trainer, type TrainingProblem, updateIntercepts } from './trainer.ts';

/** Steps between updates of the subnetworks' scales. */
const SCALE_INTERVAL = 4;
/** Passes over the output layers alone that end a phase, so that correlated terms converge. */
const FINAL_SWEEPS = 8;

/**
 * Trains subnetworks on the marginal likelihood of their output layers. A step takes each head in turn, given the
 * others: it solves for the output weights, then backpropagates to the hidden layers, which take a step of Adam.
 */
export class BayesianTrainer implements Trainer {
  private readonly tf: Backend;
  private readonly batches: SubnetworkBatch[];
  private readonly optimizers: HiddenOptimizer[];
  private readonly stepCount: number;
  private readonly start: Float64Array[];
  private step = 0;
  /** The subnetworks' outputs and the intercepts, by block. */
  private outputs?: Float64Array[];

  /**
   * @param start Coefficients that stand in for each head until its first update. From zero, a term of μ and one of τ
   * can grow to cancel each other where an arm has no rows, and no update of one head undoes that.
   */
  constructor(tf: Backend, batches: SubnetworkBatch[], stepCount: number, start: Float64Array[]) {
    this.start = start;
    this.tf = tf;
    this.batches = batches;
    this.stepCount = stepCount;
    this.optimizers = batches.map(({ block }) => new HiddenOptimizer(block));
  }

  train(problem: TrainingProblem, progress: number): Float64Array[] {
    const { form, noiseVariance, couplings } = problem;
    const [firstStep, endStep] = [this.step, Math.round(progress * this.stepCount)];
    if (endStep === firstStep)
      return this.outputs ?? form.moments.map(({ length }) => new Float64Array(length));
    const outputs = (this.outputs ??= this.start.map((block) => block.slice()));
    const priors = createBlockPriors(form, problem);
    const layers = this.batches.map(({ heads, block }) =>
      heads.map((head) => {
        const { member } = head;
        const variance = member.noise ?? noiseVariance;
        const { penalty } = block.architecture;
        return new OutputLayer(head, form, priors[member.block], variance, penalty);
      }),
    );
    const residuals = residualMoments(form, outputs);
    const samplers = couplings.map((coupling) => new CouplingSampler(coupling, form));
    const updateSharedTerms = (): void => {
      updateIntercepts(form, outputs, residuals);
      for (const sampler of samplers) sampler.update(residuals);
    };

    for (; this.step < endStep; this.step++) {
      const updatesScales = (this.step - firstStep) % SCALE_INTERVAL === 0;
      updateSharedTerms();
      layers.forEach((ofBatch, index) =>
        this.stepBatch(index, ofBatch, problem, (layer) =>
          layer.update(outputs, residuals, updatesScales),
        ),
      );
      if (updatesScales) updatePriors(priors, layers.flat());
    }
    this.batches.forEach((batch, index) => {
      const { hidden } = batch.block.evaluate(batch.input);
      for (const layer of layers[index]) layer.setFeatures(batch.readFeatures(hidden, layer.head));
    });
    for (let sweep = 0; sweep < FINAL_SWEEPS; sweep++) {
      for (const layer of layers.flat()) layer.update(outputs, residuals, sweep === 1);
      updateSharedTerms();
    }
    this.batches.forEach((batch, index) => storeOutputWeights(batch, layers[index]));
    const coefficients = outputs.map((block) => block.slice());
    for (const { coupling, multiple } of samplers)
      addScaled(coefficients[coupling.block], coupling.shape, multiple);
    return coefficients;
  }

  private stepBatch(
    index: number,
    layers: OutputLayer[],
    { form, noiseVariance }: TrainingProblem,
    updateOutputLayer: (layer: OutputLayer) => void,
  ): void {
    const batch = this.batches[index];
    const { block, slotCount, unitCount } = batch;
    const gradient = new Float32Array(block.parameters.length);
    this.tf.tidy(() => {
      const pass = block.forward(batch.input, true);
      const hidden = pass.hidden();
      const hiddenGradient = new Float32Array(hidden.length);
      for (const layer of layers) {
        const { network, member } = layer.head;
        layer.setFeatures(batch.readFeatures(hidden, layer.head));
        updateOutputLayer(layer);
        const featureGradient = layer.computeFeatureGradient();
        const featureCount = layer.weights.length;
        for (let slot = 0; slot < member.term.size; slot++) {
          const start = (network * slotCount + slot) * unitCount;
          for (let unit = 0; unit < unitCount; unit++)
            hiddenGradient[start + unit] += featureGradient[slot * featureCount + unit];
        }
      }
      pass.backwardFromHidden(hiddenGradient, gradient);
    });
    // The penalty is defined on the mean squared error, and the gradient on the log likelihood.
    const decay = (block.architecture.penalty * form.rowCount) / (2 * noiseVariance);
    for (const { weightsAt, biasesAt } of decay > 0 ? block.layers : []) {
      for (let i = weightsAt; i < biasesAt; i++) gradient[i] += decay * block.parameters[i];
    }
    // A linear warm-up over four steps, and a linear decay over the second half.
    const rate = Math.min(1, (this.step + 1) / 4, 2 * (1 - this.step / this.stepCount));
    this.optimizers[index].step(gradient, rate);
  }
}

function updatePriors(priors: BlockPrior[], layers: OutputLayer[]): void {
  priors.forEach((prior, block) =>
    prior.updateFromPosteriors(
      layers
        .filter(({ head: { member } }) => member.block === block && !member.isConfounder)
        .map((layer) => layer.levelProbabilities),
    ),
  );
}

function storeOutputWeights(batch: SubnetworkBatch, layers: OutputLayer[]): void {
  for (const { head, weights } of layers) {
    for (let unit = 0; unit < batch.unitCount; unit++)
      batch.block.parameters[batch.getOutputWeightIndex(head, unit)] = weights[unit];
  }
}

import { Cholesky } from '../../numeric/cholesky.ts';
import { dotRange, rowProducts, transpose } from '../../numeric/products.ts';
import type { Random } from '../../numeric/random.ts';
import { embedInputs, type Kernel, computeSimilarities } from './kernel.ts';

/** One Gaussian process in a sum: each row's value of it is multiplied by that row's `loading`. */
export interface Component {
  kernel: Kernel;
  /** The rows' inputs, as `readInputs` gives them. */
  values: Float64Array;
  loading: Float64Array;
}

/** The gradient of the log marginal likelihood, by the logarithms of `relevance`, `linear` and `smooth`, and by the rest. */
export interface ComponentGradient extends Omit<Kernel, 'inputs'> {
  loading: Float64Array;
}

/**
 * The gradient of the log marginal likelihood of `target` = Σ loading × process + noise. With K the
 * rows' covariance and α = K⁻¹ target, its gradient by K is A = ½ (α αᵀ − K⁻¹) (Rasmussen and Williams
 * 2006, eq. 5.9). `noise` holds each row's variance, and is returned as the gradient by its logarithm.
 * Given a generator in place of `target`, it draws one from the model; the squared gradients then have
 * the Fisher information as their mean.
 */
export function computeEvidenceGradient(
  components: Component[],
  noise: Float64Array,
  target: Float64Array | Random,
): { components: ComponentGradient[]; noise: Float64Array } {
  const size = noise.length;
  const covariance = new Float64Array(size * size);
  const parts = components.map((component) => addComponent(covariance, component));
  for (let i = 0; i < size; i++) covariance[i * size + i] += noise[i];
  const factor = new Cholesky(covariance, size);
  const alpha =
    target instanceof Float64Array
      ? factor.solve(target)
      : factor.solveUpper(Float64Array.from(noise, () => target.normal()));
  const covarianceGradient = factor.inverse();
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++)
      covarianceGradient[i * size + j] =
        (alpha[i] * alpha[j] - covarianceGradient[i * size + j]) / 2;
  }
  return {
    components: components.map((component, k) =>
      computeComponentGradient(component, parts[k], covarianceGradient),
    ),
    noise: noise.map((value, i) => value * covarianceGradient[i * size + i]),
  };
}

interface KernelMatrices {
  embedded: Float64Array;
  products: Float64Array;
  kernelValues: Float64Array;
}

function addComponent(
  covariance: Float64Array,
  { kernel, values, loading }: Component,
): KernelMatrices {
  const size = loading.length;
  const width = kernel.inputs.length + 1;
  const embedded = embedInputs(kernel, values);
  const products = rowProducts(embedded, embedded, width);
  const kernelValues = computeSimilarities(embedded, embedded, width, products.slice());
  const { linear, smooth } = kernel;
  for (let i = 0; i < size; i++) {
    for (let j = 0, at = i * size; j <= i; j++, at++) {
      covariance[at] +=
        loading[i] * loading[j] * (1 + linear * products[at] + smooth * kernelValues[at]);
    }
  }
  return { embedded, products, kernelValues };
}

/** With B = A ∘ loading loadingᵀ and M = smooth B ∘ near, the gradient by the embedding Z is 2 (linear B + M − diag(M 1)) Z. */
function computeComponentGradient(
  { kernel, values, loading }: Component,
  { embedded, products, kernelValues }: KernelMatrices,
  covarianceGradient: Float64Array,
): ComponentGradient {
  const size = loading.length;
  const { linear, smooth } = kernel;
  const mixing = new Float64Array(size * size);
  const loadingGradient = new Float64Array(size);
  let linearGradient = 0;
  let smoothGradient = 0;
  for (let i = 0; i < size; i++) {
    let similaritySum = 0;
    for (let j = 0, at = i * size; j < size; j++, at++) {
      const half = covarianceGradient[at] * loading[j];
      const loaded = half * loading[i];
      loadingGradient[i] += 2 * half * (1 + linear * products[at] + smooth * kernelValues[at]);
      linearGradient += loaded * linear * products[at];
      similaritySum += loaded * smooth * kernelValues[at];
      mixing[at] = 2 * loaded * (linear + smooth * kernelValues[at]);
    }
    mixing[i * size + i] -= 2 * similaritySum;
    smoothGradient += similaritySum;
  }
  const width = kernel.inputs.length;
  const embeddingGradient = rowProducts(transpose(embedded, width + 1), mixing, size);
  const byInput = transpose(values, width);
  return {
    relevance: kernel.relevance.map(
      (value, j) => value * dotRange(embeddingGradient, j * size, byInput, j * size, size),
    ),
    direction: kernel.direction.map((_, j) =>
      dotRange(embeddingGradient, width * size, byInput, j * size, size),
    ),
    linear: linearGradient,
    smooth: smoothGradient,
    loading: loadingGradient,
  };
}

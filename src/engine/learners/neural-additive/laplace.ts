import type { Basis } from '../additive/bases.ts';
import {
  computeSlotWeights,
  type QuadraticForm,
  termPrecision,
} from '../additive/quadratic-form.ts';
import { standardise } from '../additive/spectrum.ts';
import type { Member } from '../additive/term-sampler.ts';
import type { Backend } from '../networks/backend.ts';
import type { SubnetworkBatch } from './subnetworks.ts';

/** The prior variance that the first layer's biases give a term, relative to the output layer's. */
const HIDDEN_VARIANCE_RATIO = 0.8;

/**
 * The linearised Laplace approximation (Bouchiat et al. 2024): near its trained weights a subnetwork is linear in
 * them, so a normal prior on the weights is a prior on its term with the Jacobian as basis.
 */
export function linearizeSubnetworks(
  tf: Backend,
  batches: SubnetworkBatch[],
  form: QuadraticForm,
): Map<Member, Basis> {
  const bases = new Map<Member, Basis>();
  for (const batch of batches) {
    for (const [{ member }, { output, hidden }] of batch.computeJacobians(tf)) {
      const precision = termPrecision(form, member.block, member.term);
      const weights = computeSlotWeights(precision);
      bases.set(member, [
        ...standardise(output, precision, weights),
        ...standardise(hidden, precision, weights).map((shape) =>
          shape.map((value) => value * Math.sqrt(HIDDEN_VARIANCE_RATIO)),
        ),
      ]);
    }
  }
  return bases;
}

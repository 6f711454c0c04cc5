import type { Step } from '../question.ts';
import { canBeDose } from './dose.ts';
import { createRoleStep } from './role.ts';
import { findMultiArmTreatment } from './treatment.ts';

export const instrumentStep: Step = createRoleStep('instrument', (context) => {
  const treatment = findMultiArmTreatment(context);
  return treatment && !canBeDose(treatment)
    ? `An instrument needs a yes/no or numeric treatment, and ${treatment.name} has ${treatment.distinct} levels.`
    : undefined;
});

import { OPTION_ENTRIES } from '../../schema/options.ts';
import { isRequiredRole, ROLE_ENTRIES } from '../../schema/roles.ts';
import type { Field, Step } from './question.ts';
import { assignmentStep } from './steps/assignment.ts';
import { clusterStep } from './steps/cluster.ts';
import { categoricalStep, covariatesStep, moderatorsStep } from './steps/covariates.ts';
import { keptLevelsStep, missingCodesStep } from './steps/declarations.ts';
import { doseStep } from './steps/dose.ts';
import { estimandStep } from './steps/estimand.ts';
import {
  horizonStep,
  measureStep,
  startStep,
  statusStep,
  suggestedTimeStep,
  timeStep,
} from './steps/follow-up.ts';
import { instrumentStep } from './steps/instrument.ts';
import { estimatorStep, seedStep, settingsStep } from './steps/model.ts';
import { createOptionStep } from './steps/option.ts';
import { eventStep, outcomeStep } from './steps/outcome.ts';
import { overridesStep } from './steps/overrides.ts';
import { PANEL_STEPS, panelLayoutStep } from './steps/panel.ts';
import { createRoleStep } from './steps/role.ts';
import { rowFilterStep, subgroupsStep } from './steps/selection.ts';
import { sheetStep } from './steps/sheet.ts';
import { controlStep, treatedStep, treatmentStep } from './steps/treatment.ts';

/**
 * The numbered steps. Each holds its main question, then those that only some data raises, and is
 * one row of the option list.
 */
export const SHORT_PATH: Step[][] = [
  [treatmentStep, doseStep, controlStep],
  [outcomeStep, suggestedTimeStep, startStep, statusStep, horizonStep, eventStep, panelLayoutStep],
  [covariatesStep, clusterStep],
];

/** Rows of the option list that say what is estimated, and from which data. */
const STUDY_STEPS: Step[] = [
  sheetStep,
  assignmentStep,
  instrumentStep,
  ...PANEL_STEPS,
  estimandStep,
  treatedStep,
  doseStep,
  timeStep,
  startStep,
  horizonStep,
  measureStep,
  rowFilterStep,
  subgroupsStep,
  moderatorsStep,
  categoricalStep,
  missingCodesStep,
  keptLevelsStep,
  createRoleStep('cluster'),
  { ...createRoleStep('propensity'), dependsOn: ['treatment'] },
];

const MODEL_STEPS: Step[] = [estimatorStep, seedStep, settingsStep, overridesStep];

/** Fields that the editor sets without a question. */
const HIDDEN_FIELDS: Field[] = ['exclude', 'fitOnly'];

function isEditedBy(steps: Step[], field: Field): boolean {
  return steps.some(({ fields }) => fields.includes(field));
}

/** A row for each optional role that has none above, and for each option that no step edits. */
function generateSteps(): Step[] {
  const registeredSteps = [...SHORT_PATH.flat(), ...STUDY_STEPS, ...MODEL_STEPS];
  return [
    ...ROLE_ENTRIES.filter(
      ([name, role]) => !isRequiredRole(role) && !isEditedBy(STUDY_STEPS, name),
    ).map(([name]) => createRoleStep(name)),
    ...OPTION_ENTRIES.filter(
      ([name]) => !HIDDEN_FIELDS.includes(name) && !isEditedBy(registeredSteps, name),
    ).map(([name]) => createOptionStep(name)),
  ];
}

/** A row's later steps, if its answer raises further questions. */
const LATER_STEPS = new Map([[timeStep, [startStep, statusStep, horizonStep, eventStep]]]);

/** The option list by section. A row asks its steps in order, and takes the label of the first. */
export const OPTION_SECTIONS: Record<string, Step[][]> = {
  columns: SHORT_PATH,
  study: [...STUDY_STEPS, ...generateSteps()].map((step) => [
    step,
    ...(LATER_STEPS.get(step) ?? []),
  ]),
  model: MODEL_STEPS.map((step) => [step]),
};

export const ALL_STEPS: Step[] = [...new Set(Object.values(OPTION_SECTIONS).flat(2))];

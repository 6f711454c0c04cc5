// The estimator, its settings and the seed.
import type { SettingDescription } from '../../../engine/setting-list.ts';
import type { OutcomeKindName } from '../../../schema/result.ts';
import type { EstimatorDescription } from '../../../worker/protocol.ts';
import { formatValue, toRequest } from '../choices.ts';
import { parseTypedNumber } from '../number-input.ts';
import {
  type Choices,
  createPick,
  type Question,
  type Step,
  type StepContext,
} from '../question.ts';

function inferOutcomeKind({ choices, findColumn }: StepContext): OutcomeKindName {
  if (choices.time !== undefined) return 'survival';
  const column = findColumn(choices.outcome, ({ distinct }) => distinct > 2);
  return choices.event !== undefined || column?.distinct === 2 ? 'binary' : 'continuous';
}

/** The estimators whose scope covers the design and the outcome. */
function listEstimators(context: StepContext): EstimatorDescription[] {
  // Fields that select no design are reset, so that changing them reuses the job's output.
  const irrelevant = { estimator: undefined, settings: undefined, seed: undefined };
  return context.getJobOutput('estimators', {
    request: toRequest({ ...context.choices, ...irrelevant }),
    outcomeKind: inferOutcomeKind(context),
  });
}

/** The engine's objection to the estimator, settings and moderators that `changes` lead to. */
export function validateModel(context: StepContext, changes: Choices): string | undefined {
  const request = toRequest({ ...context.choices, ...changes });
  const isDefault = request.estimator === 'auto' && Object.keys(request.settings).length === 0;
  return isDefault ? undefined : context.getJobOutput('validateSettings', { request });
}

export const estimatorStep: Step = {
  label: 'Estimator',
  fields: ['estimator'],
  isIncomplete(context) {
    const { estimator = 'auto' } = context.choices;
    return estimator !== 'auto' && listEstimators(context).every(({ name }) => name !== estimator);
  },
  ask(context) {
    const { estimator = 'auto', settings = {} } = context.choices;
    const estimators = listEstimators(context);
    const isSupported = estimators.some(({ name }) => name === estimator);
    return createPick({
      note: isSupported ? undefined : `${estimator} does not support this analysis.`,
      placeholder: 'Estimator: which model gives the per-row effects?',
      rows: estimators.map((value) => ({
        label: value.name,
        description: value.label,
        detail: value.description,
        picked: value.name === estimator,
        value,
      })),
      accept({ name, settings: knownSettings }) {
        const keptSettings = Object.entries(settings).filter(([key]) =>
          knownSettings.some((setting) => setting.key === key),
        );
        const changes = { estimator: name, settings: Object.fromEntries(keptSettings) };
        return (context.choices.moderators && validateModel(context, changes)) ?? changes;
      },
    });
  },
};

export const seedStep: Step = {
  label: 'Seed',
  fields: ['seed'],
  ask: ({ choices }) => ({
    kind: 'input',
    prompt: 'The same seed gives the same result.',
    value: String(choices.seed ?? 1),
    accept: (text) =>
      /^\d{1,9}$/.test(text) ? { seed: Number(text) } : 'Type a whole number, up to 9 digits.',
  }),
};

function createSettingInput(context: StepContext, setting: SettingDescription): Question {
  const { [setting.key]: current = setting.default, ...others } = context.choices.settings ?? {};
  return {
    kind: 'input',
    prompt: `${setting.key}: ${setting.description} Leave it empty for the default.`,
    value: current,
    accept(text) {
      if (text === '' || text === setting.default) return { settings: others };
      const number = setting.isNumeric ? parseTypedNumber(text) : undefined;
      if (typeof number === 'string') return number;
      const changes = { settings: { ...others, [setting.key]: String(number ?? text) } };
      return validateModel(context, changes) ?? changes;
    },
  };
}

export const settingsStep: Step = {
  label: 'Settings',
  fields: ['settings'],
  describe: ({ choices }) => formatValue(choices.settings) ?? 'defaults',
  ask(context) {
    const { estimator = 'auto', settings = {} } = context.choices;
    const description = listEstimators(context).find(({ name }) => name === estimator);
    // Only the editor's own settings choose the back end.
    const editable = description?.settings.filter(({ key }) => key !== 'backend') ?? [];
    return createPick({
      placeholder: 'Settings: which one do you want to change?',
      rows: editable.map((value) => ({
        label: value.key,
        description: settings[value.key] ?? `${value.default || 'automatic'} (default)`,
        detail: value.description,
        value,
      })),
      accept: (setting) => createSettingInput(context, setting),
    });
  },
};

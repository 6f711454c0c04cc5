import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { ALL_STEPS } from '../../src/extension/questions/registry.ts';
import { hasDesign } from '../../src/jobs/model-options.ts';
import { listRoleColumns, ROLES } from '../../src/schema/roles.ts';
import { createFacts, WizardDriver } from './wizard-driver.ts';

const facts = await createFacts();
const INPUT_TEXTS = ['', '3', '1/3', 'dropout', '77, 99', 'nonsense'];
const STARTS = [
  {},
  {
    choices: {
      treatment: 'mail',
      control: 'No E-Mail',
      outcome: 'pain',
      covariates: ['age', 'gone'],
    },
  },
  {
    entry: 'options',
    choices: { treatment: 'drug', outcome: 'pain', covariates: ['age', 'site'] },
  },
];

const actionArbitrary = fc.record({
  type: fc.constantFrom('accept', 'accept', 'accept', 'options', 'options', 'back', 'back'),
  index: fc.noBias(fc.nat(1000)),
});

/** The event for `action` at the current question. A multiple selection has one item toggled. */
function createEvent(wizard, { type, index }) {
  const { question, hasBackButton, hasOptionsButton } = wizard.view;
  const item = question.rows && wizard.items[index % wizard.items.length];
  const selection =
    question.kind === 'multi-pick' ? wizard.getSelection(item ? [item.label] : []) : undefined;
  if (type === 'back' && hasBackButton) return { type: 'back', selection };
  const answer = selection ?? (item ? item.value : INPUT_TEXTS[index % INPUT_TEXTS.length]);
  return { type: 'accept', answer, opensOptions: type === 'options' && hasOptionsButton };
}

/** Calls `checkTransition` after each event of random sequences, and returns how many ended in a run. */
async function checkSequences(checkTransition) {
  let runCount = 0;
  const actionsArbitrary = fc.array(actionArbitrary, { minLength: 30, maxLength: 40 });
  const property = fc.property(fc.constantFrom(...STARTS), actionsArbitrary, (start, actions) => {
    const wizard = new WizardDriver(facts, start);
    let hasOpenedOptions = start.entry === 'options';
    for (const action of actions) {
      const { state, view, topic } = wizard;
      const event = createEvent(wizard, action);
      wizard.sendEvent(event);
      if (view.hasOptionsButton && event.type === 'accept' && !wizard.state.refusal)
        hasOpenedOptions = event.opensOptions;
      checkTransition({ wizard, before: { state, view, topic }, event, hasOpenedOptions });
      if (wizard.state.request) break;
    }
    if (wizard.state.request) runCount++;
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  return runCount;
}

it('no sequence of steps starts a run unasked, or with conflicting roles', async () => {
  const runCount = await checkSequences(({ wizard, before, event, hasOpenedOptions }) => {
    const { request } = wizard.state;
    expect(JSON.stringify(wizard.view)).not.toMatch(/--[a-z]/);
    if (!request) return;
    expect(event.type).toBe('accept');
    if (hasOpenedOptions) expect([before.topic, event.answer]).toEqual(['Options', 'Estimate']);
    else expect(before.view.stepNumber).toBe(before.view.stepCount);
    const assignments = listRoleColumns(request);
    expect(new Set(assignments.map(([, name]) => name)).size).toBe(assignments.length);
    for (const [role, name] of assignments)
      if (ROLES[role].asCovariate === 'refused') expect(request.covariates).not.toContain(name);
    expect(request.covariates).not.toContain('gone');
    expect(hasDesign(request)).toBe(true);
  });
  expect(runCount).toBeGreaterThan(30);
});

it('no sequence of steps loses an answer', async () => {
  await checkSequences(({ wizard, before, event }) => {
    const [step] = before.state.position.steps;
    const { answers, refusal, request } = wizard.state;
    const changedFields = ALL_STEPS.flatMap(({ fields }) => fields).filter(
      (field) =>
        JSON.stringify(answers[field] ?? []) !== JSON.stringify(before.state.answers[field] ?? []),
    );
    const isUnchanged = !step || refusal || (event.type === 'back' && !event.selection);
    if (isUnchanged) return expect(changedFields).toEqual([]);

    // Besides its own fields, a step may clear those that depend on them, and a role takes its column from the covariates.
    const dependentFields = ALL_STEPS.filter(({ dependsOn = [] }) =>
      dependsOn.some((field) => changedFields.includes(field)),
    ).flatMap(({ fields }) => fields);
    const coupledFields = { control: ['treated'], estimator: ['settings'] }[step.fields[0]] ?? [];
    const allowedFields = [...step.fields, ...dependentFields, ...coupledFields];
    if (step.fields[0] in ROLES) allowedFields.push('covariates');
    if (before.topic !== 'Conflict')
      expect(allowedFields).toEqual(expect.arrayContaining(changedFields));

    // After Back from the covariates, their ticks are the answer.
    if (event.type === 'back' && before.topic === 'Covariates')
      expect(wizard.choices.covariates.toSorted()).toEqual(event.selection.toSorted());

    // Back from the next question shows this one again, with its answer.
    const isReturnable = event.type === 'accept' && !request && wizard.topic !== 'Options';
    if (!isReturnable || wizard.state.position.partialAnswers.length > 0) return;
    const { state } = wizard;
    wizard.sendEvent({ type: 'back' });
    if (before.view.stepNumber !== undefined) {
      expect(wizard.topic).toBe(before.topic);
      if (before.view.question.kind !== 'input') {
        const pickedValues = wizard.items.filter(({ picked }) => picked).map(({ value }) => value);
        expect(new Set(pickedValues)).toEqual(new Set([event.answer].flat()));
      }
    }
    wizard.state = state;
  });
});

import { expect, test } from 'vitest';
import { createFacts, WizardDriver } from './wizard-driver.ts';

test('the options mark an experiment, and offer equal shares for its arms', async () => {
  const choices = { treatment: 'mail', control: 'No E-Mail', outcome: 'pain', covariates: [] };
  const wizard = new WizardDriver(await createFacts(), { entry: 'options', choices });
  wizard.pickItems('Randomised experiment', 'Yes, in planned shares…');
  const allocation = wizard.view.question.value;
  expect(allocation).toBe('Mens E-Mail=1,No E-Mail=1,Womens E-Mail=1');
  expect(wizard.submitInput('half and half').choices.allocation).toBeUndefined();
  expect(wizard.submitInput(allocation).choices).toMatchObject({ randomised: true, allocation });

  const { randomised } = wizard.pickItems('Randomised experiment', 'No').choices;
  expect([randomised, wizard.choices.allocation]).toEqual([undefined, undefined]);
});

import { expect, test } from 'vitest';
import { createFacts, WizardDriver } from './wizard-driver.ts';

test('a numeric treatment becomes a dose, compared at its quartiles or at two typed doses', async () => {
  const wizard = new WizardDriver(await createFacts()).pickItems('age');
  expect([wizard.topic, wizard.pickedLabels]).toEqual(['Dose', ['The quartiles']]);
  wizard.pickItems('Two doses…');
  expect(wizard.submitInput('1000').view.refusal).toMatch(/age runs from/);
  wizard.submitInput('30,5').submitInput('50');
  expect(wizard.topic).toBe('Outcome');
  expect(wizard.choices).toMatchObject({ dose: true, control: '30.5', treated: '50' });

  while (wizard.topic !== 'Treatment') wizard.goBack();
  const { dose, control } = wizard.pickItems('drug').choices;
  expect([dose, control]).toEqual([undefined, undefined]);
});

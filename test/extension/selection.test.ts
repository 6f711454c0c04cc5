import { expect, test } from 'vitest';
import { createFacts, WizardDriver } from './wizard-driver.ts';

async function openOptions(fields = {}) {
  const choices = { treatment: 'drug', outcome: 'pain', covariates: ['age'], ...fields };
  return new WizardDriver(await createFacts(), { entry: 'options', choices });
}

test("the row filter offers a column's range or levels", async () => {
  const wizard = (await openOptions()).pickItems('Row filter', 'age');
  expect(wizard.view.question.prompt).toContain('20 to 72');
  expect(wizard.submitInput('old').choices.where).toBeUndefined();
  expect(wizard.submitInput('40 to 65').choices.where).toEqual(['age >= 40', 'age <= 65']);
  wizard.pickItems('Row filter', 'mail').toggleAndAccept(['No E-Mail']);
  expect(wizard.choices.where.at(-1)).toBe('mail != No E-Mail');
  wizard.pickItems('Row filter', 'age');
  expect(wizard.view.question.value).toBe('>= 40 and <= 65');
  expect(wizard.submitInput('').choices.where).toEqual(['mail != No E-Mail']);
});

test('subgroups take cut points for a number', async () => {
  const wizard = (await openOptions()).pickItems('Subgroups').toggleAndAccept(['age', 'mail']);
  expect(wizard.submitInput('50, 65').choices.by).toEqual(['age:50:65', 'mail']);
});

import { expect, test } from 'vitest';
import { createFacts, WizardDriver } from '../extension/wizard-driver.ts';

const getUnit = (row) => Math.floor(row / 6);
const facts = await createFacts({
  store: (row) => `S${getUnit(row)}`,
  year: (row) => 2010 + (row % 6),
  area: (row) => (getUnit(row) * 37) % 11,
  policy: (row) => Number(row % 6 >= [2, 4, 9][getUnit(row) % 3]),
  coupon: (row) => Number((row * row) % 7 < 2),
  sales: (row) => ((row * 37) % 101) / 10,
});

test('a panel’s layout is offered, and its columns leave the covariates', () => {
  const wizard = new WizardDriver(facts).pickItems('policy', 'sales');
  expect(wizard.pickedLabels).toEqual(['Yes: each store over year']);
  wizard.pickItems('Yes: each store over year');
  expect(wizard.items.map(({ label }) => label)).toEqual(['area', 'coupon']);
  expect(wizard.choices).toMatchObject({ unit: 'store', period: 'year' });
});

test('other columns can be named', () => {
  const wizard = new WizardDriver(facts).pickItems(
    'policy',
    'sales',
    'Yes, with another unit and period…',
    'area',
    'year',
  );
  expect(wizard.choices).toMatchObject({ unit: 'area', period: 'year' });
});

test('declining overrides the diagnostic, and Back withdraws the override', () => {
  const wizard = new WizardDriver(facts).pickItems('policy', 'sales', 'No');
  expect(wizard.choices.allow).toEqual(['panel-data']);
  expect(wizard.goBack().pickItems('Yes: each store over year').choices.allow).toBeUndefined();
});

test('a treatment that does not stay on raises no such question', () => {
  expect(new WizardDriver(facts).pickItems('coupon', 'sales').topic).toBe('Covariates');
});

import { describe, expect, it } from 'vitest';
import { requestSchema } from '../../src/schema/request.ts';
import { createFacts, WizardDriver } from './wizard-driver.ts';

const COLUMNS = {
  store: (row) => `S${Math.floor(row / 6)}`,
  year: (row) => 2010 + (row % 6),
  promo: (row) => Number(row % 6 >= 3 && row < 60),
  launch: (row) => 2012 + (Math.floor(row / 6) % 2),
  invited: (row) => ['no', 'yes'][Number(row % 5 < 2)],
  tier: (row) => ['none', 'basic', 'gold'][((row * row) % 7) % 3],
  visits: (row) => (row * 5) % 9,
  discount: (row) => ((row * 31) % 97) / 4,
  days: (row) => 10 + ((row * 53) % 400),
  status: (row) => 1 + Number(row % 7 < 3),
  sales: (row) => ((row * 37) % 101) / 10,
};
const facts = await createFacts(COLUMNS);
const PANEL = { unit: 'store', period: 'year' };
const SURVIVAL = { outcome: 'status', time: 'days', horizon: 200, measure: 'time', event: '2' };
const DOSE = { treatment: 'discount', dose: true };

const createRequest = (fields) =>
  requestSchema.parse({ treatment: 'promo', outcome: 'sales', covariates: [], ...fields });
const openOptions = (fields, datasetFacts = facts) =>
  new WizardDriver(datasetFacts, {
    entry: 'options',
    choices: createRequest(fields),
    knownColumns: Object.keys(COLUMNS),
  });
const getDescription = (wizard, label) =>
  wizard.items.find((item) => item.label === label)?.description;

describe('a choice that no design combines with an earlier one', () => {
  it.each([
    [PANEL, ['Instrument', 'invited'], 'the panel', 'unit'],
    [PANEL, ['Randomised experiment', 'Yes'], 'the panel', 'period'],
    [{ ...PANEL, neverTreated: true }, ['Instrument', 'invited'], 'the panel', 'neverTreated'],
    [SURVIVAL, ['Instrument', 'invited'], 'the follow-up time', 'horizon'],
    [{ estimand: 'att' }, ['Instrument', 'invited'], 'the estimand', 'estimand'],
    [
      { propensity: 0.5, treatment: 'visits' },
      ['Dose', 'The quartiles'],
      'the known propensity',
      'propensity',
    ],
    [
      { treatment: 'visits', dose: true, control: '2.5' },
      ['Follow-up time', 'days'],
      'the dose',
      'control',
    ],
  ])('stops at its step: %j, then %j', (fields, labels, removedLabel, removedField) => {
    const wizard = openOptions({ outcome: 'status', ...fields }).pickItems(...labels);
    expect(wizard.topic).toBe('Conflict');
    expect(wizard.choices).toMatchObject(fields);
    expect(wizard.goBack().topic).toBe(labels[0]);
    wizard.pickItems(labels[1], `Remove ${removedLabel}`);
    expect(wizard.choices[removedField]).toBeUndefined();
  });

  it('is refused if the treatment can only be a dose', () => {
    const wizard = openOptions({ ...DOSE, outcome: 'status' }).pickItems('Follow-up time', 'days');
    expect(wizard.view.refusal).toBe('No analysis combines the follow-up time with the dose.');
  });

  it('stops the short path, where the earlier choice is a remembered one', () => {
    const wizard = new WizardDriver(facts, { choices: createRequest(PANEL) });
    wizard.pickItems('discount', 'The quartiles', 'Remove the panel', 'sales');
    expect(wizard.choices).toMatchObject({ ...DOSE, unit: undefined, period: undefined });
  });

  it('may be the removal of the instrument that let two others combine', () => {
    const wizard = openOptions({ ...DOSE, propensity: 0.4, instrument: 'invited' });
    expect(wizard.pickItems('Instrument', 'None').pickedLabels).toEqual([
      'Remove the known propensity',
    ]);
  });
});

describe('an instrument', () => {
  it('shows the comparison that the run makes of an amount', () => {
    const wizard = openOptions(DOSE).pickItems('Instrument', 'invited');
    expect(getDescription(wizard, 'Dose')).toBe('an increase of 1');
    expect(wizard.pickItems('Dose').pickedLabels).toEqual(['An increase of 1']);
  });

  it('leaves the question of a dose when it is removed', () => {
    const wizard = openOptions({ treatment: 'discount', instrument: 'invited' });
    expect(wizard.pickItems('Instrument', 'None').topic).toBe('Dose');
  });

  it('is refused for three arms', () => {
    const wizard = openOptions({ treatment: 'tier', control: 'none' });
    expect(wizard.pickItems('Instrument', 'invited').view.refusal).toMatch(/tier has 3 levels/);
  });

  it('takes over the planned shares', () => {
    const wizard = openOptions({
      treatment: 'visits',
      control: '0',
      allocation: '0=1,5=2',
    }).pickItems('Instrument', 'invited');
    expect(wizard.pickItems('Yes, in planned shares…').view.question.value).toBe('no=1,yes=1');
    expect(wizard.submitInput('a=1,b=1').view.refusal).toMatch(/invited has no level a/);
  });
});

it('refuses a panel of three arms, and a start that is after the end of follow-up', () => {
  const wizard = openOptions({ treatment: 'tier', control: 'none' });
  wizard.pickItems('Panel (difference in differences)', 'Yes, with a unit and period…');
  expect(wizard.view.refusal).toMatch(/tier has 3/);
  const { view } = openOptions(SURVIVAL).pickItems('Start of follow-up', 'year');
  expect(view.refusal).toMatch(/before the start/);
});

it('offers no planned shares for a dose', () => {
  const { items } = openOptions(DOSE).pickItems('Randomised experiment');
  expect(items.map(({ label }) => label)).toEqual(['No', 'Yes']);
});

it('asks for the event when the follow-up time is removed in the option list', () => {
  expect(openOptions(SURVIVAL).pickItems('Follow-up time', 'None').topic).toBe('Event');
});

describe('a column that has gone', async () => {
  const { days, launch, ...otherColumns } = COLUMNS;
  const renamedFacts = await createFacts({ ...otherColumns, tenure: days, opened: launch });

  it('takes the options of its role with it', () => {
    const { choices } = openOptions(SURVIVAL, renamedFacts).pickItems('Continue without days');
    expect([choices.horizon, choices.measure]).toEqual([undefined, undefined]);
  });

  it('is followed as the first treated period', () => {
    const wizard = openOptions({ ...PANEL, adoption: 'launch' }, renamedFacts);
    expect(wizard.pickItems('opened').choices.adoption).toBe('opened');
    expect(openOptions({ ...PANEL, adoption: '2013' }).choices.adoption).toBe('2013');
  });

  it('is asked about again after Back, with the answer highlighted', () => {
    const wizard = openOptions({ covariates: ['days', 'launch'] }, renamedFacts);
    wizard.pickItems('opened').goBack();
    expect(wizard.view.question.placeholder).toMatch(/what is days called/);
    expect(wizard.pickedLabels).toEqual(['opened']);
    wizard.pickItems('tenure', 'Continue without launch');
    expect(wizard.topic).toBe('Covariates');
    expect(wizard.goBack().pickedLabels).toEqual(['Continue without launch']);
    wizard.pickItems('opened', 'Seed').submitInput('7').goBack();
    const { request } = wizard.pickItems('opened', 'Estimate').state;
    expect(request).toMatchObject({ covariates: ['tenure', 'opened'], seed: 7 });
  });
});

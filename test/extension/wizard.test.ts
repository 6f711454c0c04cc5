import { describe, expect, it } from 'vitest';
import { parseTypedNumber } from '../../src/extension/questions/number-input.ts';
import { reconcileChoices } from '../../src/extension/questions/reconcile.ts';
import { ALL_STEPS } from '../../src/extension/questions/registry.ts';
import { createOptionStep } from '../../src/extension/questions/steps/option.ts';
import { applyPatch, requestSchema } from '../../src/schema/request.ts';
import { TABLES } from '../../src/schema/tables/registry.ts';
import { COLUMNS, createFacts, WizardDriver } from './wizard-driver.ts';

const facts = await createFacts();
const knownColumns = Object.keys(COLUMNS);
const REQUEST = requestSchema.parse({
  treatment: 'drug',
  outcome: 'pain',
  covariates: ['age', 'site', 'mail'],
  categorical: ['site'],
});

const openCovariates = (start?) => new WizardDriver(facts, start).pickItems('drug', 'pain');
const openOptions = (changes = {}, datasetFacts = facts) =>
  new WizardDriver(datasetFacts, {
    entry: 'options',
    choices: { ...REQUEST, ...changes },
    knownColumns,
  });

describe('Back', () => {
  it('keeps the ticks of the covariates, accepted or not', () => {
    const wizard = openCovariates().goBack(['site']);
    expect([wizard.topic, wizard.pickedLabels]).toEqual(['Outcome', ['pain']]);
    wizard.pickItems('pain').toggleAndAccept(['size']).goBack();
    expect(wizard.pickedLabels).toEqual(['patient_id', 'age', 'mail', 'status']);
  });

  it('leads from the options to the cluster, whose answer leads to the options again', () => {
    const wizard = openCovariates().toggleAndAccept([], true).pickItems('patient_id').goBack();
    expect([wizard.topic, wizard.pickedLabels]).toEqual(['Cluster', ['patient_id']]);
    wizard.pickItems('Decide from the data');
    expect([wizard.topic, wizard.state.request]).toEqual(['Options', undefined]);
    expect(wizard.goBack().pickedLabels).toEqual(['Decide from the data']);
  });

  it('leads from a follow-up question to the one that raised it', () => {
    const wizard = openOptions().pickItems('Settings', 'tree.alpha').goBack();
    expect(wizard.topic).toBe('Settings');
    expect(wizard.goBack().view.hasBackButton).toBe(false);
  });

  it('gives a column its earlier roles back after it was picked as the treatment', () => {
    const wizard = new WizardDriver(facts, { choices: REQUEST, knownColumns });
    wizard.pickItems('site').goBack().pickItems('drug');
    expect(wizard.choices).toMatchObject(REQUEST);
  });
});

describe('remembered choices', () => {
  it('tick a new column and the former treatment, at the top, and no declined column', () => {
    const wizard = new WizardDriver(facts, {
      choices: REQUEST,
      knownColumns: knownColumns.filter((name) => name !== 'size'),
    }).pickItems('mail', 'No E-Mail', 'pain');
    expect(wizard.view.question.rows[0]).toEqual({ separator: 'new here' });
    expect(wizard.pickedLabels).toEqual(['drug', 'size', 'age', 'site']);
  });

  it('name their options and their absent columns in the title', () => {
    const choices = { ...REQUEST, weights: 'w', seed: 0, categorical: [] };
    const wizard = openCovariates({ choices });
    expect(wizard.view.question.note).toBe('[no longer in the file: w; seed: 0]');
    expect(wizard.toggleAndAccept().pickItems('patient_id').state.request.weights).toBeUndefined();
  });

  it('do not carry a control, a propensity or an override to another treatment', () => {
    const choices = { ...REQUEST, control: '1', propensity: 0.5, allow: ['outcome-reproduced'] };
    expect(new WizardDriver(facts, { choices }).pickItems('drug').choices).toMatchObject(choices);
    const { control, propensity, allow } = new WizardDriver(facts, { choices }).pickItems(
      'mail',
    ).choices;
    expect([control, propensity, allow]).toEqual([undefined, undefined, undefined]);
  });

  it('record no exclusion for a column that changed its role', () => {
    const choices = reconcileChoices(
      { ...REQUEST, treatment: 'site', exclude: ['size'] },
      knownColumns,
    );
    expect(choices).toMatchObject({
      covariates: ['age', 'mail'],
      categorical: [],
      exclude: ['size'],
    });
    expect(applyPatch({ ...REQUEST, moderators: ['age'] }, { exclude: ['age'] })).toMatchObject({
      moderators: undefined,
      exclude: ['age'],
    });
  });
});

describe('Change…', async () => {
  const { site, ...otherColumns } = COLUMNS;
  const renamedFacts = await createFacts({ ...otherColumns, region: site });

  it('asks what a renamed column is called, and follows it in every field', () => {
    const wizard = openOptions({ moderators: ['site'], missing: ['site=4'] }, renamedFacts);
    expect([wizard.topic, wizard.items[0].label]).toEqual(['Renamed column', 'region']);
    expect(wizard.pickItems('region', 'Estimate').state.request).toMatchObject({
      covariates: ['age', 'region', 'mail'],
      categorical: ['region'],
      moderators: ['region'],
      missing: ['region=4'],
    });
  });

  it('asks about a new column, and about the former treatment', () => {
    const wizard = openOptions({}, renamedFacts).pickItems('Continue without site');
    expect([wizard.topic, wizard.pickedLabels[0]]).toEqual(['Covariates', 'region']);
    const changed = openOptions().pickItems('Treatment', 'mail', 'No E-Mail');
    expect([changed.topic, changed.pickedLabels[0]]).toEqual(['Covariates', 'drug']);
  });

  it('runs an unchanged request as it was', () => {
    expect(openOptions().pickItems('Estimate').state.request).toEqual(REQUEST);
  });
});

describe('a mistake is refused at its own step', () => {
  it.each([
    [['note'], /note has 120 levels/],
    [['same'], /same has only one value/],
    [['drug', 'same'], /same is constant/],
    [['drug', 'note'], /note holds 120 different texts/],
  ])('%j', (labels, message) => {
    expect(new WizardDriver(facts).pickItems(...labels).view.refusal).toMatch(message);
  });

  it('a ticked column that the analysis would leave out', () => {
    const { view } = openCovariates().toggleAndAccept(['note']);
    expect(view.refusal).toBe('note cannot be a covariate. It is free text.');
  });

  it.each([
    ['tree.alpha', '200%', 'Give at most 1.'],
    ['tree.maxDepth', '2,5', 'Give a whole number.'],
    ['tree.maxDepth', 'deep', 'Type a number, such as 0.25, 1/4 or 25%.'],
    ['uncertainty', 'none', 'Give bayesian or dropout.'],
    ['compare', 'perhaps', 'Give true or false.'],
    ['interactions', 'age:height', 'does not name two different covariates'],
  ])('the setting %s = %s', (key, text, message) => {
    expect(openOptions().pickItems('Settings', key).submitInput(text).view.refusal).toContain(
      message,
    );
  });

  it('moderators with the tree', () => {
    const wizard = openOptions({ moderators: ['age'] }).pickItems('Estimator', 'bicause-tree');
    expect(wizard.view.refusal).toMatch(/cannot be limited/);
  });

  it('an estimator outside its scope', () => {
    const getJobOutput = (...job) =>
      facts.getJobOutput(...job).filter(({ name }) => name !== 'bcf');
    const wizard = openOptions({ estimator: 'bcf' }, { ...facts, getJobOutput });
    expect(wizard.view.question.note).toBe('bcf does not support this analysis.');
    expect(wizard.items.map(({ label }) => label)).not.toContain('bcf');
  });
});

it('highlights the likely control, and asks for the event of an outcome coded 1 and 2', () => {
  const wizard = new WizardDriver(facts).pickItems('mail');
  expect(wizard.pickedLabels).toEqual(['No E-Mail']);
  wizard.pickItems('No E-Mail', 'status');
  expect([wizard.topic, wizard.pickedLabels]).toEqual(['Event', ['2']]);
  expect(wizard.goBack().pickItems('drug').topic).toBe('Covariates');
});

it('sets counts, missing-value codes and typed numbers from the option list', () => {
  const wizard = openOptions({ covariates: ['age', 'site', 'size'] })
    .pickItems('Counts', 'size', 'Missing-value codes', 'age')
    .submitInput('77, 99')
    .pickItems('Known propensity', 'One probability for every row…')
    .submitInput('33%')
    .pickItems('Settings', 'tree.alpha')
    .submitInput('0,01');
  expect(wizard.pickItems('Estimate').state.request).toMatchObject({
    covariates: ['age', 'site'],
    counts: 'size',
    missing: ['age=77,99'],
    propensity: 0.33,
    settings: { 'tree.alpha': '0.01' },
  });
});

it('has a step for every field of a request that the user chooses', () => {
  const editedFields = ALL_STEPS.flatMap(({ fields }) => fields);
  const otherFields = Object.keys(requestSchema.shape).filter(
    (name) => !editedFields.includes(name),
  );
  expect(otherFields).toEqual(['exclude', 'fitOnly']);
});

it.each([
  ['fitOnly', true, { fitOnly: true }],
  ['estimand', 'att', { estimand: 'att' }],
  ['seed', '1/2', 'Give a whole number.'],
  ['seed', '12', { seed: 12 }],
  ['sheet', '12', { sheet: '12' }],
  ['allow', 'a; b', { allow: ['a', 'b'] }],
  ['settings', 'a=1, b = 2', { settings: { a: '1', b: '2' } }],
  ['exclude', ['age'], { exclude: ['age'] }],
])('derives the question for the option %s from its syntax', (name, answer, expected) => {
  expect(
    createOptionStep(name)
      .ask({ ...facts, choices: {} })
      .accept(answer),
  ).toEqual(expected);
});

it('explains a missing table without a command-line flag', () => {
  expect(Object.values(TABLES).filter(({ remedy }) => remedy.includes('--'))).toEqual([]);
});

it('parses fractions, decimal commas and percentages, and refuses other text', () => {
  const texts = ['1/4', '0,333', '33%', '1.1 %', '−2', '.5', '1e-3'];
  expect(texts.map(parseTypedNumber)).toEqual([0.25, 0.333, 0.33, 0.011, -2, 0.5, 0.001]);
  for (const text of ['', '1/0', '1/2/3', '0x10', '1,000', '1,2,3', 'Infinity'])
    expect(parseTypedNumber(text), text).toBeTypeOf('string');
});

import { suggestFollowUp } from '../../src/engine/outcomes/survival/suggestions.ts';
import { profileTable } from '../../src/engine/study/profile.ts';
import {
  applyEvent,
  createContext,
  getView,
  startWizard,
} from '../../src/extension/questions/machine.ts';
import { readTable } from '../../src/io/dataset.ts';
import { describeEstimators, findSettingsError, hasDesign } from '../../src/jobs/model-options.ts';

/** Each column as a function of the row's index. */
export const COLUMNS = {
  patient_id: (row) => 1000 + (row % 40),
  note: (row) => `seen on visit ${row}`,
  age: (row) => 20 + ((row * 7) % 53),
  site: (row) => row % 5,
  drug: (row) => row % 2,
  mail: (row) => ['Mens E-Mail', 'No E-Mail', 'Womens E-Mail'][row % 3],
  size: (row) => 1 + (row % 4),
  same: () => 1,
  status: (row) => 1 + Number(row % 7 < 3),
  pain: (row) => ((row * 37) % 101) / 10,
};

/** The facts of a table with `columns`. Jobs run in this process. */
export async function createFacts(columns = COLUMNS) {
  const rows = Array.from({ length: 120 }, (_, row) =>
    Object.values(columns).map((getCell) => getCell(row)),
  );
  const text = [Object.keys(columns), ...rows].join('\n');
  const { table } = await readTable({ name: 'study.csv', text });
  const profile = profileTable(table, true);
  const outputs = new Map();
  const handlers = {
    followUp: ({ request }) => suggestFollowUp(table, request),
    estimators: ({ request, outcomeKind }) =>
      outputs.getOrInsertComputed(JSON.stringify([request, outcomeKind]), () =>
        describeEstimators(request, outcomeKind),
      ),
    validateSettings: ({ request }) => findSettingsError(request),
    hasDesign: ({ request }) => hasDesign(request),
  };
  const getJobOutput = (name, input) => handlers[name](input);
  return { preview: profile, getProfile: () => profile, getJobOutput };
}

/** Drives the wizard's state machine by the labels that a user sees. */
export class WizardDriver {
  constructor(facts, start = {}) {
    this.facts = facts;
    this.state = startWizard({ entry: 'short-path', choices: {}, ...start }, facts);
  }

  get view() {
    return getView(this.state, this.facts);
  }

  get choices() {
    return createContext(this.state.answers, this.facts).choices;
  }

  /** The text before the colon of the current question. */
  get topic() {
    const { placeholder, prompt } = this.view.question;
    return (placeholder ?? prompt).split(':')[0];
  }

  get items() {
    return this.view.question.rows.filter((row) => 'value' in row);
  }

  get pickedLabels() {
    return this.items.filter(({ picked }) => picked).map(({ label }) => label);
  }

  sendEvent(event) {
    this.state = applyEvent(this.state, event, this.facts);
    return this;
  }

  pickItems(...labels) {
    for (const label of labels) {
      const item = this.items.find((candidate) => candidate.label === label);
      if (!item) throw new Error(`The question "${this.topic}" has no item "${label}".`);
      this.sendEvent({ type: 'accept', answer: item.value });
    }
    return this;
  }

  /** The selection after the checkboxes of `labels` are toggled. */
  getSelection(labels = []) {
    return [...new Set(this.pickedLabels).symmetricDifference(new Set(labels))];
  }

  toggleAndAccept(labels = [], opensOptions = false) {
    return this.sendEvent({ type: 'accept', answer: this.getSelection(labels), opensOptions });
  }

  submitInput(text) {
    return this.sendEvent({ type: 'accept', answer: text });
  }

  goBack(toggledLabels = []) {
    const isMultiPick = this.view.question.kind === 'multi-pick';
    const selection = isMultiPick ? this.getSelection(toggledLabels) : undefined;
    return this.sendEvent({ type: 'back', selection });
  }
}

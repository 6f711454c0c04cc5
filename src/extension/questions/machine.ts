// The wizard as a pure state machine: `startWizard`, then `applyEvent` until the state has a request.
import { isDeepStrictEqual } from 'node:util';
import { type Request, requestSchema } from '../../schema/request.ts';
import { absentColumnStep } from './absent-column.ts';
import { listReservedColumns } from './choices.ts';
import { resolveConflicts } from './design-choices.ts';
import { createOptionRows, ESTIMATE, findOptionSteps } from './option-list.ts';
import {
  type Choices,
  type Facts,
  type Field,
  isQuestion,
  type Question,
  type Step,
  type StepContext,
} from './question.ts';
import { listAbsentColumns, mapColumnNames, reconcileChoices } from './reconcile.ts';
import { ALL_STEPS, SHORT_PATH } from './registry.ts';

interface Route {
  /** The current step, then those that follow it. Empty at the option list. */
  steps: Step[];
  /** What follows the last step. */
  destination: 'run' | 'options';
  /** What led here: the short path, a row of the option list, or an incomplete step. */
  origin: 'short-path' | 'options' | 'incomplete';
}

interface Position extends Route {
  /** The answers within the current step that led to a follow-up question. */
  partialAnswers: unknown[];
  /** Reached with Back. */
  isRevisit?: boolean;
  /** For a step with `isUndoneByBack`: its answer, and all answers before and after it. */
  undo?: { answer: unknown; before: Choices; after: Choices };
}

export interface WizardState {
  answers: Choices;
  position: Position;
  /** Where Back leads, the latest last. */
  history: Position[];
  /** Why the last answer was refused. */
  refusal?: string;
  /** Set in the final state: the user has asked for this run. */
  request?: Request;
}

export type WizardEvent =
  | { type: 'accept'; answer: unknown; opensOptions?: boolean }
  | { type: 'back'; selection?: string[] };

/** What to show for a state. */
export interface View {
  question: Question;
  stepNumber?: number;
  stepCount?: number;
  hasBackButton: boolean;
  hasOptionsButton?: boolean;
  refusal?: string;
}

const OPTION_LIST: Position = {
  steps: [],
  destination: 'options',
  origin: 'options',
  partialAnswers: [],
};

export function createContext(answers: Choices, facts: Facts, isExplicit = false): StepContext {
  const columnNames = facts.preview.columns.map(({ name }) => name);
  return {
    ...facts,
    answers,
    choices: reconcileChoices(answers, columnNames),
    absentColumns: listAbsentColumns(answers, columnNames),
    isExplicit,
    findColumn(name, isConclusive) {
      const index = columnNames.indexOf(name!);
      if (index < 0) return undefined;
      const column = facts.preview.columns[index];
      return isConclusive?.(column) ? column : facts.getProfile().columns[index];
    },
  };
}

/** Makes `question` and its follow-up questions stop at an answer that no design accepts. */
function guardDesign(
  question: Question,
  { answers, choices }: StepContext,
  facts: Facts,
): Question {
  const guard = (unguarded: Question): Question => ({
    ...unguarded,
    accept(answer: unknown) {
      const reply = unguarded.accept(answer as never);
      if (typeof reply === 'string') return reply;
      if (isQuestion(reply)) return guard(reply);
      return resolveConflicts(reply, choices, createContext(applyChanges(answers, reply), facts));
    },
  });
  return guard(question);
}

/** Undefined if the step does not apply to `answers`. */
function getQuestion(answers: Choices, position: Position, facts: Facts): Question | undefined {
  const [step] = position.steps;
  const isExplicit = position.isRevisit || position.origin !== 'short-path';
  const context = createContext(answers, facts, isExplicit);
  if (!step)
    return {
      kind: 'pick',
      placeholder: 'Options: choose one to change, or Estimate to run',
      rows: createOptionRows(context),
      accept: () => ({}),
    };
  const firstQuestion = step.ask({ ...context, undoneAnswer: position.undo?.answer });
  return position.partialAnswers.reduce<Question | undefined>(
    (question, answer) => {
      const reply = question?.accept(answer as never);
      return reply && isQuestion(reply) ? reply : undefined;
    },
    firstQuestion && guardDesign(firstQuestion, context, facts),
  );
}

/** Sets `changes`, and clears the fields that depend on one whose value changes. */
function applyChanges(answers: Choices, changes: Choices): Choices {
  const isChanged = (field: Field): boolean =>
    field in changes && JSON.stringify(changes[field]) !== JSON.stringify(answers[field]);
  const staleFields = ALL_STEPS.filter(({ dependsOn }) => dependsOn?.some(isChanged))
    .flatMap(({ fields }) => fields)
    .filter((field) => !(field in changes));
  if (staleFields.length === 0) return { ...answers, ...changes };
  const cleared = Object.fromEntries(staleFields.map((field) => [field, undefined]));
  return applyChanges(answers, { ...cleared, ...changes });
}

function findIncompleteStep(answers: Choices, facts: Facts): Step | undefined {
  const context = createContext(answers, facts, true);
  return [absentColumnStep, ...ALL_STEPS].find(
    (step) => step.isIncomplete?.(context) && step.ask(context),
  );
}

/** Moves to the first step of `route` that has a question, or else to its destination. */
function advance(answers: Choices, history: Position[], route: Route, facts: Facts): WizardState {
  for (const index of route.steps.keys()) {
    const position = { ...route, steps: route.steps.slice(index), partialAnswers: [] };
    if (getQuestion(answers, position, facts)) return { answers, history, position };
  }
  const { destination, origin } = route;
  const { choices, absentColumns } = createContext(answers, facts);
  // On the short path, the title of the covariates has named the absent columns.
  const current =
    origin === 'short-path'
      ? mapColumnNames(
          answers,
          facts.preview.columns.map(({ name }) => name),
          (name) => (absentColumns.includes(name) ? undefined : name),
        )
      : answers;
  const step = findIncompleteStep(current, facts);
  if (step) {
    const position: Position = { ...OPTION_LIST, steps: [step], destination, origin: 'incomplete' };
    return { answers: current, history, position };
  }
  const listIndex = history.findIndex(({ steps }) => steps.length === 0);
  return {
    answers: current,
    history: listIndex < 0 ? history : history.slice(0, listIndex),
    position: OPTION_LIST,
    request: destination === 'run' ? requestSchema.parse(choices) : undefined,
  };
}

export interface WizardStart {
  entry: 'short-path' | 'options';
  choices: Choices;
  /** The dataset's columns when `choices` were made. Without them, no column counts as new. */
  knownColumns?: string[];
}

export function startWizard(
  { entry, choices, knownColumns }: WizardStart,
  facts: Facts,
): WizardState {
  const usedNames = new Set([...(choices.covariates ?? []), ...listReservedColumns(choices)]);
  const offeredNames = knownColumns ?? facts.preview.columns.map(({ name }) => name);
  const declinedColumns = choices.covariates && offeredNames.filter((name) => !usedNames.has(name));
  const route: Route =
    entry === 'options'
      ? OPTION_LIST
      : { steps: SHORT_PATH.flat(), destination: 'run', origin: 'short-path' };
  return advance({ ...choices, declinedColumns }, [], route, facts);
}

/** Undoes the answer at `position`, in each field that no later answer has changed. */
function undoAnswer(answers: Choices, { undo }: Position): Choices {
  if (!undo) return answers;
  const restoredEntries = (Object.keys(undo.after) as Field[])
    .filter((field) => isDeepStrictEqual(answers[field], undo.after[field]))
    .map((field) => [field, undo.before[field]]);
  return { ...answers, ...Object.fromEntries(restoredEntries) };
}

/** The index in `history` of the latest position that still has a question, or -1. */
function findBackIndex({ answers, history }: WizardState, facts: Facts): number {
  return history.findLastIndex((position) =>
    getQuestion(undoAnswer(answers, position), { ...position, isRevisit: true }, facts),
  );
}

export function getView(state: WizardState, facts: Facts): View {
  const { answers, position, refusal } = state;
  const question = getQuestion(answers, position, facts)!;
  const isShortPath = position.origin === 'short-path';
  const stepIndex = SHORT_PATH.findIndex((steps) => steps.includes(position.steps[0]));
  return {
    question,
    ...(isShortPath && { stepNumber: stepIndex + 1, stepCount: SHORT_PATH.length }),
    hasBackButton: findBackIndex(state, facts) >= 0,
    hasOptionsButton: isShortPath && question.kind === 'multi-pick' && question.hasOptionsButton,
    refusal,
  };
}

function goBack(state: WizardState, selection: string[] | undefined, facts: Facts): WizardState {
  const { question } = getView(state, facts);
  // Ticks that depend on an answer are not kept when that answer is undone.
  const keepsTicks = selection && question.kind === 'multi-pick' && !state.history.at(-1)?.undo;
  const reply = keepsTicks ? question.accept(selection) : {};
  const isChange = typeof reply !== 'string' && !isQuestion(reply);
  const answers = isChange ? applyChanges(state.answers, reply) : state.answers;
  const index = findBackIndex({ ...state, answers }, facts);
  if (index < 0) return state;
  const position = { ...state.history[index], isRevisit: true };
  return {
    answers: undoAnswer(answers, position),
    position,
    history: state.history.slice(0, index),
  };
}

function chooseOption(state: WizardState, label: unknown, facts: Facts): WizardState {
  const { answers } = state;
  const history = [...state.history, OPTION_LIST];
  if (label !== ESTIMATE)
    return advance(answers, history, { ...OPTION_LIST, steps: findOptionSteps(label) }, facts);
  // After an incomplete step the list is shown again: answering a question is not asking for the run.
  const destination = findIncompleteStep(answers, facts) ? 'options' : 'run';
  return advance(answers, history, { ...OPTION_LIST, destination }, facts);
}

export function applyEvent(state: WizardState, event: WizardEvent, facts: Facts): WizardState {
  if (event.type === 'back') return goBack(state, event.selection, facts);
  const { answer, opensOptions } = event;
  const { position } = state;
  if (position.steps.length === 0) return chooseOption(state, answer, facts);

  const { question, hasOptionsButton } = getView(state, facts);
  const refusal =
    question.kind === 'multi-pick' ? question.validate?.(answer as string[]) : undefined;
  const reply = refusal ?? question.accept(answer as never);
  if (typeof reply === 'string') return { ...state, refusal: reply };
  if (isQuestion(reply)) {
    const history = [...state.history, position];
    const partialAnswers = [...position.partialAnswers, answer];
    return { answers: state.answers, history, position: { ...position, partialAnswers } };
  }
  const chosenDestination = opensOptions ? 'options' : 'run';
  const route: Route = {
    steps: position.steps.slice(1),
    destination: hasOptionsButton ? chosenDestination : position.destination,
    origin: position.origin,
  };
  const answers = applyChanges(state.answers, reply);
  const undo = position.steps[0].isUndoneByBack
    ? { answer, before: state.answers, after: answers }
    : undefined;
  return advance(answers, [...state.history, { ...position, undo }], route, facts);
}

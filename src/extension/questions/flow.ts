// Connects the state machine to the quick input and to the jobs.
import type * as vscode from 'vscode';
import type { DatasetSource } from '../../io/dataset.ts';
import { InputError } from '../../schema/errors.ts';
import type { Request } from '../../schema/request.ts';
import { createSource } from '../datasets.ts';
import { jobs } from '../jobs.ts';
import type { ChoiceStore } from './choice-store.ts';
import { FactLoader } from './fact-loader.ts';
import {
  applyEvent,
  getView,
  startWizard,
  type WizardEvent,
  type WizardStart,
  type WizardState,
} from './machine.ts';
import { Prompt } from './prompt.ts';
import type { Choices } from './question.ts';
import { withSheetChoice } from './remedies.ts';

/** The state machine on one table. */
interface Session {
  source: DatasetSource;
  loader: FactLoader;
  columnNames: string[];
  state: WizardState;
}

async function startSession(
  source: DatasetSource,
  start: WizardStart,
  signal: AbortSignal,
): Promise<Session> {
  const preview = await jobs.run({ name: 'preview', input: source }, { signal });
  const loader = new FactLoader(source, preview, signal);
  const choices = { ...start.choices, sheet: source.sheet };
  const state = await loader.evaluate((facts) => startWizard({ ...start, choices }, facts));
  return { source, loader, columnNames: preview.columns.map(({ name }) => name), state };
}

/** An answer that changes the sheet starts a session on that sheet, with the answers so far. */
async function handleEvent(
  session: Session,
  event: WizardEvent,
  knownColumns: string[],
  signal: AbortSignal,
): Promise<Session> {
  const { source, loader, state: previousState } = session;
  const state = await loader.evaluate((facts) => applyEvent(previousState, event, facts));
  const { sheet } = state.answers;
  if (sheet === source.sheet) return { ...session, state };
  const entry = previousState.position.origin === 'short-path' ? 'short-path' : 'options';
  try {
    const start: WizardStart = { entry, choices: previousState.answers, knownColumns };
    return await startSession({ ...source, sheet }, start, signal);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...session, state: { ...previousState, refusal: error.message } };
  }
}

async function runWizard(
  source: DatasetSource,
  start: WizardStart,
): Promise<{ request: Request; columnNames: string[] }> {
  const prompt = new Prompt(`Estimate CATE: ${source.name}`);
  const { signal } = prompt;
  try {
    prompt.showProgress();
    let session = await startSession(source, start, signal);
    const knownColumns = start.knownColumns ?? session.columnNames;
    const loadView = () => session.loader.evaluate((facts) => getView(session.state, facts));
    let watchedLoader: FactLoader | undefined;
    while (!session.state.request) {
      const view = await loadView();
      if (watchedLoader !== session.loader) {
        watchedLoader = session.loader;
        watchedLoader.onProfileUpdate(async () => prompt.updateRows(await loadView()));
      }
      session = await handleEvent(session, await prompt.showView(view), knownColumns, signal);
    }
    signal.throwIfAborted();
    return { request: session.state.request, columnNames: session.columnNames };
  } finally {
    prompt.dispose();
  }
}

async function askAndRemember(
  dataset: vscode.Uri,
  store: ChoiceStore,
  start: WizardStart,
): Promise<Request> {
  const { request, columnNames } = await withSheetChoice(
    { ...createSource(dataset), sheet: start.choices.sheet },
    (source) => runWizard(source, { ...start, knownColumns: store.loadColumnNames(dataset) }),
  );
  store.saveRequest(dataset, request, columnNames);
  return request;
}

/** Asks the short path, suggesting the last request for `dataset`, or else `defaults`. */
export function askForRequest(
  dataset: vscode.Uri,
  store: ChoiceStore,
  defaults: Choices,
): Promise<Request> {
  const request = store.loadRequest(dataset);
  // An explicit undefined marks "no cluster" as an earlier answer.
  const choices = request ? { cluster: undefined, ...request, fitOnly: false } : defaults;
  return askAndRemember(dataset, store, { entry: 'short-path', choices });
}

/** Shows every choice of an earlier request, to change any of them. */
export function askForChanges(
  dataset: vscode.Uri,
  store: ChoiceStore,
  request: Request,
): Promise<Request> {
  const choices = { ...request, fitOnly: false };
  return askAndRemember(dataset, store, { entry: 'options', choices });
}
